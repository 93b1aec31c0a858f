"""Which tokens make up each word, read from the marks in their labels: "…ing" goes on, and 熊 2/3 is a later part."""

from collections.abc import Sequence

import regex

from ..tokens import Stream

_GOES_ON = regex.compile(r"…[\p{L}\d']|\S+ [2-4]/[2-4]")
_CONTRACTION = regex.compile(r"(?i)['’](?:s|t|m|re|ve|ll|d)")  # one token, or for BERT two
_PART = regex.compile(r"(\S) ([1-4])/[2-4] ?")


def groups(stream: Stream, *, merge: bool, hide: bool) -> list[list[int]]:
    """The positions in each row or column of a map. `hide` leaves out the tokens that nobody typed."""
    found: list[list[int]] = []
    labels = stream.labels
    for position, token in enumerate(stream.tokens):
        if hide and token.added:
            continue
        if merge and found and found[-1][-1] == position - 1 and _goes_on(labels, position):
            found[-1].append(position)
        else:
            found.append([position])
    return found


def _goes_on(labels: Sequence[str], at: int) -> bool:
    around = [labels[at : at + 1], labels[at : at + 2], labels[at - 1 : at + 1]]
    return bool(_GOES_ON.match(labels[at])) or any(_CONTRACTION.fullmatch("".join(part)) for part in around)


def word(stream: Stream, group: Sequence[int]) -> str:
    first, *rest = (stream.tokens[position].label for position in group)
    if not rest:
        return first
    pieces = [first, *(label.removeprefix("…") for label in rest)]
    return "".join(_PART.sub(lambda part: part[1] if part[2] == "1" else "", piece) for piece in pieces)
