"""More pairs from unpaired text, translated by the model in training."""

from collections.abc import Sequence

from ..text.cleaning import other
from ..text.vocabulary import Vocabulary
from .evaluation import translate_all
from .examples import Example, example
from .learner import Learner


def back_translate(
    learner: Learner, vocabulary: Vocabulary, texts: Sequence[str], language: str, *, forward: bool
) -> list[Example]:
    """Examples that lead from the model's translation back to each real sentence.

    With `forward`, they also lead from the real sentence to the translation, which helps
    the direction whose own target language has little unpaired text.
    """
    with learner.half_precision():
        translations = translate_all(learner.averaged, vocabulary, texts, language)
    examples = []
    for text, translation in zip(texts, translations, strict=True):
        back = example(vocabulary, translation, text, other(language))
        if back and len(back[0]) <= 2 * len(back[1]):  # a far longer translation is a loop
            examples += [back, example(vocabulary, text, translation, language) if forward else None]
    return [found for found in examples if found]
