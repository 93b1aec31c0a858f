"""Real models, against the findings in the syllabus. They run if they are in the Hugging Face cache."""

import os
from functools import cache

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import viz_transformer as vt
from viz_transformer.viewer.payload import payload
from viz_transformer.viewer.view import View

BERT, CHINESE, GPT2 = "google-bert/bert-base-uncased", "google-bert/bert-base-chinese", "openai-community/gpt2"
T5, SMOL = "google-t5/t5-small", "HuggingFaceTB/SmolLM2-135M-Instruct"


@cache
def model(name):
    try:
        return vt.load(name, download=bool(os.environ.get("DOWNLOAD_MODELS")))
    except vt.InputError as error:
        if error.key not in ("not_downloaded", "no_network", "hub_refused"):
            raise
        pytest.skip(f"{error} Set DOWNLOAD_MODELS=1 to fetch it.")


def weight(head, query, key):
    return head.weights[head.query_tokens.index(query), head.key_tokens.index(key)]


@pytest.mark.parametrize("name", [BERT, GPT2, SMOL])
def test_weights_equal_the_stock_models_and_every_head_is_explained(name):
    text = "Yesterday the old sailor, who had never seen snow, walked to the river."
    trace = model(name).trace(text)
    with torch.no_grad():
        stock = model(name).module(**model(name).tokenizer(text, return_tensors="pt"), output_attentions=True)
    for head in trace.heads():
        np.testing.assert_allclose(head.weights, stock.attentions[head.layer][0, head.head], atol=1e-5)
        assert head.explained
    assert all(trace.heads()[-1].origin(role).projection for role in "qkv")


def test_bert_links_it_to_the_animal():
    head = model(BERT).trace("The animal didn't cross the street because it was too tired.").head(6, 10)
    assert (weight(head, "it", "animal"), weight(head, "it", "street")) == pytest.approx((0.284, 0.067), abs=1e-3)
    assert np.array_equal(head.queries.positions, model(BERT).module.bert.embeddings.position_embeddings.weight[:16])


def test_bert_reads_pairs_and_marks_only_what_it_added():
    trace = model(BERT).trace("good [SEP] unbelievably", pair="night")
    tokens = trace.streams["encoder"].tokens
    assert [token.label for token in tokens if token.added] == ["[CLS]", "[SEP]", "[SEP]"]
    assert [token.label for token in tokens[:6]] == ["[CLS]", "good", "[SEP]", "un", "…bel", "…ie"]
    inputs = model(BERT).tokenizer("good [SEP] unbelievably", "night", return_tensors="pt")
    assert np.array_equal(trace.head(11, 0).weights, vt.capture(model(BERT).module, **inputs).head(11, 0).weights)


def test_chinese_bert_fills_a_mask_and_names_what_it_cannot_read():
    (guess,) = model(CHINESE).trace("北京是中国的首[MASK]。").guesses
    assert (guess.position, guess.candidates[0][0].label) == (8, "都")
    assert guess.candidates[0][1] == pytest.approx(0.992, abs=1e-3)
    assert model(CHINESE).trace("我用GPU学习“注意力”").lost == ("GPU", "“", "”")


def test_gpt2_cannot_see_ahead_and_its_previous_token_head_lies_below_the_diagonal():
    river, bank = (model(GPT2).trace(f"We walked to the {word}") for word in ("river", "bank"))
    for one, other in zip(river.heads(), bank.heads(), strict=True):
        assert not np.triu(one.weights, 1).any()
        np.testing.assert_allclose(one.weights[:4], other.weights[:4], atol=1e-6)
    assert np.diag(river.head(4, 11).weights, -1).min() > 0.99


def test_byte_tokens_name_their_character_and_markers_are_gone():
    labels = model(GPT2).trace("我爱熊猫🐼").heads()[0].key_tokens
    assert labels[-3:] == ["🐼 1/3", "🐼 2/3", "🐼 3/3"]
    assert [label for label in labels if "熊" in label] == ["熊 1/3", "熊 2/3", "熊 3/3"]
    assert model(GPT2).trace("red  red\nxqzt").heads()[0].key_tokens[:6] == ["red", "␣", "red", "↵", "x", "…q"]


@given(st.text(st.characters(exclude_characters="\ufffdĠ"), min_size=1, max_size=8))
def test_no_label_is_ever_blank_or_broken(text):
    reader = model(GPT2).reader
    for token in reader.tokens(reader.read(f"a{text}").ids):
        assert token.label.strip()
        assert not {"\ufffd", "Ġ"} & set(token.label)


def test_generated_tokens_are_the_ones_that_their_rows_predict():
    trace = model(SMOL).trace("The capital of France is", generate=3)
    stream = trace.streams["decoder"]
    assert trace.output_text.startswith(" Paris")
    assert [token.generated for token in stream.tokens] == [False] * 5 + [True] * 3
    assert all(row.token.id == row.likeliest.id for row in stream.predictions[4:])


def test_t5_translates_with_a_scale_of_one_and_a_bias():
    trace = model(T5).trace("translate English to French: The black cat eats the red apple.")
    assert trace.output_text == "Le chat noir mange la pomme rouge."
    head = trace.head(3, 0, "cross")
    assert head.weights[head.predicted_tokens.index("chat"), head.key_tokens.index("cat")] == pytest.approx(
        0.967, abs=1e-3
    )
    last = trace.head(5, 0, "encoder")
    assert (last.scale, head.bias, last.queries.positions) == (1, None, None)
    np.testing.assert_allclose(torch.tensor(last.scores + last.bias).softmax(-1), last.weights, atol=1e-5)
    assert all(head.explained for head in trace.heads())
    forced = model(T5).trace("我用GPU学习", target="Bonjour.")
    assert (forced.lost, forced.heads("cross")[0].predicted_tokens) == (("我用", "学习"), ["Bonjour", ".", "</s>"])


def test_the_limit_is_the_models_own():
    with pytest.raises(vt.InputError, match=r"513 tokens.*512"):
        model(BERT).trace("cat " * 511)
    with pytest.raises(vt.InputError, match=r"1,025 tokens.*1024"):
        model(SMOL).trace(" cat" * 1025)


@pytest.mark.parametrize("tokens", [256, 512])
def test_a_view_is_under_three_megabytes(tokens):
    trace = model(BERT).trace(" ".join(str(i % 97) for i in range(tokens - 2)))
    assert len(payload(trace, View("encoder", 5, 5, origin=1), "zh")) < 3_000_000
