"""What a language model studies in each epoch: plain sentences, made into exercises by its objective."""

import random
from collections.abc import Iterator, Sequence

from ..text.cleaning import language_of
from ..text.objectives import Example, Ids, corrupted_spans, masked_tokens, next_token, without_spans
from ..text.special import MORE_SPECIAL
from ..text.vocabulary import Vocabulary, learn_vocabulary
from .batches import batches
from .learner import Learner
from .recipes import Recipe

CONTEXT = 128  # tokens, with the added ones
JOINED = 0.2  # share of the sentences that are joined into passages, so that later positions are trained too
UNCORRUPTED = 0.01  # share of T5's examples with nothing hidden, to which the answer is the end token


class Language:
    smoothing = 0.0

    def __init__(
        self, sentences: Sequence[str], dev: Sequence[str], recipe: Recipe, vocabulary: Vocabulary | None = None
    ) -> None:
        self._recipe = recipe
        texts = by_language(sentences)
        self.vocabulary = vocabulary or learn_vocabulary(
            texts["en"], texts["zh"], recipe.settings.vocabulary_size, MORE_SPECIAL
        )
        self._sentences = [self._pieces(texts["zh"], "zh") * recipe.repeat_chinese, self._pieces(texts["en"], "en")]
        self._dev = [ids for language, texts in by_language(dev).items() for ids in self._pieces(texts, language)]

    def examples(self, epoch: int, rng: random.Random, learner: Learner | None = None) -> list[Example]:
        return [self._example(ids, rng) for sentences in self._sentences for ids in _passages(sentences, rng)]

    def scores(self, learner: Learner) -> dict[str, float]:
        rng = random.Random(0)
        groups = batches([self._example(ids, rng) for ids in self._dev], 4000, rng)
        return {"loss": learner.held_out_loss(groups)} if groups else {}

    def _pieces(self, texts: Sequence[str], language: str) -> list[Ids]:
        """A paragraph that is too long for the model is cut into several examples."""
        room = CONTEXT - 2
        return [ids[i : i + room] for ids in self.vocabulary.ids(texts, language) for i in range(0, len(ids), room)]

    def _example(self, ids: Ids, rng: random.Random) -> Example:
        if self._recipe.task == "next":
            return next_token(ids)
        hide = self._recipe.hide
        share = rng.uniform(*hide) if len(hide) == 2 else hide[0]
        if self._recipe.task == "masked":
            return masked_tokens(ids, len(self.vocabulary), rng, share)
        if rng.random() < UNCORRUPTED:
            return without_spans(ids, [False] * len(ids))
        return corrupted_spans(ids, rng, share)


def by_language(sentences: Sequence[str]) -> dict[str, list[str]]:
    texts: dict[str, list[str]] = {"zh": [], "en": []}
    for sentence in dict.fromkeys(sentences):
        texts[language_of(sentence)].append(sentence)
    return texts


def _passages(sentences: Sequence[Ids], rng: random.Random) -> Iterator[Ids]:
    shuffled = rng.sample(sentences, len(sentences))
    joined = int(JOINED * len(shuffled))
    yield from shuffled[joined:]
    passage: Ids = []
    wanted = 0
    for ids in shuffled[:joined]:
        if len(passage) >= wanted:
            if passage:
                yield passage[: CONTEXT - 2]
            passage, wanted = [], min(rng.randint(16, 3 * CONTEXT // 2), CONTEXT - 2)
        passage += ids
    if passage:
        yield passage[: CONTEXT - 2]
