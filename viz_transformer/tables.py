"""Any matrix of a head as a pandas table, and as a CSV file that spreadsheets open properly."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from .errors import InputError
from .trace import Array, Head, Stream

if TYPE_CHECKING:
    import pandas as pd

# name: the numbers, what the rows are, and what the columns are
_MATRICES: dict[str, tuple[Callable[[Head], Array], str, str]] = {
    "weights": (lambda head: head.weights, "query", "key"),
    "scores": (lambda head: head.scores, "query", "key"),
    "scaled": (lambda head: head.steps.scaled, "query", "key"),
    "masked": (lambda head: head.steps.masked, "query", "key"),
    "visible": (lambda head: head.visible, "query", "key"),
    "q": (lambda head: head.q, "query", "dim"),
    "k": (lambda head: head.k, "key", "dim"),
    "v": (lambda head: head.v, "key", "dim"),
    "output": (lambda head: head.output, "query", "dim"),
    "query_input": (lambda head: head.projections["q"].x, "query", "dim"),
    "key_input": (lambda head: head.projections["k"].x, "key", "dim"),
    "w_q": (lambda head: head.projections["q"].weight, "dim", "dim"),
    "w_k": (lambda head: head.projections["k"].weight, "dim", "dim"),
    "w_v": (lambda head: head.projections["v"].weight, "dim", "dim"),
    "embeddings": (lambda head: head.queries.embeddings, "query", "dim"),
    "positions": (lambda head: head.queries.positions, "query", "dim"),
}
MATRICES = tuple(_MATRICES)


def table(head: Head, matrix: str = "weights") -> "pd.DataFrame":
    """One of `MATRICES`, with its tokens as labels."""
    import pandas as pd  # slow to import, and tracing does not need it

    if matrix not in _MATRICES:
        raise InputError("no_such_matrix", name=matrix, names=", ".join(MATRICES))
    if matrix in ("scaled", "masked") and not head.explained:
        raise InputError("steps_unknown")
    numbers, rows, columns = _MATRICES[matrix]
    labels = {"query": _labels(head.queries, head.predicted_tokens), "key": _labels(head.keys), "dim": None}
    frame = pd.DataFrame(np.array(numbers(head)), index=labels[rows], columns=labels[columns])
    return frame.rename_axis(index=rows, columns=columns)


def to_csv(frame: "pd.DataFrame") -> bytes:
    """Excel needs the byte-order mark to read Chinese, and would take `-inf` for a formula."""
    cells = frame.astype(str).replace("-inf", "−∞")
    return cells.to_csv(lineterminator="\r\n").encode("utf-8-sig")


def _labels(stream: Stream, predicted: Sequence[str] = ()) -> list[str]:
    # The position in brackets tells repeated words apart, and keeps a spreadsheet from
    # reading a token as a formula, a number or a date.
    labels = [f"[{position}] {label}" for position, label in enumerate(stream.labels)]
    return [f"{label} → {after}" for label, after in zip(labels, predicted, strict=True)] if predicted else labels
