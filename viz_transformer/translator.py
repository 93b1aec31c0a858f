"""A trained encoder-decoder with its vocabulary: text in, a trace out."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType

import torch
from torch import Tensor

from .capture import Recording, frozen, heads_of, watch
from .errors import InputError
from .folder import Stored
from .model import greedy_decode
from .text.cleaning import language_of, other
from .text.spelling import PIECE
from .text.vocabulary import END, START, UNKNOWN, Reading
from .trace import Head, Prediction, Stream, Token, Trace

MAX_CHARACTERS = 20_000  # far more than any text within the token limit; longer is refused unread

# kind: where it runs, and whose tokens are its queries and its keys
_KINDS = {
    "encoder": ("encoder.{}.self_attention", "encoder", "encoder"),
    "decoder": ("decoder.{}.self_attention", "decoder", "decoder"),
    "cross": ("decoder.{}.cross_attention", "decoder", "encoder"),
}


class Translator:
    """Chinese ↔ English, the direction taken from the text. Threads may share one."""

    def __init__(self, stored: Stored) -> None:
        self.module = stored.module
        self.vocabulary = stored.vocabulary
        self.trained_tokens = stored.trained_tokens

    def translate(self, text: str) -> str:
        """The translation alone, with nothing watched."""
        source, language = self._read_source(text)
        return self.vocabulary.write(self._generate(source.ids, other(language)), other(language))

    def trace(self, text: str, target: str | None = None) -> Trace:
        """Translate `text`, or make the decoder read `target`, and record every head."""
        source, language = self._read_source(text)
        into = other(language)
        forced = target.strip() if target else ""
        if forced:
            given = self._read(forced, into, "target")
            written, lost = [*given.ids, END], source.lost + given.lost
        else:
            written, lost = self._generate(source.ids, into), source.lost
        read = [START[into], *written[:-1]]

        # Under the causal mask, one pass over the finished translation repeats every step of writing it.
        with torch.inference_mode(), watch(self.module, keep=("embedding", "positions")) as recording:
            logits = self.module(torch.tensor([source.ids]), torch.tensor([read]))[0]

        embeddings, positions = (list(map(frozen, recording.outputs[name])) for name in ("embedding", "positions"))
        source_tokens = self._tokens(source.ids, added=len(source.ids) - 1 if source.stop_added else None)
        predictions = self._predictions(logits, written)
        streams = {
            "encoder": Stream(source_tokens, embeddings[0][0], positions[0]),
            "decoder": Stream(self._tokens(read, added=0), embeddings[1][0], positions[1], predictions),
        }
        return Trace(
            text=text,
            output_text=forced or self.vocabulary.write(written, into),
            streams=MappingProxyType(streams),
            all_heads=_heads(recording, streams),
            forced=bool(forced),
            cut_short=written[-1] != END,
            lost=tuple(dict.fromkeys(lost)),
            trained_tokens=self.trained_tokens,
        )

    def _read_source(self, text: str) -> tuple[Reading, str]:
        if not isinstance(text, str):
            raise InputError("not_text", type=type(text).__name__)
        language = language_of(text[:MAX_CHARACTERS])
        return self._read(text, language, "source"), language

    def _read(self, text: str, language: str, side: str) -> Reading:
        limit = self.module.config.max_tokens
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"{side}_too_many_characters", count=len(text), limit=limit)
        reading = self.vocabulary.read(text, language, finish=side == "source")
        typed = len(reading.ids) - reading.stop_added
        if typed == 0:
            raise InputError(f"{side}_empty")
        if typed > limit:
            raise InputError(f"{side}_too_long", count=typed, limit=limit)
        # A text that fills the limit leaves no room for an added stop.
        return reading if len(reading.ids) <= limit else Reading(reading.ids[:limit], reading.lost)

    def _generate(self, source: list[int], language: str) -> list[int]:
        steps = self.module.config.steps_for(len(source))
        return greedy_decode(self.module, torch.tensor([source]), torch.tensor([START[language]]), END, steps)[0]

    def _tokens(self, ids: Sequence[int], added: int | None = None) -> tuple[Token, ...]:
        """`added` is the position of the token that nobody typed."""
        spelled = [self.vocabulary.token(token_id) for token_id in ids]
        return tuple(
            Token(raw.replace(PIECE, "…"), raw, token_id, added=position == added, unknown=token_id == UNKNOWN)
            for position, (token_id, raw) in enumerate(zip(ids, spelled, strict=True))
        )

    def _predictions(self, logits: Tensor, written: list[int]) -> tuple[Prediction, ...]:
        probabilities = logits.softmax(dim=-1)[range(len(written)), written].tolist()
        likeliest = self._tokens(logits.argmax(dim=-1).tolist())
        return tuple(map(Prediction, self._tokens(written), probabilities, likeliest))


def _heads(recording: Recording, streams: Mapping[str, Stream]) -> tuple[Head, ...]:
    by_path = dict(recording.attentions)
    return tuple(
        head
        for kind, (path, queries, keys) in _KINDS.items()
        for layer in range(len(by_path))
        if path.format(layer) in by_path
        for head in heads_of(by_path[path.format(layer)], kind, layer, streams[queries], streams[keys])
    )
