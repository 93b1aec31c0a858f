"""The samples' tokens: one for each Han character, and mostly one for each English word."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from string import ascii_lowercase, digits

import regex
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, trainers

from .cleaning import STOPS, clean, is_finished
from .special import END, MORE_SPECIAL, SPECIAL, UNKNOWN
from .spelling import PIECE, learn_capitals, spell

BLANK = regex.compile(r"(?i)[\[［【<] ?(?:mask|extra_id_\d+|x\d+) ?[\]］】>]|[_＿]{2,}")
_WORDS = r"\p{Latin}+(?:'t\b)?|(?<=\p{Latin})'(?:s|m|re|ve|ll|d|clock)\b|[0-9]+|\S"


@dataclass(frozen=True)
class Reading:
    """A text as the model reads it."""

    ids: list[int]
    lost: list[str]  # the spans that became <unk>
    stop_added: bool = False


@dataclass(frozen=True)
class Vocabulary:
    tokenizer: Tokenizer
    capitals: Mapping[str, str]

    def __len__(self) -> int:
        return int(self.tokenizer.get_vocab_size())

    def token(self, token_id: int) -> str:
        return str(self.tokenizer.id_to_token(token_id))

    def read(self, text: str, language: str, *, finish: bool = False, blanks: Sequence[int] | None = None) -> Reading:
        """With `finish`, a sentence without a final mark gets a full stop, as those in training had.

        `blanks` are the ids that stand in turn for each [MASK] of the text.
        """
        pieces = [clean(piece, language) for piece in (BLANK.split(text) if blanks else [text])]
        ids, lost = [], []
        for number, piece in enumerate(pieces):
            encoding = self.tokenizer.encode(piece)
            ids += [blanks[number - 1], *encoding.ids] if blanks and number else encoding.ids
            tokens = zip(encoding.ids, encoding.offsets, strict=True)
            for unknown, run in groupby(tokens, lambda token: token[0] == UNKNOWN):
                if unknown:
                    spans = [span for _, span in run]
                    lost.append(piece[spans[0][0] : spans[-1][1]])
        if finish and len(ids) > 1 and not is_finished(pieces[-1]):
            return Reading(ids + self.tokenizer.encode(STOPS[language]).ids, lost, stop_added=True)
        return Reading(ids, lost)

    def ids(self, texts: Sequence[str], language: str) -> list[list[int]]:
        """Many texts at once."""
        cleaned = [clean(text, language) for text in texts]
        return [encoding.ids for encoding in self.tokenizer.encode_batch_fast(cleaned)]

    def write(self, ids: Sequence[int], language: str) -> str:
        return spell((self.token(i) for i in ids if i != END), language, self.capitals)


def learn_vocabulary(english: Sequence[str], chinese: Sequence[str], size: int, more_special: Sequence[str] = (), rarest: int = 3) -> Vocabulary:
    """Learn about `size` tokens from both languages. The same text always gives the same ids."""
    english = [clean(text, "en") for text in english]
    texts = [*english, *(clean(text, "zh") for text in chinese)]
    # Left to itself, the trainer numbers these in hash order, and so breaks ties differently each run.
    characters = [*STOPS.values(), *ascii_lowercase, *digits, *(PIECE + c for c in f"{ascii_lowercase}{digits}'")]
    everything = "".join(texts).lower()
    seen = {c: n for c, n in sorted(Counter(everything).items()) if regex.match(r"[^\p{Latin}\s]", c)}
    # A character seen once or twice cannot be learned. As <unk>, it is at least reported as unread.
    alphabet = [*ascii_lowercase, *digits, "'", *(c for c, count in seen.items() if count >= rarest)]
    trainer = trainers.WordPieceTrainer(
        vocab_size=size,
        special_tokens=[*SPECIAL, *more_special, *characters],
        initial_alphabet=alphabet,
        limit_alphabet=len(set(alphabet)),
        continuing_subword_prefix=PIECE,
        show_progress=False,
    )
    trained = _tokenizer({})
    # Numbers stay single digits, which a model can learn to copy.
    trained.train_from_iterator((regex.sub(r"\d", " ", text) for text in texts), trainer)
    return Vocabulary(_tokenizer(trained.get_vocab()), learn_capitals(english))


def symbol_vocabulary(symbols: str) -> Vocabulary:
    """Each character is a token, with or without spaces between."""
    return Vocabulary(_tokenizer({token: i for i, token in enumerate([*SPECIAL, *MORE_SPECIAL, *symbols])}, r"\S"), {})


def _tokenizer(tokens: dict[str, int], words: str = _WORDS) -> Tokenizer:
    tokenizer = Tokenizer(models.WordPiece(tokens, unk_token=SPECIAL[UNKNOWN], continuing_subword_prefix=PIECE))
    tokenizer.normalizer = normalizers.Sequence(
        [normalizers.NFD(), normalizers.StripAccents(), normalizers.Lowercase()]
    )
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(words), behavior="removed", invert=True)
    return tokenizer
