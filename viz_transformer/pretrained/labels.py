"""Readable labels for any tokenizer's ids, without its markers and with no broken characters."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import regex
from transformers.convert_slow_tokenizer import bytes_to_unicode

_BYTE_OF = {letter: byte for byte, letter in bytes_to_unicode().items()}
_ONE_BYTE = regex.compile(r"<0x([0-9A-F]{2})>")
_IN_A_WORD = regex.compile(r"(?V1)[[\p{L}\d]--[\p{Han}\p{Hiragana}\p{Katakana}]]")
_UNSEEN = regex.compile(r"[\p{Cc}\p{Cf}\p{Z}\p{Variation_Selector}]")
_SIGNS = {" ": "␣", "\n": "↵", "\t": "⇥"}


class Labeller:
    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        self._special = {tokenizer.convert_ids_to_tokens(i) for i in tokenizer.all_special_ids}
        self._special |= set(tokenizer.get_added_vocab())
        decoder = str(getattr(getattr(tokenizer, "backend_tokenizer", None), "decoder", ""))
        self._byte_level = "ByteLevel" in decoder
        self._spaced = tokenizer.convert_tokens_to_string(["a", "b"]) == "a b"  # a token starts a word unless marked

    def spell(self, ids: Sequence[int]) -> list[str]:
        """As the tokenizer does. A model may have more output rows than it has tokens."""
        return [raw or f"<{i}>" for i, raw in zip(ids, self._tokenizer.convert_ids_to_tokens(list(ids)), strict=True)]

    def label(self, raws: Sequence[str]) -> list[str]:
        """A token that goes on with a word starts with "…", and one that is part of a character says which: 熊 1/3."""
        pieces = [b" " if raw in self._special else self._bytes(raw) for raw in raws]
        text = b"".join(pieces).decode(errors="surrogateescape")
        sizes = [len(character.encode(errors="surrogateescape")) for character in text]
        character_at = [index for index, size in enumerate(sizes) for _ in range(size)]
        token_at = [index for index, piece in enumerate(pieces) for _ in piece]
        starts = [0, *accumulate(sizes)]

        labels, end = [], 0
        for index, (raw, piece) in enumerate(zip(raws, pieces, strict=True)):
            start, end = end, end + len(piece)
            if raw in self._special or not piece:
                labels.append(_visible(raw))
                continue
            first, last = character_at[start], character_at[end - 1]
            parts = []
            for at in range(first, last + 1):
                sharers = list(dict.fromkeys(token_at[starts[at] : starts[at + 1]]))
                share = f" {sharers.index(index) + 1}/{len(sharers)} " if len(sharers) > 1 else ""
                parts.append(_visible(text[at]) + share)
            if text[first : last + 1].strip(" "):  # a space before or after a word needs no sign
                parts = parts[text[first] == " " : len(parts) - (text[last] == " ")]
            goes_on = first > 0 and all(_IN_A_WORD.match(character) for character in text[first - 1 : first + 1])
            labels.append("…" * goes_on + "".join(parts).rstrip())
        return labels

    def _bytes(self, raw: str) -> bytes:
        if self._byte_level and all(letter in _BYTE_OF for letter in raw):
            return bytes(_BYTE_OF[letter] for letter in raw)
        if self._spaced:
            return (raw[2:] if raw.startswith("##") else f" {raw}").encode()
        if one := _ONE_BYTE.fullmatch(raw):
            return bytes.fromhex(one[1])
        return raw.replace("</w>", " ").replace("▁", " ").encode()


def _visible(text: str) -> str:
    text = _UNSEEN.sub(lambda found: _SIGNS.get(found[0], f"U+{ord(found[0]):04X}"), text)
    return regex.sub(r"\p{Cs}", lambda stray: f"0x{ord(stray[0]) - 0xDC00:02X}", text)  # a byte of no character
