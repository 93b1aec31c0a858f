"""What a decoder's logits say about each next token."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from .tokens import Prediction, Token

ROWS = 16  # at a time, which keeps a large vocabulary's softmax inside the processor's cache


def predictions(
    logits: Tensor, following: Sequence[Token], token_at: Callable[[int, int], Token]
) -> tuple[Prediction, ...]:
    """`following` is the token after each row; `token_at(row, id)` labels another that could stand there."""
    ids = torch.tensor([token.id for token in following])
    chances = torch.cat(
        [
            rows.softmax(-1).gather(1, wanted[:, None])
            for rows, wanted in zip(logits.split(ROWS), ids.split(ROWS), strict=True)
        ]
    )
    likeliest = logits.numpy().argmax(axis=-1).tolist()
    return tuple(
        Prediction(token, chance, token if best == token.id else token_at(row, best))
        for row, (token, chance, best) in enumerate(zip(following, chances.flatten().tolist(), likeliest, strict=True))
    )
