"""The tokens of a trace, and what the model made of them."""

from dataclasses import dataclass, field

from .arithmetic import Array
from .errors import InputError


@dataclass(frozen=True)
class Token:
    label: str  # for people to read
    raw: str  # as the tokenizer spells it
    id: int | None = None  # None in a capture, which has no tokenizer
    added: bool = False  # put in by the model's reader, not typed
    unknown: bool = False  # stands for text that the model has no token for
    generated: bool = False  # written by the model after the typed text


@dataclass(frozen=True)
class Prediction:
    """What follows one decoder position."""

    token: Token  # the next token of the text
    probability: float  # that the model gave it
    likeliest: Token  # the model's own choice, which may differ where the text was given
    candidates: tuple[tuple[Token, float], ...] = ()  # the likeliest few, in an encoder-decoder's output


@dataclass(frozen=True)
class Guess:
    """The model's likeliest tokens for a [MASK], or for the position after the text."""

    position: int
    candidates: tuple[tuple[Token, float], ...]  # with their probabilities, likeliest first


@dataclass(frozen=True, eq=False)
class Stream:
    """The tokens that enter an encoder or a decoder, and the vectors that they start as."""

    tokens: tuple[Token, ...]
    embeddings: Array | None = field(default=None, repr=False)  # (token, width), as the positions were added to them
    positions: Array | None = field(default=None, repr=False)  # (token, width); None if the model adds none
    predictions: tuple[Prediction, ...] = ()
    writes: bool = False  # it is an encoder-decoder's output, so a row is best named by what it predicts too

    @property
    def labels(self) -> list[str]:
        return [token.label for token in self.tokens]

    def position(self, token: int | str) -> int:
        """A position as it is, or that of the one token with this label."""
        if not isinstance(token, str):
            if token not in range(len(self.tokens)):
                raise InputError("no_such_position", position=token, last=len(self.tokens) - 1)
            return token
        found = [i for i, label in enumerate(self.labels) if label.casefold() == token.casefold()]
        if len(found) != 1:
            raise InputError("repeated_token" if found else "no_such_token", token=token, positions=found)
        return found[0]

    @property
    def row_labels(self) -> list[str]:
        if not (self.writes and self.predictions):
            return self.labels
        return [
            f"{read.label} → {after.token.label}" for read, after in zip(self.tokens, self.predictions, strict=True)
        ]
