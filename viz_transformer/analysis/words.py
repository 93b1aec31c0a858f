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
        around = [labels[position : position + 1], labels[position : position + 2], labels[position - 1 : position + 1]]
        goes_on = _GOES_ON.match(token.label) or any(_CONTRACTION.fullmatch("".join(part)) for part in around)
        if merge and goes_on and found and found[-1][-1] == position - 1:
            found[-1].append(position)
        else:
            found.append([position])
    return found


def word(stream: Stream, group: Sequence[int]) -> str:
    first, *rest = (stream.tokens[position].label for position in group)
    if not rest:
        return first
    pieces = [first, *(label.removeprefix("…") for label in rest)]
    return "".join(_PART.sub(lambda part: part[1] if part[2] == "1" else "", piece) for piece in pieces)
