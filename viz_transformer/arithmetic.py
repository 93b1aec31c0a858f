"""The steps from q and k to the weights. Pictures, tables and the panel all take them from here."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

STAGE_AFTER = {"scale": "scaled", "cap": "capped", "bias": "biased"}


@dataclass(frozen=True, eq=False)
class Adjustment:
    """One thing that a model does to its scores before the mask."""

    kind: str  # "scale": s · value; "cap": value · tanh(s / value); "bias": s + value
    value: Any  # a number, or (query, key) for a bias

    def apply(self, scores: Array) -> Array:
        if self.kind == "cap":
            return self.value * np.tanh(scores / self.value)
        return scores * self.value if self.kind == "scale" else scores + self.value


@dataclass(frozen=True, eq=False)
class Steps:
    stages: dict[str, Array]  # (query, key) each: "scores", one for each adjustment, and "masked"
    peaks: Array  # each row's largest visible value
    powers: Array  # e^(masked - peak)
    sink_powers: Array  # e^(sink - peak) for each row, or 0
    totals: Array  # each row's sum of powers; 0 if it has nothing to attend to

    @property
    def weights(self) -> Array:
        return self.powers / np.where(self.totals > 0, self.totals, 1)[:, None]

    def ends_at(self, weights: Array) -> bool:
        """Rows with no visible key are left out: there, models give 0, NaN or even weights by accident."""
        # float32 noise grows with the scores, but may never reach the last digit on screen.
        tolerance = min(5e-5 + 4e-7 * float(np.abs(self.peaks).max()), 5e-4)
        return bool((np.abs(self.weights - weights).max(axis=1) <= tolerance)[self.totals != 0].all())


def entropy_terms(weights: Array) -> Array:
    """−w·log₂ w. A row's sum is its entropy in bits: 0 for one key, and log₂ n for n equal ones."""
    return -weights * np.log2(np.maximum(weights, 1e-30))


def stage_names(adjustments: Sequence[Adjustment]) -> list[str]:
    """What the scores are called after each adjustment. A second of one kind ends in its place, as "scaled2"."""
    names = [STAGE_AFTER[adjustment.kind] for adjustment in adjustments]
    return [f"{name}{i}" if name in names[:i] else name for i, name in enumerate(names)]


@np.errstate(invalid="ignore", over="ignore")  # a broken model's NaN is shown, not warned about
def derive(q: Array, k: Array, adjustments: Sequence[Adjustment], visible: Array, sink: float | None) -> Steps:
    scores = q @ k.T
    stages = {"scores": scores}
    for name, adjustment in zip(stage_names(adjustments), adjustments, strict=True):
        stages[name] = scores = adjustment.apply(scores)
    stages["masked"] = masked = np.where(visible, scores, -np.inf)

    # A sink is one more score in each row's softmax, with no value to pass on.
    sink_score = -np.inf if sink is None else sink
    # Taking off the peak changes no weight, and keeps e^x from overflowing.
    peaks = masked.max(axis=1, initial=sink_score)
    peaks[peaks == -np.inf] = 0
    powers, sink_powers = np.exp(masked - peaks[:, None]), np.exp(sink_score - peaks)
    return Steps(stages, peaks, powers, sink_powers, powers.sum(axis=1) + sink_powers)
