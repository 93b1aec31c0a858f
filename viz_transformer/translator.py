"""A trained encoder-decoder with its vocabulary: text in, a trace out."""

from collections.abc import Sequence

import torch

from .capture.following import watch
from .capture.layers import assemble
from .folder import Stored
from .limits import check_text, check_tokens
from .model import greedy_decode
from .predictions import predictions
from .text.cleaning import language_of, other
from .text.spelling import PIECE
from .text.vocabulary import END, START, UNKNOWN, Reading
from .tokens import Stream, Token
from .trace import Trace


class Translator:
    """Chinese ↔ English, the direction taken from the text. Threads may share one."""

    family = "translator"
    options: tuple[str, ...] = ("target",)

    def __init__(self, stored: Stored) -> None:
        self.module = stored.module
        self.vocabulary = stored.vocabulary
        self.trained_tokens = stored.trained_tokens
        self.max_tokens = stored.module.config.max_tokens

    def translate(self, text: str) -> str:
        """The translation alone, with nothing watched."""
        source, into = self._read_source(text)
        return self.vocabulary.write(self._generate(source.ids, into), into)

    def trace(self, text: str, target: str | None = None) -> Trace:
        """Translate `text`, or make the decoder read `target`, and record every head."""
        source, into = self._read_source(text)
        check_text(target or "", "target", self.max_tokens)
        forced = (target or "").strip()
        if forced:
            given = self._read(forced, into, "target")
            written, lost = [*given.ids, END], source.lost + given.lost
        else:
            written, lost = self._generate(source.ids, into), source.lost
        read = [START[into], *written[:-1]]

        # Under the causal mask, one pass over the finished translation repeats every step of writing it.
        inputs = torch.tensor([source.ids]), torch.tensor([read])
        with torch.inference_mode(), watch() as attentions:
            logits = self.module(*inputs)[0]

        predicted = predictions(logits, self.tokens(written), lambda _, token_id: self.tokens([token_id])[0])
        tokens = {
            "encoder": Stream(self.tokens(source.ids, added=len(source.ids) - 1 if source.stop_added else None)),
            "decoder": Stream(self.tokens(read, added=0), predictions=predicted, writes=True),
        }
        return Trace(
            text,
            *assemble(attentions, tokens),
            output_text=forced or self.vocabulary.write(written, into),
            output_kind="translation",
            forced=bool(forced),
            cut_short=written[-1] != END,
            lost=tuple(dict.fromkeys(lost)),
            trained_tokens=self.trained_tokens,
        )

    def _read_source(self, text: str) -> tuple[Reading, str]:
        """The text as read, and the language to translate it into."""
        check_text(text, "source", self.max_tokens)
        language = language_of(text)
        return self._read(text, language, "source"), other(language)

    def _read(self, text: str, language: str, side: str) -> Reading:
        reading, limit = self.vocabulary.read(text, language, finish=side == "source"), self.max_tokens
        check_tokens(len(reading.ids) - reading.stop_added, side, limit)
        # A text that fills the limit leaves no room for an added stop.
        return reading if len(reading.ids) <= limit else Reading(reading.ids[:limit], reading.lost)

    def _generate(self, source: list[int], language: str) -> list[int]:
        steps = self.module.config.steps_for(len(source))
        return greedy_decode(self.module, torch.tensor([source]), torch.tensor([START[language]]), END, steps)[0]

    def tokens(self, ids: Sequence[int], added: int | None = None) -> tuple[Token, ...]:
        """`added` is the position of the token that nobody typed."""
        spelled = [self.vocabulary.token(token_id) for token_id in ids]
        return tuple(
            Token(raw.replace(PIECE, "…"), raw, token_id, added=position == added, unknown=token_id == UNKNOWN)
            for position, (token_id, raw) in enumerate(zip(ids, spelled, strict=True))
        )
