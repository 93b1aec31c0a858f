"""The two small matrices that show a fault: what the model has, and what it should have."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..arithmetic import Array
from .report import Matrix, Phrase, Picture
from .sight import Sight

SHOWN = 6  # rows and columns


def label(key: str, **details: object) -> Phrase:
    return Phrase(f"check_picture.{key}", details)


def numbered(key: str, count: int) -> list[Phrase]:
    return [label(key, number=number) for number in range(count)]


def pair(
    caption: Phrase,
    found: Any,
    wanted: Any,
    rows: Sequence[Phrase | str],
    columns: Sequence[Phrase | str] = (),
    look: str = "",
    titles: tuple[str, str] = ("found", "wanted"),
) -> Picture:
    """`found` and `wanted` are arrays or nested lists. Columns are numbered unless they are given."""

    def matrix(title: str, cells: Any) -> Matrix:
        cells = cells.tolist() if isinstance(cells, np.ndarray) else cells
        heads = columns or [str(number) for number in range(len(cells[0]))]
        return Matrix(label(title), list(rows), list(heads), cells, look)

    return Picture(caption, matrix(titles[0], found), matrix(titles[1], wanted))


def weights_pair(
    sight: Sight,
    slot: int,
    visible: Array,
    *,
    scale: float | None = None,
    padding: Array | None = None,
    sums: bool = False,
) -> Picture:
    """One head's weights, beside those that its own q and k give under the right mask and scale."""
    keys = np.arange(min(sight.keys, SHOWN))
    if padding is not None:  # some of each, wherever the padding begins
        pads = np.flatnonzero(padding)[: max(2, SHOWN - int((~padding).sum()))]
        keys = np.sort([*np.flatnonzero(~padding)[: SHOWN - len(pads)], *pads])
    queries = keys if sight.square else np.arange(min(sight.queries, SHOWN))

    def cells(weights: Array, shown: Array) -> list[list[float | None]]:
        blank = ~shown & (weights == 0)
        return [
            [None if blank[q, k] else float(weights[q, k]) for k in keys] + [float(weights[q].sum())] * sums
            for q in queries
        ]

    found = cells(sight.weights(slot), sight.visible[slot])
    wanted = cells(sight.weights_if(slot, visible, scale), visible)
    columns = [label("pad") if padding is not None and padding[k] else str(k) for k in keys]
    caption = label("weights" if len(keys) == sight.keys else "some_weights", keys=sight.keys)
    return pair(caption, found, wanted, [str(q) for q in queries], columns + [label("sum")] * sums, "weights")
