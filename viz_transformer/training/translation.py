"""What a translator studies in each epoch: the pairs, then back-translated text and single words as well."""

import random
from collections.abc import Iterable, Sequence

from ..errors import InputError
from ..text.cleaning import language_of, other
from ..text.objectives import Example, shifted
from ..text.special import END, START, UNKNOWN
from ..text.vocabulary import Vocabulary, learn_vocabulary
from .evaluation import bleu_both_ways, translate_all
from .glossary import glossary
from .learner import Learner
from .settings import Settings

type Pairs = Sequence[tuple[str, str]]

LONGEST = 48  # tokens; longer sentences are too rare to learn from, and slow
UNMARKED = 0.15  # share of sources that lose their last mark, as typed questions often do
WORD_REPEATS = 4


class Translation:
    smoothing = 0.1

    def __init__(self, pairs: Pairs, sentences: Sequence[str], dev: Pairs, settings: Settings) -> None:
        self._pairs, self._dev, self._settings = pairs, dev, settings
        chinese, english = zip(*pairs, strict=True)
        self.vocabulary = learn_vocabulary(english, chinese, settings.vocabulary_size)
        self._words = both_directions(self.vocabulary, glossary(pairs), random.Random(settings.seed))
        self._unpaired: dict[str, list[str]] = {"zh": [], "en": []}
        paired = {*chinese, *english}
        for sentence in random.Random(settings.seed).sample(sentences, len(sentences)):
            if sentence not in paired:
                self._unpaired[language_of(sentence)].append(sentence)

    def examples(self, epoch: int, rng: random.Random, learner: Learner) -> list[Example]:
        examples = both_directions(self.vocabulary, self._pairs, rng)
        # The last third polishes: single words come in, and only real text is a target.
        polishing = 3 * epoch >= 2 * self._settings.epochs
        if not examples:
            raise InputError("no_usable_pairs")
        if polishing:
            examples += self._words * WORD_REPEATS
        if (turn := epoch - self._settings.plain_epochs) >= 0:
            for language, pool in self._unpaired.items():  # each epoch takes the next slice
                count = min(self._settings.back_translated, len(pool))
                texts = [pool[(turn * count + i) % len(pool)] for i in range(count)]
                plentiful = len(pool) > len(self._unpaired[other(language)])
                examples += self._back_translated(learner, texts, language, forward=plentiful and not polishing)
        return examples

    def scores(self, learner: Learner) -> dict[str, float]:
        scores = bleu_both_ways(learner.averaged, self.vocabulary, self._dev) if self._dev else {}
        return {f"BLEU {direction}": score for direction, score in scores.items()}

    def _back_translated(
        self, learner: Learner, texts: Sequence[str], language: str, *, forward: bool
    ) -> list[Example]:
        """Examples that lead from the model's translation back to each real sentence.

        With `forward`, they also lead from the real sentence to the translation, which helps
        the direction whose own target language has little unpaired text.
        """
        with learner.half_precision():
            translations = translate_all(learner.averaged, self.vocabulary, texts, language)
        examples = []
        for text, translation in zip(texts, translations, strict=True):
            back = _example(self.vocabulary, translation, text, other(language))
            if back and len(back.source) <= 2 * (len(back.read) + 1):  # a far longer translation is a loop
                examples += [back, _example(self.vocabulary, text, translation, language) if forward else None]
        return [found for found in examples if found]


def both_directions(vocabulary: Vocabulary, pairs: Iterable[tuple[str, str]], rng: random.Random) -> list[Example]:
    def as_typed(text: str) -> str:
        return text.rstrip(".。?？!！") if rng.random() < UNMARKED else text

    examples = (
        _example(vocabulary, as_typed(source), target, language)
        for zh, en in pairs
        for source, target, language in ((zh, en, "zh"), (en, zh, "en"))
    )
    return [found for found in examples if found]


def _example(vocabulary: Vocabulary, source: str, target: str, language: str) -> Example | None:
    """`language` is the source's. None if the pair is unfit to learn from."""
    source_ids = vocabulary.read(source, language, finish=True).ids
    target_ids = vocabulary.read(target, other(language), finish=True).ids
    if UNKNOWN in target_ids or not all(0 < len(ids) <= LONGEST for ids in (source_ids, target_ids)):
        return None
    return shifted(source_ids, [START[other(language)], *target_ids, END])
