"""The numbers of a trace as pandas tables, and as CSV files that spreadsheets open properly.

pandas is imported inside the functions: it is slow to load, and tracing does not need it.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from .arithmetic import Array, stage_names
from .errors import InputError
from .head import Head

if TYPE_CHECKING:
    import pandas as pd

MAX_ROWS = 50_000_000  # of a tidy table, which is then about 1 GB

type Matrix = tuple[Callable[[], Array | None], str, str]  # the numbers, what the rows are, and what the columns are


def _matrices(head: Head) -> dict[str, Matrix]:
    def stage(name: str) -> Array:
        return head.steps.stages[name]

    def before(role: str, name: str) -> Array | None:
        origin = head.origin(role)
        return origin.stages[name] if origin else None

    def projection(role: str, part: str) -> Array | None:
        origin = head.origin(role)
        return getattr(origin.projection, part) if origin and origin.projection else None

    found: dict[str, Matrix] = {"weights": (lambda: head.weights, "query", "key")}
    for name in ["scores", *stage_names(head.adjustments), "masked"] if head.explained else ["scores"]:
        found[name] = partial(stage, name), "query", "key"
    for name, columns in {"bias": "key", "visible": "key", "output": "dim"}.items():
        if getattr(head, name) is not None:
            found[name] = partial(getattr, head, name), "query", columns
    for role, rows in {"q": "query", "k": "key", "v": "key"}.items():
        found[role] = partial(getattr, head, role), rows, "dim"
        if role in head.sources:
            for name in head.sources[role].stages[:-1]:
                found[f"{role}_{name}"] = partial(before, role, name), rows, "dim"
            found[f"x_{role}"] = partial(projection, role, "x"), rows, "dim"
            found[f"w_{role}"] = partial(projection, role, "weight"), "dim", "dim"
    for name in ("embeddings", "positions"):
        if getattr(head.queries, name) is not None:
            found[name] = partial(getattr, head.queries, name), "query", "dim"
    return found


def matrices(head: Head) -> list[str]:
    """The names that `table` takes for this head."""
    return list(_matrices(head))


def table(head: Head, matrix: str = "weights") -> "pd.DataFrame":
    """One matrix, with its tokens as labels."""
    known = _matrices(head)
    if matrix not in known:
        raise InputError("no_such_matrix", name=matrix, names=", ".join(known))
    compute, rows, columns = known[matrix]
    if (numbers := compute()) is None:
        raise InputError("origin_unknown")
    labels = {"query": head.queries.row_labels, "key": head.key_tokens, "dim": []}
    return labelled(head, numbers, labels[rows], labels[columns], (rows, columns))


def labelled(
    head: Head, numbers: Array, rows: Sequence[str], columns: Sequence[str], axes: tuple[str, str]
) -> "pd.DataFrame":
    """The corner cell says so if the run was altered."""
    import pandas as pd

    frame = pd.DataFrame(np.array(numbers), index=numbered(rows) or None, columns=numbered(columns) or None)
    corner = f"{axes[0]} (what if: {head.what_if.describe()})" if head.what_if else axes[0]
    return frame.rename_axis(index=corner, columns=axes[1])


def to_csv(frame: "pd.DataFrame") -> bytes:
    """Excel needs the byte-order mark to read Chinese, and would take `-inf` for a formula."""
    cells = frame.astype(str).replace("-inf", "−∞")
    return cells.to_csv(lineterminator="\r\n").encode("utf-8-sig")


def tidy(heads: Sequence[Head]) -> "pd.DataFrame":
    """A row for each head, query and key."""
    import pandas as pd

    sizes = [head.weights.size for head in heads]
    if sum(sizes) > MAX_ROWS:
        raise InputError("frame_too_large", rows=sum(sizes), limit=MAX_ROWS)
    kinds = list(dict.fromkeys(head.kind for head in heads))
    streams = dict.fromkeys(stream for head in heads for stream in (head.queries, head.keys))
    words = {label: i for i, label in enumerate(dict.fromkeys(label for s in streams for label in s.labels))}
    codes = {stream: np.array([words[label] for label in stream.labels], np.int16) for stream in streams}

    def of_heads(numbers: Sequence[int]) -> Array:
        return np.repeat(np.array(numbers, np.int16), sizes)

    def of_cells(values: Callable[[Head], Array]) -> Array:
        return np.concatenate([np.broadcast_to(values(head), head.weights.shape) for head in heads], axis=None)

    columns = {
        "kind": pd.Categorical.from_codes(of_heads([kinds.index(head.kind) for head in heads]), pd.Index(kinds)),
        "layer": of_heads([head.layer for head in heads]),
        "head": of_heads([head.head for head in heads]),
        "query": of_cells(lambda head: np.arange(len(head.q), dtype=np.int32)[:, None]),
        "key": of_cells(lambda head: np.arange(len(head.k), dtype=np.int32)),
        "query_token": pd.Categorical.from_codes(of_cells(lambda h: codes[h.queries][:, None]), pd.Index(list(words))),
        "key_token": pd.Categorical.from_codes(of_cells(lambda head: codes[head.keys]), pd.Index(list(words))),
        "score": of_cells(lambda head: head.scores),
        "visible": of_cells(lambda head: head.visible),
        "weight": of_cells(lambda head: head.weights),
    }
    if what_if := heads[0].what_if:
        columns["what_if"] = pd.Categorical.from_codes(np.zeros(sum(sizes), np.int8), pd.Index([what_if.describe()]))
    return pd.DataFrame(columns, copy=False)


def numbered(labels: Sequence[str]) -> list[str]:
    # The position in brackets tells repeated words apart, and keeps a spreadsheet from
    # reading a token as a formula, a number or a date.
    return [f"[{position}] {label}" for position, label in enumerate(labels)]
