"""What a lab model learns from, and what it is tested on. No test example is ever in a batch."""

import random
from collections.abc import Callable, Sequence
from string import digits
from typing import Protocol

from ..corpus import Corpus
from ..errors import InputError
from ..text.objectives import Example, Ids, next_token, shifted
from ..text.special import BEGIN, END, FIRST_PLAIN, MORE_SPECIAL
from ..text.vocabulary import Vocabulary, learn_vocabulary, symbol_vocabulary
from ..training.language import by_language
from ..training.translation import LONGEST, both_directions

BATCH = 64
TESTS = 200
LENGTHS = range(4, 9)
VOCABULARY = 3000
MOST_TEXTS = 50_000  # a run has time to read no more than that


ANSWERS: dict[str, Callable[[Ids], Ids]] = {"copy": list, "reverse": lambda ids: ids[::-1], "sort": sorted}


class Task(Protocol):
    name: str  # as a model folder has it
    vocabulary: Vocabulary
    tests: Sequence[Example]
    shown: Example  # whose attention is drawn
    longest: int  # input, in tokens

    def batch(self, rng: random.Random) -> list[Example]: ...


class Symbols:
    name = "symbols"
    longest = LENGTHS[-1] + 1

    def __init__(self, task: str) -> None:
        self.vocabulary, self._answer = symbol_vocabulary(digits), ANSWERS[task]
        rng = random.Random(0)
        self.shown = self._example([FIRST_PLAIN + digit for digit in (3, 1, 4, 5, 9, 2, 6, 8)])
        self.tests: Sequence[Example] = [self._random(rng) for _ in range(TESTS)]

    def batch(self, rng: random.Random) -> list[Example]:
        batch: list[Example] = []
        while len(batch) < BATCH:
            ids = self._digits(rng)
            if not is_held_out(ids):
                batch.append(self._example(ids))
        return batch

    def _random(self, rng: random.Random) -> Example:
        while not is_held_out(ids := self._digits(rng)):
            pass
        return self._example(ids)

    def _digits(self, rng: random.Random) -> Ids:
        return rng.choices(range(FIRST_PLAIN, FIRST_PLAIN + 10), k=rng.choice(LENGTHS))

    def _example(self, ids: Ids) -> Example:
        return shifted([*ids, END], [BEGIN, *self._answer(ids), END])


def is_held_out(ids: Ids) -> bool:
    """About one sequence in 13, the shown one among them, by the number that its digits spell."""
    return int("".join(str(token - FIRST_PLAIN) for token in ids)) % 13 == 31459268 % 13


def _some[Row](rows: Sequence[Row], rng: random.Random) -> list[Row]:
    distinct = list(dict.fromkeys(rows))
    return rng.sample(distinct, min(len(distinct), MOST_TEXTS))


class OwnText:
    """Pairs train a translator, and sentences a model of the next token."""

    def __init__(self, corpus: Corpus) -> None:
        rng = random.Random(0)
        self.name = "translate" if corpus.pairs else "next"
        pairs, sentences = _some(corpus.pairs, rng), _some(corpus.sentences, rng)
        texts = by_language(Corpus(pairs, sentences).texts)
        more = () if pairs else MORE_SPECIAL
        self.vocabulary = learn_vocabulary(texts["en"], texts["zh"], VOCABULARY, more, rarest=1)
        if pairs:  # both directions of a pair stay on one side of the split
            groups = [both_directions(self.vocabulary, [pair], rng) for pair in pairs]
        else:
            lines = (ids for language in texts for ids in self.vocabulary.ids(texts[language], language))
            groups = [[next_token(ids[at : at + LONGEST])] for ids in lines for at in range(0, len(ids), LONGEST)]
        groups = rng.sample(usable := [group for group in groups if group], len(usable))
        if len(groups) < 2:
            raise InputError("no_usable_pairs")
        held = max(1, min(TESTS // 4, len(groups) // 10))
        self.tests: Sequence[Example] = [example for group in groups[:held] for example in group]
        self.shown = min(self.tests, key=lambda example: abs(len(example.read) - 8) + abs(len(example.source) - 8))
        self._examples = sorted((e for group in groups[held:] for e in group), key=lambda example: len(example.read))
        self.longest = max(len(example.source or example.read) for example in self._examples)

    def batch(self, rng: random.Random) -> list[Example]:
        """From one stretch of the examples in order of length, so that little is padding."""
        count, reach = len(self._examples), max(BATCH, len(self._examples) // 8)
        middle = rng.randrange(count)
        places = [(middle + rng.randrange(-reach, reach)) % (2 * count) for _ in range(BATCH // 2)]
        return [self._examples[min(place, 2 * count - 1 - place)] for place in places]
