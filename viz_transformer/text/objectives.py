"""Three ways to make an exercise out of any sentence: BERT's, GPT's and T5's."""

import random
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from .special import BEGIN, CLS, END, FIRST_PLAIN, MASK, PAD, SENTINELS, SEP

type Ids = list[int]

HIDDEN_SHARE = 0.15
SPAN = 2  # tokens, on average. T5 has 3, but its texts are far longer than a sentence.


class Example(NamedTuple):
    source: Ids  # what the encoder reads, if there is one
    read: Ids  # what the decoder reads, if there is one
    expected: Ids  # for each position of the last stack; <pad> where nothing is to be learned


def shifted(source: Ids, target: Ids) -> Example:
    """Teacher forcing: read the target up to each token, and predict the one after."""
    return Example(source, target[:-1], target[1:])


def next_token(ids: Ids) -> Example:
    """GPT: every position predicts the token after it."""
    return shifted([], [BEGIN, *ids, END])


def masked_tokens(ids: Ids, vocabulary_size: int, rng: random.Random, share: float = HIDDEN_SHARE) -> Example:
    """BERT: only the chosen positions predict, and each the token that stood there."""
    source, expected = list(ids), [PAD] * len(ids)
    for position in rng.sample(range(len(ids)), _how_many(ids, share, rng)):
        expected[position] = ids[position]
        # [MASK] never occurs in real text. With 10 % swapped and 10 % kept, any token may be the one asked for.
        draw = rng.random()
        if draw < 0.9:
            source[position] = MASK if draw < 0.8 else rng.randrange(FIRST_PLAIN, vocabulary_size)
    return Example([CLS, *source, SEP], [], [PAD, *expected, PAD])


def corrupted_spans(ids: Ids, rng: random.Random, share: float = HIDDEN_SHARE) -> Example:
    """T5: a sentinel stands for each hidden span, and the decoder writes the spans out."""
    # Lengths are drawn first and kept whole. If they depended on the text's length, the model would learn that instead.
    spans = min(_how_many(ids, share / SPAN, rng), len(SENTINELS))
    lengths = [min(rng.randint(1, 2 * SPAN - 1), len(ids)) for _ in range(spans)]
    while sum(lengths) + len(lengths) - 1 > len(ids):  # a token must be left between each two spans
        lengths.pop()
    kept = len(ids) - sum(lengths)
    hidden = [False] * kept
    for place, length in zip(sorted(rng.sample(range(kept + 1), len(lengths)), reverse=True), lengths, strict=True):
        hidden[place:place] = [True] * length
    return without_spans(ids, hidden)


def without_spans(ids: Ids, hidden: Sequence[bool]) -> Example:
    source, target, sentinels = [], [BEGIN], iter(SENTINELS)
    for hides, run in groupby(zip(ids, hidden, strict=True), key=lambda pair: pair[1]):
        span = [token for token, _ in run]
        if hides:
            source.append(next(sentinels))
            target += [source[-1], *span]
        else:
            source += span
    return shifted([*source, END], [*target, END])


def _how_many(ids: Ids, share: float, rng: random.Random) -> int:
    """Rounded up or down by chance, so that the share holds on average; but never none."""
    return max(1, int(share * len(ids) + rng.random()))
