"""The examples that are small enough to work by hand. Each is run for real, and traced."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ..capture import capture
from ..model.attention import attend
from ..model.masks import causal_mask
from ..trace import Trace
from .bench import Bench
from .grids import Grid, editable

WORDS = ("I", "love", "deep", "learning")
X = [[1, 0, 1], [0, 1, 1], [1, 1, 0], [0, 1, 0]]
WEIGHTS = {
    "q": [[1, 0, 1], [0, 1, 0], [1, 0, 0]],
    "k": [[0, 1, 0], [1, 0, 1], [0, 1, 1]],
    "v": [[1, 0, 0], [0, 0, 1], [0, 1, 0]],
}


@dataclass(frozen=True)
class HandExample:
    x: Grid
    weights: dict[str, Grid]
    trace: Trace


def i_love_deep_learning(bench: Bench) -> HandExample:
    """With the learner's edits, which the parts that show it share."""
    shared = bench.of("hand")
    x = editable(shared, "x", Grid("X", np.array(X), WORDS))
    weights = {
        role: editable(shared, role, Grid(f"W_{role.upper()}", np.array(w), look=role)) for role, w in WEIGHTS.items()
    }
    visible = causal_mask(len(WORDS)) if bench.switch("causal") else torch.tensor(True)
    bench.button("course.reset", {shared.key(name): None for name in "xqkv"})
    w_q, w_k, w_v = (torch.nn.Parameter(torch.tensor(grid.values)) for grid in weights.values())

    def self_attention(x: Tensor) -> Tensor:
        return attend(x @ w_q, x @ w_k, x @ w_v, visible)

    return HandExample(x, weights, capture(self_attention, torch.tensor(x.values), tokens=WORDS))
