"""Text to tokens, and ids to tokens, with one of our own vocabularies."""

from collections.abc import Collection, Sequence
from itertools import repeat

from ..errors import InputError
from ..limits import check_text, check_tokens
from ..running.parts import Reading
from ..text.cleaning import language_of, other
from ..text.special import BEGIN, CLS, END, FIRST_PLAIN, MASK, SENTINELS, SEP, UNKNOWN
from ..text.spelling import PIECE
from ..text.vocabulary import BLANK, Vocabulary
from ..tokens import Token

# What each task puts before and after the text.
_AROUND = {"masked": ([CLS], [SEP]), "next": ([BEGIN], []), "spans": ([], [END]), "symbols": ([], [END])}
_WHOLE_SENTENCES = ("translate", "masked", "spans")  # a prompt, by contrast, must stay unfinished


class Reader:
    def __init__(self, vocabulary: Vocabulary, task: str, limit: int) -> None:
        self._vocabulary, self._task, self._limit = vocabulary, task, limit
        self.mask_id: int | None = MASK if task == "masked" else None

    def read(self, text: str, pair: str | None = None) -> Reading:
        check_text(text, "source", self._limit)
        language = language_of(BLANK.sub(" ", text) if self._task in ("masked", "spans") else text)
        read = self._vocabulary.read(text, language, finish=self._task in _WHOLE_SENTENCES, blanks=self._blanks(text))
        before, after = _AROUND.get(self._task, ([], []))
        typed = len(read.ids) - read.stop_added
        check_tokens(typed and len(before) + typed + len(after), "source", self._limit)
        # A text that fills the limit leaves no room for an added stop.
        ids = [*before, *read.ids[: self._limit - len(before) - len(after)], *after]
        added = [*range(len(before)), *range(len(before) + typed, len(ids))]
        return Reading(ids, added, read.lost, language=other(language) if self._task == "translate" else language)

    def read_target(self, text: str, source: Reading) -> Reading:
        read = self._vocabulary.read(text, source.language, blanks=self._blanks(text))
        check_tokens(len(read.ids), "target", self._limit)
        return Reading([*read.ids, END], [], read.lost)

    def _blanks(self, text: str) -> Sequence[int] | None:
        count = len(BLANK.findall(text))
        if self._task == "spans" and count > len(SENTINELS):
            raise InputError("too_many_blanks", count=count, limit=len(SENTINELS))
        return {"masked": list(repeat(MASK, count)), "spans": SENTINELS}.get(self._task)

    def tokens(self, ids: Sequence[int], added: Collection[int] = (), typed: int | None = None) -> tuple[Token, ...]:
        spelled = enumerate(zip(ids, map(self._vocabulary.token, ids), strict=True))
        return tuple(
            Token(raw.replace(PIECE, "…"), raw, i, at in added, i == UNKNOWN, typed is not None and at >= typed)
            for at, (i, raw) in spelled
        )

    def candidates(self, ids: Sequence[int], position: int, choices: Sequence[int]) -> list[Token]:
        return list(self.tokens(choices))

    def write(self, ids: Sequence[int], source: Reading) -> str:
        return self._vocabulary.write(ids[1:] if self._task == "next" and ids[0] == BEGIN else ids, source.language)

    def plain_words(self) -> list[str]:
        tokens = [self._vocabulary.token(i) for i in range(FIRST_PLAIN, len(self._vocabulary))]
        words = [token for token in tokens if len(token) > 3 and token.isascii() and token.isalpha()]
        return words or [token for token in tokens if token.isalnum()]
