"""Two runs, which may differ in sentence, model or what-if."""

from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from ..arithmetic import Array
from ..errors import InputError
from ..head import Head
from ..tokens import Stream
from ..trace import Trace
from .scores import by_head

if TYPE_CHECKING:
    import pandas as pd

type Token = int | str  # a position or a label, in the first run


def align(first: Stream, second: Stream) -> dict[int, int]:
    """For the positions of `first` that have one, their counterpart in `second`."""
    ours, theirs = ([label.casefold() for label in stream.labels] for stream in (first, second))
    if sorted(ours) == sorted(theirs):  # the same tokens in another order: each follows its word
        places = defaultdict(list)
        for position, label in reversed(list(enumerate(theirs))):
            places[label].append(position)
        return {position: places[label].pop() for position, label in enumerate(ours)}
    # Equal stretches align, and so does a stretch with as many other tokens in its place: "tired" with "wide".
    edits = SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    return {a + i: b + i for _, a, a_end, b, b_end in edits if a_end - a == b_end - b for i in range(a_end - a)}


class Comparison:
    def __init__(self, first: Trace, second: Trace) -> None:
        self.first, self.second = first, second
        self.align = cache(align)
        self._others = {head.place: head for head in second.heads()}

    def other_kind(self, kind: str) -> str:
        """An encoder and a decoder alone are compared by how each reads the text."""
        return kind if kind in self.second.kinds else self.second.kinds[0]

    def counterpart(self, head: Head) -> Head | None:
        """The second run's head of the same number."""
        return self._others.get((self.other_kind(head.kind), head.layer, head.head))

    def difference(self, head: Head, other: Head | None = None) -> Array:
        """Second minus first, laid out as `head`. NaN where a token has no counterpart."""
        other = other or self.second.head(head.layer, head.head, self.other_kind(head.kind))
        queries, keys = self.align(head.queries, other.queries), self.align(head.keys, other.keys)
        if _in_place(queries, head.q, other.q) and _in_place(keys, head.k, other.k):
            return other.weights - head.weights
        difference = np.full(head.weights.shape, np.nan, np.float32)
        ours, theirs = np.ix_([*queries], [*keys]), np.ix_([*queries.values()], [*keys.values()])
        difference[ours] = other.weights[theirs] - head.weights[ours]
        return difference

    def changes(
        self,
        query: Token | None = None,
        key: Token | None = None,
        against: Token | None = None,
        kind: str | None = None,
    ) -> list[tuple[Head, dict[str, float]]]:
        """The heads that both runs have, the most changed first."""
        if (query is None) != (key is None) or (against is not None and key is None):
            raise InputError("half_a_question")
        heads = self.first.heads(kind if query is None else self.first.one_kind(kind))
        pairs = [(head, other) for head in heads if (other := self.counterpart(head))]
        if query is None or key is None:
            found = [(head, {"change": _moved(self.difference(head, other))}) for head, other in pairs]
        else:
            found = [(head, self._asked(head, other, query, [key, against])) for head, other in pairs]
        return sorted(found, key=lambda entry: -np.nan_to_num(abs(entry[1]["change"]), nan=-1))

    def rank(
        self,
        query: Token | None = None,
        key: Token | None = None,
        against: Token | None = None,
        kind: str | None = None,
    ) -> "pd.DataFrame":
        """With no tokens, by the share of a row's weight that moves. With them, by how much the weight from
        `query` to `key` changes, less that to `against`."""
        changes = self.changes(query, key, against, kind)
        columns = {name: [numbers[name] for _, numbers in changes] for name in (changes[0][1] if changes else ())}
        frame = by_head([head for head, _ in changes], **columns)
        return frame.assign(second_what_if=self.second.what_if.describe()) if self.second.what_if else frame

    def _asked(self, head: Head, other: Head, query: Token, keys: Sequence[Token | None]) -> dict[str, float]:
        def both(ours: Stream, theirs: Stream, token: Token) -> tuple[int, int]:
            position = ours.position(token)
            if position not in self.align(ours, theirs):
                raise InputError("no_counterpart", token=ours.tokens[position].label)
            return position, self.align(ours, theirs)[position]

        rows = both(head.queries, other.queries, query)
        leads = np.zeros(2)
        for sign, key in zip((1, -1), keys, strict=True):
            if key is not None:
                columns = both(head.keys, other.keys, key)
                leads += sign * np.array([head.weights[rows[0], columns[0]], other.weights[rows[1], columns[1]]])
        return {"first": leads[0], "second": leads[1], "change": leads[1] - leads[0]}


def compare(first: Trace, second: Trace) -> Comparison:
    return Comparison(first, second)


def _in_place(places: dict[int, int], ours: Array, theirs: Array) -> bool:
    return len(ours) == len(theirs) and list(places.values()) == list(range(len(ours)))


def _moved(difference: Array) -> float:
    """Weight that leaves one key arrives at another, and so is counted twice in the sum."""
    rows = (~np.isnan(difference)).any(axis=1).sum()
    return float(np.nansum(np.abs(difference)) / (2 * rows)) if rows else np.nan
