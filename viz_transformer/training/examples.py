"""Sentences as token ids, and token ids as padded batches."""

import random
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from ..text.cleaning import other
from ..text.vocabulary import END, PAD, START, UNKNOWN, Vocabulary

Ids = list[int]
Example = tuple[Ids, Ids]  # the source, and the target between its start and end tokens

LONGEST = 48  # tokens; longer sentences are too rare to learn from, and slow
UNMARKED = 0.15  # share of sources that lose their last mark, as typed questions often do


def example(vocabulary: Vocabulary, source: str, target: str, language: str) -> Example | None:
    """`language` is the source's. None if the pair is unfit to learn from."""
    source_ids = vocabulary.read(source, language, finish=True).ids
    target_ids = vocabulary.read(target, other(language), finish=True).ids
    if UNKNOWN in target_ids or not all(0 < len(ids) <= LONGEST for ids in (source_ids, target_ids)):
        return None
    return source_ids, [START[other(language)], *target_ids, END]


def both_directions(vocabulary: Vocabulary, pairs: Iterable[tuple[str, str]], rng: random.Random) -> list[Example]:
    def as_typed(text: str) -> str:
        return text.rstrip(".。?？!！") if rng.random() < UNMARKED else text

    examples = (
        example(vocabulary, as_typed(source), target, language)
        for zh, en in pairs
        for source, target, language in ((zh, en, "zh"), (en, zh, "en"))
    )
    return [found for found in examples if found]


def batches(examples: Sequence[Example], tokens: int, rng: random.Random) -> list[list[Example]]:
    """Examples of like length go together, so that little of a batch is padding."""
    ordered = sorted(examples, key=lambda e: (len(e[1]) // 2, len(e[0]) // 2, rng.random()))
    groups = list(_fill(ordered, tokens))
    rng.shuffle(groups)
    return groups


def _fill(examples: Iterable[Example], tokens: int) -> Iterator[list[Example]]:
    group: list[Example] = []
    source_length = target_length = 0
    for source, target in examples:
        source_length, target_length = max(source_length, len(source)), max(target_length, len(target) - 1)
        if group and (len(group) + 1) * (source_length + target_length) > 2 * tokens:
            yield group
            group, source_length, target_length = [], len(source), len(target) - 1
        group.append((source, target))
    if group:
        yield group


def pad(rows: Sequence[Ids], device: torch.device) -> Tensor:
    padded = np.full((len(rows), max(map(len, rows))), PAD, dtype=np.int64)
    for row, ids in zip(padded, rows, strict=True):
        row[: len(ids)] = ids
    return torch.from_numpy(padded).to(device)
