"""Which part of a map to open on and, for a long text, to send exactly."""

from typing import Any

from ..arithmetic import Array
from ..figures.attention import drawn
from .view import View

TILE = 32  # rows of exact numbers that are sent at a time for a long text
SWAMPED = 0.5  # of a map's weight


def strongest_cell(weights: Array) -> tuple[int, int]:
    """The cell to work through until the user points at one: the strongest of the middle row."""
    query = len(weights) // 2
    return query, int(weights[query].argmax())


def tile(values: Array, view: View, suggested: tuple[int, int]) -> tuple[range, range, dict[str, Any]]:
    """The queries and keys near the pointer, and a picture of all that is in sight."""
    rows, columns = values.shape
    query, key = (at // TILE * TILE for at in view.near or view.pinned or suggested)
    top, bottom, left, right = view.zoom or (0, rows, 0, columns)
    picture = drawn(values[top : bottom + 1, left : right + 1], top, left) | {"stage": view.stage, "zoom": view.zoom}
    return range(rows)[query : query + TILE], range(columns)[key : key + TILE], picture


def without_first(weights: Array) -> dict[str, float] | None:
    """Where the first key swamps the map: its mean weight, and the top of a colour scale for the others."""
    share, largest = float(weights[:, 0].mean()), float(weights[:, 1:].max(initial=0))
    return {"share": share, "zmax": largest} if share > SWAMPED and weights.shape[1] > 2 and largest > 0 else None
