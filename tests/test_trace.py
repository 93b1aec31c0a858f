import dataclasses
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

import viz_transformer as vt
from viz_transformer.model.positions import sinusoids


def test_every_head_is_there_and_knows_its_place(trace):
    places = [(head.kind, head.layer, head.head) for head in trace.heads()]
    assert places == [(k, i, j) for k in ("encoder", "decoder", "cross") for i in range(3) for j in range(8)]
    assert trace.head(layer=1, head=3, kind="cross") is trace.heads()[places.index(("cross", 1, 3))]


def test_the_shown_steps_end_at_the_models_numbers(trace):
    for head in trace.heads():
        assert head.explained
        assert head.scale == pytest.approx(32**-0.5)
        np.testing.assert_allclose(head.scores, head.q @ head.k.T)
        weights = torch.tensor(np.where(head.visible, head.scores * head.scale, -np.inf)).softmax(-1)
        np.testing.assert_allclose(head.weights, weights, atol=1e-5)
        np.testing.assert_allclose(head.output, head.weights @ head.v, atol=1e-5)
        for name in "qkv":
            made = head.origin(name).projection
            np.testing.assert_allclose(made.x @ made.weight + made.bias, getattr(head, name), atol=1e-4)


def test_the_first_layer_reads_embeddings_plus_positions(trace):
    for side, stream in trace.streams.items():
        np.testing.assert_allclose(stream.positions, sinusoids(torch.arange(len(stream.tokens)), 256))
        np.testing.assert_allclose(
            trace.head(0, 0, side).origin("q").projection.x, stream.embeddings + stream.positions
        )


def test_only_the_decoder_is_masked(trace):
    for head in trace.heads():
        expected = np.tri(*head.visible.shape) if head.kind == "decoder" else np.ones(head.visible.shape)
        assert np.array_equal(head.visible, expected)


def test_a_decoder_row_names_what_it_reads_and_predicts(trace):
    head = trace.head(0, 0, "cross")
    assert head.key_tokens == ["我", "喜", "欢", "猫", "。"]
    assert head.query_tokens == ["<en>", "i", "like", "cats", "."]
    assert head.predicted_tokens == ["i", "like", "cats", ".", "</s>"]
    assert all(p.token == p.likeliest for p in head.queries.predictions)
    assert (trace.cut_short, trace.forced, trace.longer_than_trained) == (False, False, False)


def test_a_forced_translation_is_what_the_decoder_reads(translator, trace):
    forced = translator.trace("我喜欢猫。", target="I like trains.")
    assert forced.output_text == "I like trains."
    ours, theirs = forced.head(2, 0, "cross"), trace.head(2, 0, "cross")
    assert ours.query_tokens == ["<en>", "i", "like", "trains", "."]
    np.testing.assert_allclose(ours.weights[:3], theirs.weights[:3], atol=1e-5)
    surprise = ours.queries.predictions[2]
    assert (surprise.token.label, surprise.likeliest.label) == ("trains", "cats")
    assert surprise.probability < 0.05


def test_dropout_is_off(translator, trace):
    for first, second in zip(trace.heads(), translator.trace(trace.text).heads(), strict=True):
        assert np.array_equal(first.weights, second.weights)
        np.testing.assert_allclose(first.weights.sum(axis=1), 1, atol=1e-5)


def test_a_trace_is_frozen(trace):
    with pytest.raises(dataclasses.FrozenInstanceError):
        trace.output_text = ""
    with pytest.raises(ValueError, match="read-only"):
        trace.heads()[0].weights[0, 0] = 1


def test_a_trace_survives_pickling_without_its_module(trace):
    data = pickle.dumps(trace)
    assert b"viz_transformer.model" not in data
    head = pickle.loads(data).head(1, 3, "cross")
    assert np.array_equal(head.origin("k").projection.x, trace.head(1, 3, "cross").origin("k").projection.x)


def test_threads_that_share_a_model_get_their_own_runs(translator):
    texts = ["猫追狗", "Where is the station?", "我昨天买了一本书。", "Thank you."] * 5
    with ThreadPoolExecutor(4) as pool:
        traces = list(pool.map(translator.trace, texts))
    alone = {text: translator.trace(text) for text in set(texts)}
    for text, trace in zip(texts, traces, strict=True):
        assert len(trace.heads()) == 72
        assert np.array_equal(trace.heads()[-1].weights, alone[text].heads()[-1].weights)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [((0, 0), "several kinds"), ((3, 0, "cross"), "0 to 2"), ((0, -1, "cross"), "0 to 7"), ((0, 0, "x"), "encoder")],
)
def test_a_head_that_is_not_there_gets_a_message(trace, arguments, cause):
    with pytest.raises(vt.InputError, match=cause):
        trace.head(*arguments)


def test_a_sample_never_imports_transformers():
    code = "import sys, viz_transformer as vt; vt.load('translator').trace('hi'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "torch" in modules
    assert not {"transformers", "streamlit"} & set(modules)
