"""Every head of one kind, small enough to draw them all at once."""

from collections.abc import Sequence

import numpy as np

from ..trace import Array, Head

SIDE = 32  # cells, about as many as a thumbnail has pixels
MASKED = 255  # the levels below it stand for weights from 0 to 1


def thumbnails(heads: Sequence[Head]) -> Array:
    """(head, row, column) of colour levels. A pooled cell keeps its largest weight, so thin stripes survive."""
    weights = _pooled([head.weights for head in heads])
    visible = _pooled([head.visible for head in heads])
    return np.where(visible, np.rint(weights * (MASKED - 1)), MASKED).astype(np.uint8)


def _pooled(maps: Sequence[Array]) -> Array:
    pooled = np.stack(maps)
    for axis in (1, 2):
        size = pooled.shape[axis]
        if size > SIDE:
            pooled = np.maximum.reduceat(pooled, np.arange(SIDE) * size // SIDE, axis=axis)
    return pooled
