import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import viz_transformer as vt
from viz_transformer.analysis.comparing import align
from viz_transformer.analysis.maps import MAPS
from viz_transformer.analysis.words import groups, word
from viz_transformer.tokens import Stream, Token
from viz_transformer.viewer.payload import payload
from viz_transformer.viewer.view import ORDERS, View


def with_weights(tokens, *maps):
    """A real capture of one head for each map, whose scores are the logarithms of those weights."""

    def attention(scores, keys):
        return (scores @ keys.mT).softmax(-1) @ keys

    scores = torch.tensor(np.array(maps), dtype=torch.float32).clamp(min=1e-12).log()[None]
    return vt.capture(attention, scores, torch.eye(len(tokens)).expand_as(scores), tokens=tokens)


def stream(*labels):
    return Stream(tuple(Token(label, label) for label in labels))


def test_each_pattern_is_found_in_a_head_that_has_it():
    looks = {
        "previous": [0, 0, 1, 2, 3, 4, 5, 6],
        "next": [1, 2, 3, 4, 5, 6, 7, 7],
        "self": range(8),
        "first": [0] * 8,
        "punctuation": [4] * 8,
        "duplicate": [0, 0, 0, 0, 0, 1, 2, 3],
        "induction": [0, 0, 0, 0, 0, 2, 3, 4],
    }
    maps = [np.eye(8)[list(keys)] for keys in looks.values()] + [np.full((8, 8), 1 / 8)]
    scores = vt.head_scores(with_weights(["so", "a", "b", "c", ",", "A", "b", "c"], *maps))
    assert scores.label.tolist() == [*looks, "breadth"]
    assert [scores[name][i] for i, name in enumerate(scores.label)] == pytest.approx([1] * 8, abs=1e-5)


def test_a_pattern_that_cannot_occur_has_no_score(translator, trace):
    scores = vt.head_scores(trace).set_index("kind")
    assert scores.induction.isna().all()
    assert scores.previous["cross"].isna().all()
    assert vt.head_scores(trace, translator.repeats).set_index("kind").induction["encoder"].notna().all()
    assert vt.head_scores(translator.trace("猫")).set_index("kind").breadth["encoder"].isna().all()


def test_linking_heads_ranks_by_one_cell(trace):
    ranked = vt.linking_heads(trace, "like", "猫", "cross")
    assert ranked.weight.tolist() == sorted((head.weights[2, 3] for head in trace.heads("cross")), reverse=True)
    for tokens, cause in [(("like", "狗"), "No token"), ((9, 0), "no position 9")]:
        with pytest.raises(vt.InputError, match=cause):
            vt.linking_heads(trace, *tokens, "cross")


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        (["un", "…believ", "…ably", "so", "…"], ["unbelievably", "so", "…"]),
        (["熊 1/3", "熊 2/3", "熊 3/3 猫 1/2", "猫 2/2", "1/2"], ["熊猫", "1/2"]),
        (["didn", "'", "t", "it", "'s", "'", "so", "'"], ["didn't", "it's", "'", "so", "'"]),
    ],
)
def test_pieces_merge_into_words(labels, words):
    assert [word(stream(*labels), group) for group in groups(stream(*labels), merge=True, hide=False)] == words


def test_merging_sums_over_keys_and_averages_over_queries():
    trace = with_weights(["un", "…do", "it"], [[0.2, 0.3, 0.5], [0.6, 0.3, 0.1], [0.1, 0.1, 0.8]])
    merged = vt.attention_map(trace, trace.heads()[0], merge_words=True)
    assert merged.key_tokens == ["undo", "it"]
    np.testing.assert_allclose(merged.values, [[0.7, 0.3], [0.2, 0.8]], atol=1e-6)


def test_hiding_special_tokens_states_their_share_and_scales_nothing_up(translator):
    trace = translator.trace("猫追狗")
    head = trace.head(0, 0, "encoder")
    typed = vt.attention_map(trace, head, hide_special=True)
    np.testing.assert_array_equal(typed.values, head.weights[:3, :3])
    assert typed.hidden_share == pytest.approx(head.weights[:3, 3].mean())


def test_the_derived_maps_follow_their_formulas(trace):
    head = trace.head(1, 3, "encoder")
    means = [np.mean([h.weights for h in layer], axis=0) for layer in trace.layers("encoder")]
    scaled = head.weights * np.linalg.norm(head.v, axis=1)
    expected = {
        "mean": means[1],
        "rollout": (means[1] + np.eye(5)) @ (means[0] + np.eye(5)) / 4,
        "norm": scaled / scaled.sum(axis=1, keepdims=True),
        "entropy": torch.special.entr(torch.tensor(head.weights)).numpy() / math.log(2),
    }
    for name, values in expected.items():
        np.testing.assert_allclose(vt.attention_map(trace, head, name).values, values, atol=1e-6)
    with pytest.raises(vt.InputError, match="no map “rollout”"):
        vt.attention_map(trace, trace.heads("cross")[0], "rollout")


@pytest.fixture(scope="module")
def traces(translator):
    off = vt.WhatIf(heads_off=[("encoder", 0, 0)])
    return [
        translator.trace("猫"),
        translator.trace("unbelievably so", what_if=off),
        translator.trace("猫追狗" * 40, "a"),
    ]


@given(data=st.data())
def test_any_view_of_any_map_can_be_sent(traces, data):
    trace, place = data.draw(st.sampled_from(traces)), st.integers(0, 130)
    choices = {
        "map": MAPS,
        "order": ORDERS,
        "kind": trace.kinds,
        "words": [0, 1],
        "typed": [0, 1],
        "stage": ["text", "masked"],
    }
    wish = data.draw(
        st.fixed_dictionaries({k: st.sampled_from(v) for k, v in choices.items()} | {"query": place, "key": place})
    )
    data = payload(trace, View.within(trace, wish), "zh")
    assert b"NaN" not in data[8 : 8 + int.from_bytes(data[:8], "little")]  # which a browser's JSON cannot read


@pytest.mark.parametrize(
    ("one", "other", "pairs"),
    [
        ("猫追狗", "狗追猫", {0: 2, 1: 1, 2: 0}),
        ("abc", "axc", {0: 0, 1: 1, 2: 2}),
        ("abcd", "xxaBd", {0: 2, 1: 3, 3: 4}),
    ],
)
def test_tokens_align(one, other, pairs):
    assert align(stream(*one), stream(*other)) == pairs


def test_a_comparison_subtracts_where_tokens_align_and_ranks_the_heads(translator, trace):
    other = translator.trace("我很喜欢猫。")
    comparison, head = vt.compare(trace, other), trace.head(1, 2, "encoder")
    kept = np.ix_([0, 2, 3, 4, 5], [0, 2, 3, 4, 5])
    np.testing.assert_array_equal(comparison.difference(head), other.head(1, 2, "encoder").weights[kept] - head.weights)
    assert np.isnan(vt.compare(other, trace).difference(other.heads()[0])[1]).all()
    assert comparison.rank().change.is_monotonic_decreasing
    assert not vt.compare(trace, replace(trace)).rank().change.any()

    best = comparison.rank("猫", "我", "欢", kind="encoder").iloc[0]
    a, b = (each.head(best.layer, best["head"], "encoder").weights for each in (trace, other))
    assert best.change == pytest.approx((b[4, 0] - b[4, 3]) - (a[3, 0] - a[3, 2]))
    with pytest.raises(vt.InputError, match="“很” has no counterpart"):
        vt.compare(other, trace).rank("很", 0, kind="encoder")


def test_runs_with_nothing_in_common_can_still_be_compared(trace):
    assert vt.compare(trace, vt.load("tiny-gpt").trace("so what")).rank().change.isna().all()
