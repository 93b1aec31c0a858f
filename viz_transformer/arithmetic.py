"""The steps from q and k to the weights. Pictures, tables and the panel all take them from here."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

TOLERANCE = 5e-5  # float32 noise stays well below this, and so does the last digit on screen


@dataclass(frozen=True, eq=False)
class Steps:
    """Each is (query, key), or (query,) where there is one number for a row."""

    scores: NDArray[Any]
    scaled: NDArray[Any]
    masked: NDArray[Any]
    peaks: NDArray[Any]  # each row's largest visible value
    powers: NDArray[Any]  # e^(masked - peak)
    totals: NDArray[Any]  # each row's sum of powers; 0 if it has no visible key

    def ends_at(self, weights: NDArray[Any]) -> bool:
        derived = self.powers / np.where(self.totals > 0, self.totals, 1)[:, None]
        return bool(np.abs(derived - weights).max() <= TOLERANCE)


def derive(q: NDArray[Any], k: NDArray[Any], scale: float, visible: NDArray[np.bool_]) -> Steps:
    scores = q @ k.T
    scaled = scores * scale
    masked = np.where(visible, scaled, -np.inf)
    # Taking off the peak changes no weight, and keeps e^x from overflowing.
    peaks = np.where(visible.any(axis=1), masked.max(axis=1), 0)
    powers = np.exp(masked - peaks[:, None])
    return Steps(scores, scaled, masked, peaks, powers, powers.sum(axis=1))
