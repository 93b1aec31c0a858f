"""What a model is put together from."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor

from ..tokens import Token


@dataclass(frozen=True)
class Reading:
    ids: list[int]
    added: list[int]  # positions
    lost: list[str]  # spans that became the unknown token
    type_ids: list[int] | None = None  # which of a pair of sentences each token is in
    language: str = "en"  # that the model's answer is spelled in


class Inputs(NamedTuple):
    source: Reading | None  # the encoder's, if there is one
    read: list[int]  # the decoder's; empty if there is none


def batch_of(ids: Sequence[int], copies: int = 1) -> Tensor:
    """By way of NumPy: `capture` takes a tensor that torch makes under its watch for a constant, not an input."""
    return torch.from_numpy(np.tile(np.array(ids, np.int64), (copies, 1)))


class Reader(Protocol):
    mask_id: int | None

    def read(self, text: str, pair: str | None = None) -> Reading: ...

    def read_target(self, text: str, source: Reading) -> Reading: ...

    def tokens(self, ids: Sequence[int], added: Collection[int] = (), typed: int | None = None) -> tuple[Token, ...]:
        """The tokens from position `typed` on are the model's own."""

    def candidates(self, ids: Sequence[int], position: int, choices: Sequence[int]) -> list[Token]:
        """Tokens that could stand at `position`."""

    def write(self, ids: Sequence[int], source: Reading) -> str: ...

    def plain_words(self) -> list[str]:
        """Words that are one token each."""


class Engine(Protocol):
    module: Any
    output_weight: Tensor | None  # None if the checkpoint has no output layer
    end_ids: Collection[int]
    heads: int  # in all layers of a stack

    def start_id(self, source: Reading) -> int: ...

    def steps_for(self, source: Reading) -> int:
        """How much an encoder-decoder writes at most, unless it is told."""

    def logits(self, inputs: Inputs, copies: int = 1) -> Tensor:
        """(copy, token, vocabulary), from one pass with no cache."""

    def run_silently(self, inputs: Inputs) -> None:
        """The same pass without the output layer."""

    def generate(self, inputs: Inputs, count: int) -> list[int]:
        """Up to `count` more tokens, each the likeliest."""
