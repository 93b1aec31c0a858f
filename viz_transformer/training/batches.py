"""Examples as padded batches."""

import random
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from ..text.objectives import Example, Ids
from ..text.special import PAD


def batches(examples: Sequence[Example], tokens: int, rng: random.Random) -> list[list[Example]]:
    """About `tokens` for each stack. Examples of like length go together, so that little is padding."""
    ordered = sorted(examples, key=lambda e: ((len(e.read) + 1) // 2, len(e.source) // 2, rng.random()))
    groups = list(_fill(ordered, tokens))
    rng.shuffle(groups)
    return groups


def _fill(examples: Iterable[Example], tokens: int) -> Iterator[list[Example]]:
    group: list[Example] = []
    source_length = read_length = 0
    for example in examples:
        source, read, _ = map(len, example)
        source_length, read_length = max(source_length, source), max(read_length, read)
        if group and (len(group) + 1) * (source_length + read_length) > (bool(source) + bool(read)) * tokens:
            yield group
            group, source_length, read_length = [], source, read
        group.append(example)
    if group:
        yield group


def pad(rows: Sequence[Ids], device: torch.device | None = None) -> Tensor:
    padded = np.full((len(rows), max(map(len, rows))), PAD, dtype=np.int64)
    for row, ids in zip(padded, rows, strict=True):
        row[: len(ids)] = ids
    return torch.from_numpy(padded).to(device)


def tensors(batch: Sequence[Example], device: torch.device | None = None) -> tuple[list[Tensor], Tensor]:
    """The model's one or two inputs, and the tokens that are expected of it."""
    *inputs, expected = (pad(rows, device) for rows in zip(*batch, strict=True) if rows[0])
    return inputs, expected
