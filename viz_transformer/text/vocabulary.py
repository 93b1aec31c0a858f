"""The samples' tokens: one for each Han character, and mostly one for each English word."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from string import ascii_lowercase, digits

import regex
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, trainers

from .cleaning import STOPS, clean, is_finished
from .spelling import PIECE, learn_capitals, spell

# These are plain entries, not the library's "added tokens", so typing </s> cannot produce one.
SPECIAL = ("<pad>", "<unk>", "</s>", "<en>", "<zh>")
PAD, UNKNOWN, END = range(3)
START = {"en": SPECIAL.index("<en>"), "zh": SPECIAL.index("<zh>")}  # tells the decoder what to write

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

    def read(self, text: str, language: str, *, finish: bool = False) -> Reading:
        """With `finish`, a sentence without a final mark gets a full stop, as those in training had."""
        text = clean(text, language)
        encoding = self.tokenizer.encode(text)
        ids = encoding.ids
        lost = []
        for unknown, run in groupby(zip(ids, encoding.offsets, strict=True), lambda token: token[0] == UNKNOWN):
            if unknown:
                spans = [span for _, span in run]
                lost.append(text[spans[0][0] : spans[-1][1]])
        if finish and len(ids) > 1 and not is_finished(text):
            return Reading(ids + self.tokenizer.encode(STOPS[language]).ids, lost, stop_added=True)
        return Reading(ids, lost)

    def write(self, ids: Sequence[int], language: str) -> str:
        return spell((self.token(i) for i in ids if i != END), language, self.capitals)


def learn_vocabulary(english: Sequence[str], chinese: Sequence[str], size: int) -> Vocabulary:
    """Learn about `size` tokens from both languages. The same text always gives the same ids."""
    english = [clean(text, "en") for text in english]
    texts = [*english, *(clean(text, "zh") for text in chinese)]
    # Left to itself, the trainer numbers these in hash order, and so breaks ties differently each run.
    characters = [*STOPS.values(), *ascii_lowercase, *digits, *(PIECE + c for c in f"{ascii_lowercase}{digits}'")]
    everything = "".join(texts).lower()
    seen = {c: n for c, n in sorted(Counter(everything).items()) if regex.match(r"[^\p{Latin}\s]", c)}
    # A character seen once or twice cannot be learned. As <unk>, it is at least reported as unread.
    alphabet = [*ascii_lowercase, *digits, "'", *(c for c, count in seen.items() if count >= 3)]
    trainer = trainers.WordPieceTrainer(
        vocab_size=size,
        special_tokens=[*SPECIAL, *characters],
        initial_alphabet=alphabet,
        limit_alphabet=len(set(alphabet)),
        continuing_subword_prefix=PIECE,
        show_progress=False,
    )
    trained = _tokenizer({})
    # Numbers stay single digits, which a model can learn to copy.
    trained.train_from_iterator((regex.sub(r"\d", " ", text) for text in texts), trainer)
    return Vocabulary(_tokenizer(trained.get_vocab()), learn_capitals(english))


def _tokenizer(tokens: dict[str, int]) -> Tokenizer:
    tokenizer = Tokenizer(models.WordPiece(tokens, unk_token=SPECIAL[UNKNOWN], continuing_subword_prefix=PIECE))
    tokenizer.normalizer = normalizers.Sequence(
        [normalizers.NFD(), normalizers.StripAccents(), normalizers.Lowercase()]
    )
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(_WORDS), behavior="removed", invert=True)
    return tokenizer
