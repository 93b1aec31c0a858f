import pytest

from benchmarks.classroom import SENTENCES, is_right, variants
from recipes.classroom_pairs import is_near_copy, write_pairs


@pytest.mark.parametrize(("text", "pattern"), SENTENCES)
def test_the_classroom_sentences_are_translated(translator, text, pattern):
    assert is_right(translator.trace(text).output_text, pattern)


def test_translations_have_capitals_and_chinese_punctuation(translator):
    assert translator.translate("汤姆住在纽约吗") == "Does Tom live in New York?"
    assert translator.translate("who are you").endswith("？")


@pytest.mark.parametrize(("word", "meaning"), [("猫", "cat"), ("water", "水"), ("hello", "你好"), ("苹果", "apple")])
def test_a_single_word_is_translated_without_a_loop(translator, word, meaning):
    translation = translator.translate(word).lower()
    assert translation.startswith(meaning)
    assert len(translation) <= len(meaning) + 2


def test_most_swapped_words_work_too(translator):
    some = [case for cases in variants().values() for case in cases[::9]]
    assert sum(is_right(translator.translate(text), pattern) for text, pattern in some) >= 0.9 * len(some)


def test_the_written_pairs_hold_no_classroom_sentence_or_variant():
    written = {side.lower().rstrip(".。") for pair in write_pairs() for side in pair}
    asked = {text.lower().rstrip(".。") for cases in [SENTENCES, *variants().values()] for text, _ in cases}
    assert len(written) > 5000
    assert not written & asked
    assert is_near_copy("猫追兔子。", "The cat chases the rabbit.")
