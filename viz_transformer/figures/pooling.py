"""Making a matrix small enough to draw."""

import numpy as np

from ..arithmetic import Array

SIDE = 256  # cells; a picture has hardly more pixels


def block_for(shape: tuple[int, ...], side: int = SIDE) -> int:
    """How many cells a side must become one, for at most `side` to remain."""
    return -(-max(shape) // side)


def pooled(matrix: Array, rows: int, columns: int) -> Array:
    """The largest value of each block, so that thin stripes survive."""
    return _rows_pooled(_rows_pooled(matrix, rows).T, columns).T


def _rows_pooled(matrix: Array, block: int) -> Array:
    if block == 1:
        return matrix
    matrix = np.ascontiguousarray(matrix)  # whole rows compare many times faster than neighbours in a row
    whole = len(matrix) // block * block
    largest = matrix[:whole].reshape(-1, block, matrix.shape[1]).max(axis=1)
    return largest if whole == len(matrix) else np.vstack([largest, matrix[whole:].max(axis=0)])
