"""Why the scores are divided by √d_k."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import torch

from ...arithmetic import Array
from ...figures.lessons import histograms, lines
from ...model.attention import attend
from ..bench import Bench
from ..questions import change
from ..scene import Scene, plot, source

SIZES = (1, 4, 16, 64, 256, 512)
DRAWS, KEYS = 20_000, 5


@dataclass(frozen=True)
class Draws:
    largest: Array  # each draw's largest weight
    variance: float  # of the scores
    slope: float  # the median of w(1 − w) for that weight, which is its gradient by its own score


@cache
def draw(size: int, scaled: bool) -> Draws:
    """Scores of a standard-normal query with standard-normal keys, both of `size` numbers."""
    rng = np.random.default_rng(size)
    # Given q, each q·k is normal with variance |q|², so the vectors themselves need not be drawn.
    scores = np.sqrt(rng.chisquare(size, (DRAWS, 1))) * rng.standard_normal((DRAWS, KEYS))
    scores = scores / np.sqrt(size) if scaled else scores
    largest = torch.tensor(scores).softmax(-1).amax(-1).numpy()
    return Draws(largest, float(scores.var()), float(np.median(largest * (1 - largest))))


def scene(bench: Bench) -> Scene:
    size = bench.slide("size", SIZES, 64)
    kinds = {bench.say("scaled"): True, bench.say("plain"): False}
    spread = histograms(
        {name: draw(size, on).largest for name, on in kinds.items()}, bench.say("largest"), bench.say("share")
    )
    means = {name: np.array([draw(d, on).largest.mean() for d in SIZES]) for name, on in kinds.items()}
    slopes = {name: np.array([draw(d, on).slope for d in SIZES]) for name, on in kinds.items()}
    rows = [
        [plot(spread, bench.say("spread", size=size, draws=DRAWS, keys=KEYS))],
        [
            plot(lines(SIZES, means, "d_k", "", log=True), bench.say("means")),
            plot(lines(SIZES, slopes, "d_k", "", log=True), bench.say("slopes")),
        ],
    ]
    plain, scaled = draw(size, False), draw(size, True)
    other = SIZES[(SIZES.index(size) + 1) % len(SIZES)]
    question = change(bench, plain.variance, draw(other, False).variance, size=size, other=other)
    return Scene(rows, question, source(attend), bench.say("finding", plain=plain, scaled=scaled))
