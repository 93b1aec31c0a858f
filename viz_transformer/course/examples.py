"""The examples that are small enough to work by hand. Each is run for real, and traced."""

from dataclasses import dataclass
from functools import lru_cache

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
    causal = bench.switch("causal")
    bench.button("course.reset", {shared.key(name): None for name in "xqkv"})
    matrices = tuple(tuple(map(tuple, grid.values)) for grid in (x, *weights.values()))
    return HandExample(x, weights, _traced(matrices, causal))


@lru_cache(maxsize=128)
def _traced(matrices: tuple[tuple[tuple[float, ...], ...], ...], causal: bool) -> Trace:
    x, *weights = (torch.tensor(np.array(matrix)) for matrix in matrices)
    w_q, w_k, w_v = map(torch.nn.Parameter, weights)
    visible = causal_mask(len(WORDS)) if causal else torch.tensor(True)

    def self_attention(x: Tensor) -> Tensor:
        return attend(x @ w_q, x @ w_k, x @ w_v, visible)

    return capture(self_attention, x, tokens=WORDS)
