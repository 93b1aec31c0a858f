import numpy as np
import pytest
import torch

import viz_transformer as vt
from viz_transformer.capture.following import watch

from .families import FAMILIES, build

IDS = torch.tensor([[5, 17, 9, 33, 9, 41, 8], [7, 6, 50, 12, 20, 11, 3]])


def inputs_for(model):
    return {"input_ids": IDS} | ({"decoder_input_ids": IDS[:, 1:5]} if model.config.is_encoder_decoder else {})


@pytest.mark.parametrize("family", FAMILIES)
def test_the_trace_is_the_stock_models_and_its_steps_end_there(family):
    model, (_, steps, stages, adds_positions) = build(family), FAMILIES[family]
    with torch.no_grad():
        stock = model(**inputs_for(model), output_attentions=True)
        with watch():
            watched = model(**inputs_for(model))
    torch.testing.assert_close(watched.logits, stock.logits, atol=1e-5, rtol=0)

    trace = vt.capture(model, **inputs_for(model))
    if model.config.is_encoder_decoder:
        expected = {kind: stock[f"{kind}_attentions"] for kind in ("encoder", "decoder", "cross")}
    else:
        expected = {"encoder" if "bert" in family else "decoder": stock.attentions}
    assert trace.kinds == list(expected)
    assert len(trace.heads()) == 12 * len(expected)
    for head in trace.heads():
        np.testing.assert_allclose(head.weights, expected[head.kind][head.layer][0, head.head], atol=1e-5)
        np.testing.assert_allclose(head.steps.weights, head.weights, atol=1e-5)
        assert head.explained

    head = trace.head(1, 4, trace.kinds[0])
    assert " ".join(step.kind for step in head.adjustments) == steps
    assert " ".join(head.origin("q").stages) == stages
    assert " ".join(head.origin("k").stages) == stages.removesuffix(" scaled")
    assert (head.queries.positions is not None) == adds_positions
    assert (head.origin("q").cosines is not None) == ("rotated" in stages)
    for role in "qv" if family == "deepseek_v3" else "qkv":  # its k is joined from two projections
        origin = head.origin(role)
        made = origin.projection
        if "changed" not in origin.stages:
            np.testing.assert_allclose(made.x @ made.weight + made.bias, origin.stages["projected"], atol=1e-4)


def test_equal_tokens_have_equal_queries_before_rotation_and_not_after():
    head = vt.capture(build("llama"), torch.tensor([[7, 7, 7, 7]])).head(0, 0)
    for role in "qk":
        before, after = head.origin(role).stages.values()
        np.testing.assert_allclose(before, before[[0] * 4], atol=1e-6)
        assert np.abs(after[1] - after[0]).max() > 0.01
        np.testing.assert_allclose(np.linalg.norm(after, axis=1), np.linalg.norm(before, axis=1), rtol=1e-5)


def test_heads_that_share_keys_and_values_are_named():
    trace = vt.capture(build("llama"), IDS)
    assert [trace.sharing(head) for head in trace.layers()[1]] == [(0, [0, 1, 2])] * 3 + [(1, [3, 4, 5])] * 3


def test_scales_that_are_not_the_textbooks():
    assert vt.capture(build("t5"), IDS, decoder_input_ids=IDS).head(1, 0, "encoder").scale == 1
    assert vt.capture(build("gpt2"), IDS).head(1, 0).scale == pytest.approx(8**-0.5 / 2)
    assert [step.value for step in vt.capture(build("gemma2"), IDS).head(0, 0).adjustments] == pytest.approx(
        [1 / 16, 0.5]
    )


def test_a_window_of_three_holds_three_keys_and_a_sink_takes_weight():
    head = vt.capture(build("gpt_oss"), IDS).head(0, 0)
    assert head.visible.sum(axis=1).tolist() == [1, 2, 3, 3, 3, 3, 3]
    steps = head.steps
    np.testing.assert_allclose(head.weights.sum(axis=1) + steps.sink_powers / steps.totals, 1, atol=1e-6)
    assert head.weights.sum(axis=1).max() < 0.999


def test_left_padding_leaves_rows_with_no_visible_key():
    head = vt.capture(build("llama"), IDS[:1], attention_mask=torch.tensor([[0, 0, 1, 1, 1, 1, 1]])).head(1, 0)
    assert head.visible.sum(axis=1).tolist() == [0, 0, 1, 2, 3, 4, 5]
    assert head.steps.totals[:2].tolist() == [0, 0]
    assert head.explained
