"""What a model's logits say about the tokens that could stand at a position."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ..tokens import Guess, Prediction, Token
from .parts import Reader

CANDIDATES = 5
ROWS = 16  # at a time, which keeps a large vocabulary's softmax inside the processor's cache


def chances(logits: Tensor, ids: Sequence[int]) -> Tensor:
    """The probability of ids[t] in row t."""
    pieces = zip(logits.split(ROWS), torch.tensor(ids).split(ROWS), strict=True)
    return torch.cat([rows.softmax(-1).gather(1, wanted[:, None]) for rows, wanted in pieces]).flatten()


def predictions(
    reader: Reader, logits: Tensor, ids: Sequence[int], following: Sequence[Token], *, candidates: bool = False
) -> tuple[Prediction, ...]:
    """`following` is the token after each row."""
    given = chances(logits, [token.id or 0 for token in following]).tolist()
    if candidates:
        rows = [each.candidates for each in guesses(reader, logits, ids, range(1, len(logits) + 1))]
        return tuple(Prediction(t, chance, row[0][0], row) for t, chance, row in zip(following, given, rows, strict=True))
    likeliest = logits.numpy().argmax(axis=-1).tolist()
    return tuple(
        Prediction(token, chance, token if best == token.id else reader.candidates(ids, row + 1, [best])[0])
        for row, (token, chance, best) in enumerate(zip(following, given, likeliest, strict=True))
    )


def guesses(reader: Reader, logits: Tensor, ids: Sequence[int], positions: Sequence[int]) -> tuple[Guess, ...]:
    """`logits` has a row for each of `positions`."""
    best = logits.softmax(dim=-1).topk(min(CANDIDATES, logits.size(-1)))
    return tuple(
        Guess(at, tuple(zip(reader.candidates(ids, at, choices), row, strict=True)))
        for at, choices, row in zip(positions, best.indices.tolist(), best.values.tolist(), strict=True)
    )
