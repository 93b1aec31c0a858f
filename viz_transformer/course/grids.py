"""Matrices for the board. Each cell comes with its sum written out, and the cells that it was made from."""

import json
import math
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..arithmetic import Array
from .bench import Bench
from .scene import Panel

LARGEST = 1000  # that a learner may type

type Place = tuple[str, int | None, int | None]  # a matrix, a row and a column; None means all of them
type Why = Callable[[int, int], tuple[str, Sequence[Place]]]


def written(value: float, digits: int = 4) -> str:
    if math.isnan(value):
        return "NaN"
    if math.isinf(value):
        text = "∞"
    elif abs(value) >= 1e5:
        text = f"{abs(value):.3g}".replace("e+0", "e").replace("e+", "e")
    else:
        text = f"{abs(value):.{digits}f}"
        text = text.rstrip("0").rstrip(".") if float(text) == abs(value) and "." in text else text
    return f"−{text}" if value < 0 and text.strip("0.") else text


def factor(value: float, digits: int = 4) -> str:
    return f"({written(value, digits)})" if value < 0 else written(value, digits)


@dataclass(frozen=True)
class Grid:
    name: str  # its title too
    values: Array
    rows: Sequence[str] = ()
    columns: Sequence[str] = ()
    look: str = ""  # "q", "k" or "v" for that colour; "weights" or "signed" for a colour scale
    shape: Sequence[int] = ()  # of the whole, if this is a part of it
    why: Why | None = None
    digits: int = 2
    texts: Sequence[Sequence[object]] | None = None  # in place of the numbers
    tints: Array | None = None  # a token's number for each cell, to colour it by
    extra: Panel = field(default_factory=dict)

    def panel(self) -> Panel:
        values = np.asarray(self.values, float)
        height, width = values.shape
        texts = self.texts or [[written(value, self.digits) for value in row] for row in values.tolist()]
        reach = 1.0 if self.look == "weights" else float(np.abs(values).max(where=np.isfinite(values), initial=1e-9))
        return {
            "type": "grid",
            "name": self.name,
            "shape": " × ".join(map(str, self.shape or values.shape)),
            "rows": list(self.rows),
            "columns": list(self.columns),
            "look": self.look,
            "texts": [list(map(str, row)) for row in texts],
            "heat": np.nan_to_num(values / reach, posinf=0, neginf=0).round(2).tolist(),
            "tints": None if self.tints is None else self.tints.tolist(),
            "why": self.why and [[self.why(row, column) for column in range(width)] for row in range(height)],
            **self.extra,
        }

    def dense(self, *, hatch: bool = False) -> Panel:
        """Colours alone, in small cells. With `hatch`, a 0 is drawn as masked."""
        texts = [["" if hatch and not value else " " for value in row] for row in self.values]
        return replace(self, texts=texts, extra={"dense": True, "shape": ""}).panel()

    def corner(self, rows: int, columns: int) -> Grid:
        part = {"values": self.values[:rows, :columns], "rows": self.rows[:rows], "columns": self.columns[:columns]}
        return replace(self, shape=self.shape or self.values.shape, **part)  # type: ignore[arg-type]


def product(result: Array, a: Grid, b: Grid, *, transposed: bool = False) -> Why:
    """`result` is a · b, or a · bᵀ."""

    def why(row: int, column: int) -> tuple[str, Sequence[Place]]:
        other = b.values[column] if transposed else b.values[:, column]
        terms = " + ".join(f"{factor(x)} × {factor(y)}" for x, y in zip(a.values[row], other, strict=True))
        second = (b.name, column, None) if transposed else (b.name, None, column)
        return f"{terms} = {written(result[row, column])}", [(a.name, row, None), second]

    return why


def cellwise(result: Array, formula: str, *sources: Grid) -> Why:
    """`formula` has a {} for the same cell of each source."""

    def why(row: int, column: int) -> tuple[str, Sequence[Place]]:
        left = formula.format(*(factor(grid.values[row, column]) for grid in sources))
        return f"{left} = {written(result[row, column])}", [(grid.name, row, column) for grid in sources]

    return why


def softmax(result: Array, scores: Grid) -> Why:
    def why(row: int, column: int) -> tuple[str, Sequence[Place]]:
        powers = [f"exp({written(score, 3)})" for score in scores.values[row]]
        return f"{powers[column]} ÷ ({' + '.join(powers)}) = {written(result[row, column])}", [(scores.name, row, None)]

    return why


def typed_cells(bench: Bench, name: str) -> dict[str, str]:
    """What the learner has typed or toggled in a matrix, by "row,column"."""
    try:
        cells = json.loads(bench.stored(name) or "{}")
        return {str(place): str(text) for place, text in cells.items()}
    except ValueError, AttributeError, RecursionError:
        return {}


def editable(bench: Bench, key: str, grid: Grid) -> Grid:
    """The grid with the learner's numbers. A cell that is not a usable number says so, and keeps the example's."""
    values, typed = np.array(grid.values, float), typed_cells(bench, key)
    first = [[f"{value:g}" for value in row] for row in values]
    texts, errors = [list(row) for row in first], {}
    for row, column in np.ndindex(values.shape):
        if (text := typed.get(f"{row},{column}")) is not None:
            texts[row][column] = text
            number = _number(text)
            if isinstance(number, str):
                problem = bench.say(f"course.{number}", limit=LARGEST)
                errors[f"{row},{column}"] = bench.say("course.bad_cell", problem=problem, value=first[row][column])
            else:
                values[row, column] = number
    return replace(grid, values=values, texts=texts, extra={"edit": bench.key(key), "first": first, "errors": errors})


def _number(text: str) -> float | str:
    """The number, or the name of what is wrong with it."""
    text = unicodedata.normalize("NFKC", text).strip().replace("−", "-").replace("。", ".").replace("∞", "inf")
    try:
        number = float(text)
    except ValueError:
        return "not_a_number" if text else "empty"
    if math.isnan(number):
        return "not_a_number"
    return "infinite" if math.isinf(number) else "huge" if abs(number) > LARGEST else number
