"""A Hugging Face model with its tokenizer: text in, a trace out."""

from collections.abc import Mapping, Sequence
from typing import Any

import psutil
import torch
from torch import Tensor

from ..capture.flows import Attention
from ..capture.following import watch
from ..capture.layers import assemble
from ..errors import InputError
from ..limits import MAX_TOKENS, check_options
from ..predictions import predictions
from ..tokens import Guess, Prediction, Stream, Token
from ..trace import Trace
from .reader import Reader, Reading

CANDIDATES = 5
WRITTEN_TOKENS = 64  # an encoder-decoder's output, unless `generate` says otherwise
_OPTIONS = {"encoder": ("pair",), "decoder": ("generate",), "encoder-decoder": ("target", "generate")}


class Pretrained:
    """Threads may share one."""

    def __init__(self, module: Any, tokenizer: Any, family: str) -> None:
        self.module = module
        self.family = family
        self._speaks = module.get_output_embeddings() is not None
        self.options: tuple[str, ...] = _OPTIONS[family] if self._speaks or family == "encoder" else ()
        self._config = module.config.get_text_config()
        positions = getattr(self._config, "max_position_embeddings", None) or MAX_TOKENS
        self.max_tokens = min(MAX_TOKENS, tokenizer.model_max_length, positions if positions > 0 else MAX_TOKENS)
        self._reader = Reader(tokenizer, self.max_tokens)

    @property
    def tokenizer(self) -> Any:
        return self._reader.tokenizer

    def trace(self, text: str, target: str | None = None, *, pair: str | None = None, generate: int = 0) -> Trace:
        """Record every head while the model reads `text`.

        An encoder may read a second sentence, `pair`. A decoder first writes up to `generate` more
        tokens. An encoder-decoder writes its output, or reads `target` in its place.
        """
        check_options({"target": target, "pair": pair, "generate": generate}, self.options)
        if not isinstance(generate, int) or not 0 <= generate <= self.max_tokens:
            raise InputError("bad_generate", value=generate, limit=self.max_tokens)
        source = self._reader.read(text, pair=pair)
        self._check_memory(len(source.ids) + generate)
        with torch.inference_mode():
            if self.family == "encoder":
                return self._encoder(text, source)
            if self.family == "decoder":
                return self._decoder(text, source, generate)
            return self._encoder_decoder(text, source, target or "", generate or min(WRITTEN_TOKENS, self.max_tokens))

    def try_out(self) -> None:
        """Fail on opening, not at the first sentence, if it cannot run or shows no attention."""
        self.trace("a", target="a" if "target" in self.options else None)

    def _encoder(self, text: str, source: Reading) -> Trace:
        masks = [
            i for i, token_id in enumerate(source.ids) if token_id == self.tokenizer.mask_token_id and self._speaks
        ]
        inputs = {"input_ids": source.ids} | ({"token_type_ids": source.type_ids} if any(source.type_ids or ()) else {})
        # With nothing to guess, the output layer would be a quarter of the time for nothing.
        attentions, output = self._run(self.module if masks else self.module.base_model, inputs)
        stream = Stream(self._reader.tokens(source.ids, source.added))
        guesses = tuple(self._guess(source.ids, at, output.logits[0, at]) for at in masks)
        return Trace(text, *assemble(attentions, {"encoder": stream}), guesses=guesses, lost=_once(source.lost))

    def _decoder(self, text: str, source: Reading, generate: int) -> Trace:
        typed = len(source.ids)
        if typed + generate > self.max_tokens:
            raise InputError("no_room", count=typed, generate=generate, limit=self.max_tokens)
        ids = self._generate(source.ids, generate) if generate else source.ids
        attentions, output = self._run(self.module, {"input_ids": ids}, use_cache=False)
        tokens = self._reader.tokens(ids, source.added, typed)
        stream, guesses = Stream(tokens), []
        if self._speaks:
            logits = output.logits[0]
            guesses.append(self._guess(ids, len(ids), logits[-1]))
            following = [*tokens[1:], guesses[0].candidates[0][0]]
            stream = Stream(tokens, predictions=self._predictions(logits, ids, following))
        # Written as the end of the whole text, so that it keeps the space before its first word.
        written = self._reader.write(ids)[len(self._reader.write(source.ids)) :] if generate else ""
        return Trace(
            text,
            *assemble(attentions, {"decoder": stream}),
            output_text=written,
            output_kind="continuation",
            guesses=tuple(guesses),
            lost=_once(source.lost),
        )

    def _encoder_decoder(self, text: str, source: Reading, target: str, generate: int) -> Trace:
        given = self._reader.read(target, "target") if target.strip() else None
        settings = self.module.generation_config
        start = settings.bos_token_id if settings.decoder_start_token_id is None else settings.decoder_start_token_id
        ids = [start, *given.ids] if given else self._generate(source.ids, generate)
        inputs = {"input_ids": source.ids, "decoder_input_ids": ids[:-1]}
        attentions, output = self._run(self.module, inputs, use_cache=False)
        tokens = self._reader.tokens(ids, added=[0])
        streams = {
            "encoder": Stream(self._reader.tokens(source.ids, source.added)),
            "decoder": Stream(
                tokens[:-1], predictions=self._predictions(output.logits[0], ids, tokens[1:]), writes=True
            ),
        }
        return Trace(
            text,
            *assemble(attentions, streams),
            output_text=target.strip() or self._reader.write(ids),
            forced=bool(given),
            cut_short=not given and len(ids) > generate and ids[-1] != self.tokenizer.eos_token_id,
            lost=_once(source.lost + (given.lost if given else [])),
        )

    def _run(self, module: Any, inputs: Mapping[str, Any], **options: Any) -> tuple[list[Attention], Any]:
        tensors = {name: torch.tensor([ids]) for name, ids in inputs.items()}
        with watch() as attentions:
            return attentions, module(**tensors, **options)

    def _generate(self, ids: list[int], count: int) -> list[int]:
        """Plain greedy decoding, so that each token is the one that its row predicts."""
        inputs = torch.tensor([ids])
        plain = {"do_sample": False, "num_beams": 1, "repetition_penalty": 1.0, "no_repeat_ngram_size": 0}
        unbounded = {"max_length": None, "min_length": 0, "forced_eos_token_id": None}
        written = self.module.generate(
            inputs,
            attention_mask=torch.ones_like(inputs),
            max_new_tokens=count,
            pad_token_id=self.tokenizer.pad_token_id or self.tokenizer.eos_token_id,
            **plain,
            **unbounded,
        )
        return written[0].tolist()

    def _predictions(self, logits: Tensor, ids: Sequence[int], following: Sequence[Token]) -> tuple[Prediction, ...]:
        return predictions(logits, following, lambda row, token_id: self._reader.token_after(ids, row + 1, token_id))

    def _guess(self, ids: Sequence[int], position: int, logits: Tensor) -> Guess:
        chances, best = logits.softmax(dim=-1).topk(CANDIDATES)
        tokens = self._reader.candidates(ids, position, best.tolist())
        return Guess(position, tuple(zip(tokens, chances.tolist(), strict=True)))

    def _check_memory(self, tokens: int) -> None:
        heads = getattr(self._config, "num_hidden_layers", 1) * self._config.num_attention_heads
        needed, free = 4 * heads * tokens**2, psutil.virtual_memory().available
        if needed > 0.8 * free:
            raise InputError("trace_too_large", count=tokens, needed=needed / 1e9, free=free / 1e9)


def _once(spans: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(spans))
