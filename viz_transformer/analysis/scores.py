"""How well each head fits a few well-known patterns. Each score is a mean weight, from 0 to 1."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import regex

from ..arithmetic import Array, entropy_terms
from ..errors import InputError
from ..head import Head
from ..tokens import Stream
from ..trace import Trace

if TYPE_CHECKING:
    import pandas as pd

SCORES = ("previous", "next", "self", "first", "punctuation", "duplicate", "induction", "breadth")
# A head takes the first label whose score it reaches. A head with nothing to do rests on the
# first token or a mark, so those come after the patterns that do a job.
LABELS = {"induction": 0.4, "duplicate": 0.4, "previous": 0.5, "next": 0.5, "self": 0.5}
LABELS |= {"first": 0.5, "punctuation": 0.5, "breadth": 0.85}
REPEATS = 3  # rows, at least: one repeated "the" says nothing about a head

_MARKS = regex.compile(r"\p{P}+")


def pattern_scores(trace: Trace, repeats: Trace | None = None) -> dict[str, Array]:
    """For each of `SCORES`, a number for each head; NaN where the pattern cannot occur."""
    layers = [_layer_scores(layer) for layer in trace.layers()]
    scores = {name: np.concatenate([layer[name] for layer in layers]) for name in SCORES}
    if repeats is not None:
        if [head.place for head in repeats.heads()] != [head.place for head in trace.heads()]:
            raise InputError("other_model")
        probed = pattern_scores(repeats)
        scores |= {name: probed[name] for name in ("duplicate", "induction")}
    return scores


def labels(scores: dict[str, Array]) -> list[str]:
    return np.select([scores[name] >= least for name, least in LABELS.items()], list(LABELS), "").tolist()


def head_scores(trace: Trace, repeats: Trace | None = None) -> "pd.DataFrame":
    """A row for each head. `repeats`, such as `model.repeats`, is the run to score duplicate and induction on."""
    scores = pattern_scores(trace, repeats)
    return by_head(trace.heads(), **scores, label=labels(scores))


def linking_heads(trace: Trace, query: int | str, key: int | str, kind: str | None = None) -> "pd.DataFrame":
    """The heads by their weight from one token to another, strongest first. A token is a position or a label."""
    heads = trace.heads(trace.one_kind(kind))
    cell = heads[0].queries.position(query), heads[0].keys.position(key)
    return by_head(heads, weight=[head.weights[cell] for head in heads]).sort_values(
        "weight", ascending=False, kind="stable", ignore_index=True
    )


def by_head(heads: Sequence[Head], **columns: object) -> "pd.DataFrame":
    import pandas as pd

    places = {name: [getattr(head, name) for head in heads] for name in ("kind", "layer", "head")}
    frame = pd.DataFrame(places | columns)
    return frame.assign(what_if=heads[0].what_if.describe()) if heads and heads[0].what_if else frame


def _layer_scores(layer: Sequence[Head]) -> dict[str, Array]:
    weights = np.stack([head.weights for head in layer])
    choices = np.stack([head.visible.sum(axis=1) for head in layer])
    # A row with one visible key has no choice, and tells nothing.
    free = choices.max(axis=0) > 1
    scores = dict.fromkeys(SCORES, np.full(len(layer), np.nan))
    for name, cells in _patterns(layer[0]).items():
        rows = free & cells.any(axis=1)
        if rows.sum() >= (REPEATS if name in ("duplicate", "induction") else 1):
            queries, keys = np.nonzero(cells & rows[:, None])
            scores[name] = weights[:, queries, keys].sum(axis=1) / rows.sum()
    if free.any():
        scores["breadth"] = (entropy_terms(weights).sum(axis=2) / np.log2(choices.clip(2)))[:, free].mean(axis=1)
    return scores


def _patterns(head: Head) -> dict[str, Array]:
    """The cells that each pattern lights."""
    query, key = np.arange(len(head.q))[:, None], np.arange(len(head.k))[None, :]
    marks = np.array([bool(_MARKS.fullmatch(label)) for label in head.key_tokens])
    patterns = {"first": (key == 0) & (query >= 0), "punctuation": marks[key] & (query >= 0)}
    if head.kind == "cross":
        return patterns
    words = _word_numbers(head.keys)
    earlier = (words[query] == words[key]) & (key < query)
    return patterns | {
        "previous": key == query - 1,
        "next": key == query + 1,
        "self": key == query,
        "first": (key == 0) & (query > 0),
        "duplicate": earlier,
        "induction": np.roll(earlier, 1, axis=1),  # what followed this token the last time
    }


def _word_numbers(stream: Stream) -> Array:
    return np.unique([label.casefold() for label in stream.labels], return_inverse=True)[1]
