"""A change to make in one run of a model. The model itself is never changed."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from .errors import InputError
from .locales import say

KINDS = ("encoder", "decoder", "cross")
LARGEST_SCALE = 1000
NAMED = 4  # heads or pairs in a description


@dataclass(frozen=True, kw_only=True)
class WhatIf:
    heads_off: Sequence[tuple[str, int, int]] = ()  # (kind, layer, head): it attends to nothing, and outputs zeros
    positions: bool = True  # False takes away added codes, rotation and position bias alike
    scale: float | None = None  # multiplies q·k in place of the model's own factor; 1 is no scaling
    causal: bool | None = None  # True puts the causal mask on the encoder; False takes it off the decoder
    # (kind, layer, head, query, key), masked before softmax. A layer or head of None means every one.
    blocked: Sequence[tuple[str, int | None, int | None, int, int]] = ()

    def __post_init__(self) -> None:
        # In one order and as tuples, so that equal changes are equal keys of a cache.
        object.__setattr__(self, "heads_off", _places("heads_off", self.heads_off, 3))
        object.__setattr__(self, "blocked", _places("blocked", self.blocked, 5))
        for name, options in {"positions": (True, False), "causal": (True, False, None)}.items():
            if getattr(self, name) not in options:
                raise InputError("bad_switch", name=name, value=getattr(self, name))
        if self.scale is not None:
            if not (isinstance(self.scale, Real) and math.isfinite(self.scale) and 0 <= self.scale <= LARGEST_SCALE):
                raise InputError("bad_scale", value=self.scale, limit=LARGEST_SCALE)
            object.__setattr__(self, "scale", float(self.scale))

    def __bool__(self) -> bool:
        return self != WhatIf()

    def describe(self, language: str = "en") -> str:
        return say(language, "what_if.separator").join(self._phrases(language))

    def _phrases(self, language: str) -> Iterator[str]:
        def named(key: str, places: Sequence[Sequence[Any]], form: str) -> str:
            shown = [
                form.format(say(language, f"short_kinds.{kind}"), *("*" if n is None else n for n in numbers))
                for kind, *numbers in places[:NAMED]
            ]
            more = f" … ({len(places)})" if len(places) > NAMED else ""
            return say(language, f"what_if.{key}", places=", ".join(shown) + more)

        if self.heads_off:
            yield named("heads_are_off", self.heads_off, "{} ({}, {})")
        if not self.positions:
            yield say(language, "what_if.no_positions")
        if self.scale is not None:
            yield say(language, "what_if.no_scaling" if self.scale == 1 else "what_if.scaled", scale=self.scale)
        if self.causal is not None:
            yield say(language, "what_if.mask_added" if self.causal else "what_if.mask_removed")
        if self.blocked:
            yield named("are_blocked", self.blocked, "{} ({}, {}) {}→{}")


def _places(name: str, given: Any, length: int) -> tuple[Any, ...]:
    places = set()
    for place in given if isinstance(given, Iterable) else [given]:
        parts = tuple(place) if isinstance(place, list | tuple) else ()
        numbers = [0 if n is None and length == 5 and i < 2 else n for i, n in enumerate(parts[1:])]
        if len(parts) != length or parts[0] not in KINDS or not all(isinstance(n, Integral) and int(n) >= 0 for n in numbers):
            raise InputError(f"bad_{name}", value=place)
        places.add((parts[0], *(None if n is None else int(n) for n in parts[1:])))
    return tuple(sorted(places, key=lambda place: [-1 if part is None else part for part in place]))
