import random
from collections import Counter
from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st

from viz_transformer.text.objectives import corrupted_spans, masked_tokens, next_token
from viz_transformer.text.special import BEGIN, END, FIRST_PLAIN, MASK, PAD, SENTINELS

sentences = st.lists(st.integers(FIRST_PLAIN, 999), min_size=1, max_size=126)


def test_bert_chooses_15_percent_and_splits_them_80_10_10():
    rng, ids, fates = random.Random(0), list(range(100, 130)), Counter()
    for _ in range(2000):
        source, _, expected = masked_tokens(ids, 7000, rng)
        for read, wanted, original in zip(source[1:-1], expected[1:-1], ids, strict=True):
            assert wanted == original or (wanted == PAD and read == original)
            fates["mask" if read == MASK else "kept" if read == original else "swapped"] += wanted != PAD
    assert fates.total() / 60_000 == pytest.approx(0.15, abs=0.002)
    assert [fates[fate] / fates.total() for fate in ("mask", "swapped", "kept")] == pytest.approx(
        [0.8, 0.1, 0.1], abs=0.015
    )


@given(sentences)
def test_gpt_expects_each_token_one_position_early(ids):
    assert next_token(ids) == ([], [BEGIN, *ids], [*ids, END])


@given(sentences, st.integers(), st.sampled_from([0.15, 0.3, 0.5]))
def test_t5s_spans_fill_their_gaps_to_give_the_sentence_back(ids, seed, share):
    source, read, expected = corrupted_spans(ids, random.Random(seed), share)
    spans = {}
    for token in expected[:-1]:
        if token in SENTINELS:
            span = spans[token] = []
        else:
            span.append(token)
    assert [piece for token in source[:-1] for piece in spans.get(token, [token])] == ids
    assert list(spans) == SENTINELS[: len(spans)] != []
    assert read == [BEGIN, *expected[:-1]]


@pytest.mark.parametrize("length", [5, 12, 60])
def test_a_spans_length_does_not_depend_on_the_sentences(length):
    rng, ids, lengths = random.Random(0), list(range(100, 100 + length)), Counter()
    for _ in range(1500):
        expected = corrupted_spans(ids, rng).expected[:-1]
        lengths.update(len(list(run)) for marks, run in groupby(expected, SENTINELS.__contains__) if not marks)
    assert [lengths[n] / lengths.total() for n in (1, 2, 3)] == pytest.approx([1 / 3] * 3, abs=0.04)
    assert sum(n * count for n, count in lengths.items()) / 1500 == pytest.approx(max(2, 0.15 * length), rel=0.05)
