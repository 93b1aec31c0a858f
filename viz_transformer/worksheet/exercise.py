"""One student's numbers, and every step that follows from them."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import regex

from ..arithmetic import Adjustment, Array, derive
from ..errors import InputError

WIDTH, D_K, D_V = 3, 4, 2  # √d_k is 2, so scaled scores are halves, and a short table has every e^s
LARGEST_SCORE = 8
TOKENS, MOST_STUDENTS = range(2, 7), 300
SENTENCES = {
    "en": ("I love deep learning", "cats chase small dogs", "we read good books"),
    "zh": ("猫追小狗", "我爱学习", "他喝热茶"),
}

_TOKEN = regex.compile(r"\p{Han}|[[\p{L}\p{M}\d'’]--\p{Han}]+|[^\s\p{P}]", regex.V1)


@dataclass(frozen=True)
class WorkedHead:
    given: dict[str, Array]  # W_Q, W_K, W_V
    answers: dict[str, Array]  # in the order of the steps


@dataclass(frozen=True)
class Exercise:
    number: int  # from 1
    tokens: Sequence[str]
    masked: bool
    x: Array
    heads: Sequence[WorkedHead]
    w_o: Array  # used if there are two heads

    @property
    def joined(self) -> Array:
        return np.hstack([head.answers["output"] for head in self.heads])


def sentence_for(seed: int, language: str) -> str:
    return SENTENCES[language][(seed - 1) % len(SENTENCES[language])]


def exercises(
    text: str, *, seed: int = 0, students: int = 1, heads: int = 1, masked: bool = False
) -> Iterator[Exercise]:
    """The same arguments always give the same exercises, and no two of them are alike."""
    tokens = _TOKEN.findall(text[:1000])
    if len(tokens) not in TOKENS or len(text) > 1000 or max(map(len, tokens)) > 20:
        raise InputError("worksheet_length", count=len(tokens), least=TOKENS[0], most=TOKENS[-1])
    for name, value, most in (("students", students, MOST_STUDENTS), ("heads", heads, 2)):
        if not 1 <= value <= most:
            raise InputError("bad_setting", flag=name, value=value, least=1, most=most)
    rng, seen = random.Random(f"{seed}/{tokens}"), set[bytes]()
    visible = np.tri(len(tokens), dtype=bool) | (not masked)
    # Equal words have equal embeddings, and different words different ones.
    words = list(dict.fromkeys(token.casefold() for token in tokens))
    rows = [row for row in np.ndindex((3,) * WIDTH) if 0 < sum(row) <= 3]
    while len(seen) < students:
        embeddings = dict(zip(words, rng.sample(rows, len(words)), strict=True))
        x = np.array([embeddings[token.casefold()] for token in tokens])
        worked = [_head(x, visible, rng) for _ in range(heads)]
        if (mark := x.tobytes() + worked[0].answers["scores"].tobytes() + worked[0].answers["v"].tobytes()) not in seen:
            seen.add(mark)
            yield Exercise(len(seen), tokens, masked, x, worked, _matrix(2 * D_V, WIDTH, rng))


def _head(x: Array, visible: Array, rng: random.Random) -> WorkedHead:
    """Drawn again until the scores are small, and, if the words allow it, not all alike."""
    while True:
        given = {name: _matrix(WIDTH, size, rng) for name, size in {"q": D_K, "k": D_K, "v": D_V}.items()}
        q, k, v = (x @ weight for weight in given.values())
        steps = derive(q, k, [Adjustment("scale", D_K**-0.5)], visible, None)
        scores, varied = steps.stages["scores"], len(np.unique(x, axis=0)) > 1
        if scores.max() <= LARGEST_SCORE and (not varied or (np.ptp(scores[-1]) and np.ptp(v, axis=0).any())):
            powers = steps.powers * np.exp(steps.peaks)[:, None]  # by hand, there is no overflow to guard against
            answers = {
                "q": q,
                "k": k,
                "v": v,
                **steps.stages,
                "powers": powers,
                "totals": powers.sum(axis=1, keepdims=True),
            }
            return WorkedHead(given, answers | {"weights": steps.weights, "output": steps.weights @ v})


def _matrix(rows: int, columns: int, rng: random.Random) -> Array:
    """Of 0 and 1, with no empty column."""
    while (
        not (matrix := np.array(rng.choices((0, 1), (3, 2), k=rows * columns)).reshape(rows, columns)).any(axis=0).all()
    ):
        pass
    return matrix
