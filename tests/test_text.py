import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import viz_transformer as vt
from viz_transformer.text.cleaning import clean, language_of
from viz_transformer.text.spelling import learn_capitals


@pytest.mark.parametrize(
    ("typed", "tidy"),
    [
        ("猫 追 狗", "猫追狗。"),
        ("貓追狗", "猫追狗。"),
        ("猫追狗.", "猫追狗。"),
        ("\ufeff猫追\u200b狗\n", "猫追狗。"),
        ("你好,你是谁?", "你好，你是谁？"),
        ("i like cats", "I like cats."),
        ("I LIKE CATS.", "I like cats."),
        ("  I  like\u00a0cats 。 ", "I like cats."),
        ("I don’t know", "I don't know."),
        ("ＡＢＣ，123", "ABC, 123."),
    ],
)
def test_text_as_people_type_it_reads_like_its_clean_form(translator, typed, tidy):
    ours, theirs = translator.trace(typed), translator.trace(tidy)
    assert ours.output_text == theirs.output_text
    assert ours.heads()[0].key_tokens == theirs.heads()[0].key_tokens
    assert np.array_equal(ours.heads()[-1].weights, theirs.heads()[-1].weights)


@pytest.mark.parametrize(
    ("text", "language"), [("我用GPU", "zh"), ("What does 猫 mean?", "en"), ("123", "en"), ("Tom来了", "zh")]
)
def test_the_direction_comes_from_the_text(text, language):
    assert language_of(text) == language


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("I don't know Tom's address in New York.", "en"),
        ('He said, "Come at 3:30 p.m. on Monday."', "en"),
        ("It costs $1,000. Is that a well-known fact?", "en"),
        ("他说：“我在3:30见Tom。”", "zh"),
    ],
)
def test_tokens_are_spelled_back_with_spaces_and_capitals(translator, text, language):
    vocabulary = translator.vocabulary
    assert vocabulary.write(vocabulary.read(text, language).ids, language) == text


def test_capitals_are_learned_from_inside_sentences():
    capitals = learn_capitals(["Dogs like Tom and new toys in New York or a new town."] * 3)
    assert capitals == {"tom": "Tom", "york": "York", "new york": "New York"}


def test_lost_spans_are_named(translator):
    assert translator.trace("我爱熊猫🐼🐼和안녕").lost == ("🐼🐼", "안녕")
    assert translator.trace("我用GPU学习“注意力”").lost == ()


def test_typed_special_tokens_stay_text_and_added_ones_are_marked(translator):
    trace = translator.trace("<en> good </s> night")
    source, target = (trace.streams[side].tokens for side in ("encoder", "decoder"))
    assert not {"<en>", "</s>"} & {token.raw for token in source}
    assert [token.raw for token in source if token.added] == ["."]
    assert [token.raw for token in target if token.added] == ["<zh>"]
    assert all(translator.vocabulary.token(token.id) == token.raw for token in source + target)


def test_word_pieces_are_marked_readably(translator):
    first, *rest = translator.trace("unbelievably").heads()[0].key_tokens[:-1]
    assert rest
    assert all(label.startswith("…") for label in rest)
    assert first + "".join(label[1:] for label in rest) == "unbelievably"


@pytest.mark.parametrize("text", ["", "  ", "\u200b\n", "\u0301"])
def test_empty_text_gets_a_prompt(translator, text):
    with pytest.raises(vt.InputError, match="Type a sentence"):
        translator.trace(text)


def test_one_token_gives_a_one_by_one_map(translator):
    assert translator.trace("a").head(0, 0, "encoder").weights.tolist() == [[1]]


def test_the_limit_is_read_whole_and_one_more_is_refused(translator):
    trace = translator.trace("猫" * 256)
    assert trace.head(0, 0, "encoder").key_tokens == ["猫"] * 256
    assert trace.longer_than_trained
    with pytest.raises(vt.InputError, match=r"257 tokens.*256"):
        translator.trace("猫" * 257)
    with pytest.raises(vt.InputError, match=r"1,000,000 characters.*256"):
        translator.trace("a " * 500_000)
    with pytest.raises(vt.InputError, match=r"Your translation has 257 tokens"):
        translator.trace("猫", target="cat " * 257)


ANY_TEXT = st.text(st.characters() | st.sampled_from("猫追狗 .,?'\"。cat"), max_size=12)


@given(ANY_TEXT)
def test_any_text_is_traced_or_refused_in_words(translator, text):
    try:
        head = translator.trace(text).heads("cross")[0]
    except vt.InputError as error:
        assert error.key == "source_empty"  # noqa: PT017
    else:
        assert head.weights.shape == (len(head.query_tokens), len(head.key_tokens))
        assert head.explained


@given(st.text("猫貓 追,.?“”aB1：", max_size=12), st.sampled_from(["zh", "en"]))
def test_spaces_around_never_matter(text, language):
    assert clean(f" \t{text}\n", language) == clean(text, language)
