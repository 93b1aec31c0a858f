"""The heads of a layer, small enough to draw every layer at once."""

from collections.abc import Sequence

import numpy as np

from ..arithmetic import Array
from ..head import Head
from .pooling import block_for, pooled

SIDE = 32  # cells, about as many as a thumbnail has pixels
MASKED = 255  # the levels below it stand for weights from 0 to 1


def thumbnails(heads: Sequence[Head]) -> Array:
    """(head, row, column) of colour levels."""
    blocks = [block_for((size,), SIDE) for size in heads[0].weights.shape]
    weights = np.stack([pooled(head.weights, *blocks) for head in heads])
    # Heads nearly always share one mask, which need be pooled only once.
    masks = {head.visible.__array_interface__["data"]: head.visible for head in heads}
    visible = np.stack([pooled(head.visible, *blocks) for head in (heads[:1] if len(masks) == 1 else heads)])
    levels = np.rint(np.fmin(np.fmax(weights, 0), 1) * (MASKED - 1))  # fmax also clears a broken model's NaN
    return np.where(visible, levels, MASKED).astype(np.uint8)
