"""A model with its tokenizer: text in, a trace out."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import psutil
import torch
from torch import Tensor

from ..capture.altering import Alterer, Drafter
from ..capture.flows import Attention
from ..capture.following import watch
from ..capture.layers import assemble
from ..errors import InputError
from ..limits import check_options, check_text
from ..tokens import Guess, Stream
from ..trace import Trace
from ..what_if import WhatIf
from .anatomy import Anatomy
from .parts import Engine, Inputs, Reader, Reading
from .predictions import guesses, predictions


@dataclass(frozen=True)
class Script:
    """All that one run reads, once the model has written its part."""

    typed: Reading
    inputs: Inputs
    answer: list[int]  # what the decoder wrote, or was made to
    given: Reading | None = None  # the target, if there was one


class Model:
    """Threads may share one."""

    output_kind = "output"
    causal = True  # whether its decoder, if it has one, is masked
    reads_end = True  # whether a decoder alone was ever trained on what follows its end token
    trained_tokens: int | None = None

    def __init__(self, engine: Engine, reader: Reader, family: str, options: tuple[str, ...], max_tokens: int) -> None:
        self.engine, self.reader, self.module = engine, reader, engine.module
        self.family = family  # "translator", "encoder", "decoder" or "encoder-decoder"
        self.options = options  # what `trace` takes beside the text
        self.max_tokens = max_tokens

    @torch.inference_mode()
    def trace(
        self,
        text: str,
        target: str | None = None,
        *,
        pair: str | None = None,
        generate: int = 0,
        what_if: WhatIf | None = None,
    ) -> Trace:
        """Record every head while the model reads `text`.

        An encoder may read a second sentence, `pair`. A decoder first writes up to `generate` more
        tokens. An encoder-decoder writes its output, or reads `target` in its place.
        """
        self.check(what_if)
        what_if = what_if or None
        script = self.script(text, target, pair=pair, generate=generate, what_if=what_if)
        typed, inputs = script.typed, script.inputs
        silent = self.engine.output_weight is None or not (inputs.read or self.masks(typed))
        # Under the causal mask, one pass over the finished text repeats every step of writing it.
        with self._watch(what_if) as attentions:
            # With nothing to guess, the output layer would be a quarter of the time for nothing.
            logits = self.engine.run_silently(inputs) if silent else self.engine.logits(inputs)  # type: ignore[func-returns-value]
        streams, guessed = self._streams(script, None if logits is None else logits[0])
        trace = Trace(
            text,
            *assemble(attentions, streams, what_if=what_if),
            output_text=(target or "").strip() or self._spelled(script),
            output_kind="continuation" if self.family == "decoder" else self.output_kind,
            guesses=guessed,
            forced=script.given is not None,
            cut_short=len(streams) == 2 and not script.given and script.answer[-1] not in self.engine.end_ids,
            lost=tuple(dict.fromkeys(typed.lost + (script.given.lost if script.given else []))),
            trained_tokens=self.trained_tokens,
            what_if=what_if,
        )
        _check_blocked(trace, written=bool(script.answer) and not script.given)
        return trace

    def check(self, what_if: WhatIf | None) -> None:
        """Raises an `InputError` that says why, if a part of `what_if` cannot apply to this model."""
        if not isinstance(what_if, WhatIf | None):
            raise InputError("not_a_what_if", type=type(what_if).__name__)
        if what_if:
            self.anatomy.check(what_if, self.causal)

    @cached_property
    def anatomy(self) -> Anatomy:
        return Anatomy.of(self.trace("a 1 a", "a 1" if "target" in self.options else None))

    @cached_property
    def repeats(self) -> Trace:
        """A run on `repeated_text`, which is what brings out duplicate-token and induction heads."""
        text = self.repeated_text()
        return self.trace(text, text if "target" in self.options else None)

    def repeated_text(self, words: int = 25, seed: int = 0) -> str:
        """Random words, twice over. Only looking back at the first half can predict the second."""
        pool = self.reader.plain_words()
        chosen = random.Random(seed).sample(pool, min(words, len(pool), self.max_tokens // 2 - 2))
        return " ".join(chosen * 2)

    def masks(self, reading: Reading) -> list[int]:
        return [i for i, token_id in enumerate(reading.ids) if token_id == self.reader.mask_id]

    def script(
        self,
        text: str,
        target: str | None = None,
        *,
        pair: str | None = None,
        generate: int = 0,
        what_if: WhatIf | None = None,
    ) -> Script:
        check_options({"target": target, "pair": pair, "generate": generate}, self.options)
        if not isinstance(generate, int) or not 0 <= generate <= self.max_tokens:
            raise InputError("bad_generate", value=generate, limit=self.max_tokens)
        typed = self.reader.read(text, pair)
        check_text(target or "", "target", self.max_tokens)
        self._check_memory(len(typed.ids) + generate)
        if self.family == "encoder":
            return Script(typed, Inputs(typed, []), [])
        if self.family == "decoder":
            if len(typed.ids) + generate > self.max_tokens:
                raise InputError("no_room", count=len(typed.ids), generate=generate, limit=self.max_tokens)
            answer = self._write(Inputs(None, typed.ids), generate, what_if) if generate else []
            answer = [token for token in answer if self.reads_end or token not in self.engine.end_ids]
            return Script(typed, Inputs(None, typed.ids + answer), answer)
        start = [self.engine.start_id(typed)]
        given = self.reader.read_target(target, typed) if target and target.strip() else None
        count = generate or self.engine.steps_for(typed)
        answer = given.ids if given else self._write(Inputs(typed, start), count, what_if)
        return Script(typed, Inputs(typed, start + answer[:-1]), answer, given)

    def _write(self, inputs: Inputs, count: int, what_if: WhatIf | None) -> list[int]:
        """An altered model writes a draft with its cache. Whole passes then keep as much of it as they agree with."""
        if not what_if:
            return self.engine.generate(inputs, count)
        written: list[int] = []
        draft: list[int] = []
        # Without the causal mask, a draft would be seen by the rows before it.
        if drafts := self.causal and what_if.causal is not False:
            with watch(Drafter(what_if, list(self.anatomy.heads))):
                draft = self.engine.generate(inputs, count)
        while True:
            draft = draft[: count - len(written) - 1] if drafts else []
            with self._watch(what_if):
                logits = self.engine.logits(inputs._replace(read=inputs.read + written + draft))
            best = logits[0, -len(draft) - 1 :].argmax(-1).tolist()
            for at, token in enumerate(best):
                written.append(token)
                if token in self.engine.end_ids or len(written) == count:
                    return written
                if draft[at : at + 1] != [token]:
                    draft = best[at + 1 :]
                    break

    @contextmanager
    def _watch(self, what_if: WhatIf | None) -> Iterator[list[Attention]]:
        alterer = Alterer(what_if, list(self.anatomy.heads)) if what_if else None
        with watch(alterer) as attentions:
            yield attentions
        if alterer:
            alterer.check_all_were_reached()

    def _streams(self, script: Script, logits: Tensor | None) -> tuple[dict[str, Stream], tuple[Guess, ...]]:
        typed, read, reader = script.typed, script.inputs.read, self.reader
        if self.family == "decoder":
            stream = Stream(reader.tokens(read, typed.added, len(typed.ids)))
            if logits is None:
                return {"decoder": stream}, ()
            guessed = guesses(reader, logits[-1:], read, [len(read)])
            following = [*stream.tokens[1:], guessed[0].candidates[0][0]]
            return {"decoder": replace(stream, predictions=predictions(reader, logits, read, following))}, guessed
        streams = {"encoder": Stream(reader.tokens(typed.ids, typed.added))}
        if self.family == "encoder":
            masks = self.masks(typed)
            return streams, () if logits is None else guesses(reader, logits[masks], typed.ids, masks)
        ids = read[:1] + script.answer
        tokens = reader.tokens(ids, added=[0])
        predicted = () if logits is None else predictions(reader, logits, ids, tokens[1:], candidates=True)
        return streams | {"decoder": Stream(tokens[:-1], predictions=predicted, writes=True)}, ()

    def _spelled(self, script: Script) -> str:
        write, typed = self.reader.write, script.typed
        if not script.answer:
            return ""
        if self.family == "decoder":  # as the end of the whole text, so that it keeps the space before its first word
            return write(script.inputs.read, typed)[len(write(typed.ids, typed)) :]
        return write(script.answer, typed)

    def _check_memory(self, tokens: int) -> None:
        needed = 4 * self.engine.heads * tokens**2
        if needed > 100_000_000 and needed > 0.8 * (free := psutil.virtual_memory().available):
            raise InputError("trace_too_large", count=tokens, needed=needed / 1e9, free=free / 1e9)


def _check_blocked(trace: Trace, written: bool) -> None:
    """A text that the decoder writes may end before a blocked row, precisely because of the what-if."""
    for kind, _, _, *pair in trace.what_if.blocked if trace.what_if else ():
        head: Any = trace.heads(kind)[0]
        for position, stream in zip(pair, (head.queries, head.keys), strict=True):
            if position >= len(stream.tokens) and not (written and stream is trace.streams.get("decoder")):
                raise InputError("no_such_position", position=position, last=len(stream.tokens) - 1)
