"""Text to tokens, and ids to tokens, with a Hugging Face tokenizer."""

import threading
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from ..errors import InputError
from ..limits import check_text, check_tokens
from ..running.parts import Reading
from ..tokens import Token
from .labels import Labeller


class Reader:
    def __init__(self, tokenizer: Any, limit: int) -> None:
        self.tokenizer = tokenizer
        self.mask_id: int | None = tokenizer.mask_token_id
        self._limit = limit
        self._labeller = Labeller(tokenizer)
        self._unknown = tokenizer.unk_token_id if tokenizer.unk_token_id != tokenizer.eos_token_id else None
        self._lock = threading.Lock()  # a call changes the tokenizer's settings while it runs

    def read(self, text: str, pair: str | None = None) -> Reading:
        return self._read(text, "source", pair)

    def read_target(self, text: str, source: Reading) -> Reading:
        return self._read(text, "target", None)

    def _read(self, text: str, side: str, pair: str | None) -> Reading:
        for part in (text, pair or ""):
            check_text(part, side, self._limit)
        if not text.strip():
            raise InputError(f"{side}_empty")
        # A lone surrogate cannot be encoded; as "?" it stays in sight.
        texts = [part.encode(errors="replace").decode() for part in (text, pair) if part and part.strip()]
        names = ("text", "text_pair") if side == "source" else ("text_target",)
        fast = self.tokenizer.is_fast
        with self._lock:
            encoded = self.tokenizer(
                **dict(zip(names, texts, strict=False)),
                return_special_tokens_mask=True,
                return_offsets_mapping=fast,
                verbose=False,
            )
        ids = encoded["input_ids"]
        added = [i for i, special in enumerate(encoded["special_tokens_mask"]) if special]
        check_tokens(len(ids) if len(ids) > len(added) else 0, side, self._limit)

        unknown = [i for i, token_id in enumerate(ids) if token_id == self._unknown]
        if fast:
            sentences = encoded.sequence_ids()
            spans = [texts[sentences[i] or 0][slice(*encoded["offset_mapping"][i])].strip() for i in unknown]
        else:  # with no offsets, try each character by itself
            letters = dict.fromkeys("".join(texts)) if unknown else {}
            spans = [c for c in letters if self._unknown in self.tokenizer.encode(c, add_special_tokens=False)]
        lost = [span for span in spans if span and span != self.tokenizer.unk_token]
        return Reading(ids, added, lost, encoded.get("token_type_ids"))

    def tokens(self, ids: Sequence[int], added: Collection[int] = (), typed: int | None = None) -> tuple[Token, ...]:
        """The tokens from position `typed` on are the model's own."""
        raws = self._labeller.spell(ids)
        return tuple(
            Token(label, raw, i, at in added, i == self._unknown, typed is not None and at >= typed)
            for at, (i, raw, label) in enumerate(zip(ids, raws, self._labeller.label(raws), strict=True))
        )

    def _token_after(self, ids: Sequence[int], position: int, token_id: int) -> Token:
        """How `token_id` would read at `position`. A character has at most four bytes."""
        return self.tokens([*ids[max(0, position - 4) : position], token_id])[-1]

    def candidates(self, ids: Sequence[int], position: int, choices: Sequence[int]) -> list[Token]:
        """Tokens that could stand at `position`. Two that differ only in a leading space show it."""
        tokens = [self._token_after(ids, position, token_id) for token_id in choices]
        labels = [token.label for token in tokens]
        return [
            replace(token, label=f"␣{token.label}") if labels.count(token.label) > 1 and token.raw[0] in "Ġ▁" else token
            for token in tokens
        ]

    def write(self, ids: Sequence[int], source: Reading) -> str:
        # Generation may stop in the middle of a character.
        return str(self.tokenizer.decode(ids, skip_special_tokens=True)).rstrip("\ufffd")

    def plain_words(self) -> list[str]:
        ids = range(min(len(self.tokenizer), 8000))
        with self._lock:
            spelled = [self.tokenizer.decode([i]).strip() for i in ids]
            words = sorted({word for word in spelled if word.isalnum()})
            encoded = self.tokenizer([f"a {word}" for word in words], add_special_tokens=False)["input_ids"]
            alone = len(self.tokenizer.encode("a", add_special_tokens=False))
        single = [word for word, ids in zip(words, encoded, strict=True) if len(ids) == alone + 1]
        long = [word for word in single if len(word) > 3 and word.isascii() and word.isalpha() and word.islower()]
        return long if len(long) >= 100 else single
