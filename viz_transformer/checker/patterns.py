"""Names the shape of a mask. Padding may have taken whole rows and columns out of it."""

import numpy as np

from ..arithmetic import Array

TRIANGLES = {0: "causal", 1: "sees_next", -1: "misses_self"}  # by the last diagonal that is visible
ONE_WAY = (*TRIANGLES.values(), "causal_inverted")


def shape_of(visible: Array) -> tuple[str, int]:
    """Of (slot, token, token): "open", "other" or one of `ONE_WAY`, and the slot that shows it best."""
    firsts = {visible[slot].tobytes(): slot for slot in reversed(range(len(visible)))}
    slots = sorted(firsts.values(), key=lambda slot: -int(visible[slot].any(0).sum()))  # the least padded first
    shapes = [(_shape(visible[slot]), slot) for slot in slots]
    return next((found for found in shapes if found[0] != "open"), shapes[0])


def _shape(visible: Array) -> str:
    if len(visible) == 2:  # too small to have lost a row or a column as well
        known = {(1, 0, 1, 1): "causal", (1, 1, 0, 1): "causal_inverted", (0, 1, 0, 0): "causal_inverted"}
        return known.get(tuple(visible.flat), "open")
    if (visible == _box(visible)).all():
        return "open"
    if (diagonal := _diagonal(visible)) is not None:
        return TRIANGLES[diagonal]
    hidden = ~visible
    if _diagonal(visible.T) is not None or (_diagonal(hidden) is not None and (hidden != _box(hidden)).any()):
        return "causal_inverted"
    # Padding on the left may be let to see everything, so that its rows are not NaN.
    freed = visible.all(1) & ~visible[-1]
    return "other" if np.triu(visible, 1)[~freed].any() else "causal"  # such as a sliding window


def _box(visible: Array) -> Array:
    return np.outer(visible.any(1), visible.any(0))


def _diagonal(visible: Array) -> int | None:
    box = _box(visible)
    return next((k for k in TRIANGLES if (visible == np.tril(box, k)).all()), None)
