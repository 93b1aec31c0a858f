"""What a part of a lesson shows."""

import ast
import inspect
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from ..figures.style import Figure
from ..trace import Trace

type Panel = dict[str, Any]  # as `viewer/static/board.js` reads it


@dataclass(frozen=True)
class Question:
    """Predict, then reveal. `answer` is computed, never written down."""

    text: str
    options: Mapping[str, str]
    answer: str
    reason: str


@dataclass(frozen=True)
class Scene:
    rows: Sequence[Sequence[Panel]]  # the board
    question: Question
    code: str
    finding: str = ""  # what the numbers on screen show
    # For the viewer, which then takes the board's place and leaves it the side. The same controls must give the
    # same object: the viewer takes another for a new run, whose view replaces any step that was just taken.
    trace: Trace | None = None


def plot(figure: Figure, title: str) -> Panel:
    return {"type": "figure", "title": title, **figure}


def sign(text: str) -> Panel:
    """Such as × or →, between two matrices."""
    return {"type": "sign", "text": text}


@cache
def source(*objects: Any) -> str:
    """Their code as it stands in the files, less the docstrings: the lesson takes their place."""
    return "\n".join(map(_without_docstring, objects))


def _without_docstring(code: Any) -> str:
    text = textwrap.dedent(inspect.getsource(code))
    lines, first = text.rstrip().split("\n"), ast.parse(text).body[0].body[0]  # type: ignore[attr-defined]
    if isinstance(first, ast.Expr) and isinstance(first.value, ast.Constant):
        del lines[first.lineno - 1 : first.end_lineno]
    if owner := code.__qualname__.rpartition(".")[0]:
        lines[0] += f"  # in {owner}"
    return "\n".join(line for line in lines if line.strip())
