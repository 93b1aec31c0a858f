"""One run of a model, frozen: the only thing that passes from models to pictures."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from .errors import InputError
from .head import Head
from .tokens import Guess, Stream, Token
from .what_if import WhatIf

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Trace:
    text: str
    streams: Mapping[str, Stream] = field(repr=False)  # by "encoder" and "decoder", as the model has them
    all_heads: tuple[Head, ...] = field(repr=False)
    output_text: str = ""
    output_kind: str = field(default="output", repr=False)  # or "translation", or "continuation"
    guesses: tuple[Guess, ...] = field(default=(), repr=False)
    forced: bool = False  # the decoder was given its text
    cut_short: bool = False  # the model never wrote its end token
    lost: tuple[str, ...] = ()  # spans of text that became unknown tokens
    trained_tokens: int | None = field(default=None, repr=False)  # the longest sentence in training
    what_if: WhatIf | None = None  # what was changed for this run

    @property
    def tokens(self) -> tuple[Token, ...]:
        """Of the text as the model read it: the encoder's, or else the decoder's."""
        return next(iter(self.streams.values())).tokens

    @property
    def kinds(self) -> list[str]:
        return list(dict.fromkeys(head.kind for head in self.all_heads))

    @property
    def longer_than_trained(self) -> bool:
        typed = (sum(not token.added for token in stream.tokens) for stream in self.streams.values())
        return self.trained_tokens is not None and max(typed) > self.trained_tokens

    @property
    def nbytes(self) -> int:
        """About how much memory it holds, apart from the model's own weights."""
        inputs = sum(head.q.nbytes for head in self.all_heads)  # a layer's input is about as wide as its Q
        return inputs + sum(a.nbytes for h in self.all_heads for a in (h.q, h.k, h.v, h.weights, h.output))

    def heads(self, kind: str | None = None) -> list[Head]:
        """Every head, or those of one kind, by kind, layer and head."""
        if kind is not None and kind not in self.kinds:
            raise InputError("no_such_kind", kind=kind, kinds=", ".join(self.kinds))
        return [head for head in self.all_heads if kind in (None, head.kind)]

    def layers(self, kind: str | None = None) -> list[list[Head]]:
        """The same heads, in a list for each layer."""
        layers: dict[tuple[str, int], list[Head]] = {}
        for head in self.heads(kind):
            layers.setdefault((head.kind, head.layer), []).append(head)
        return list(layers.values())

    def one_kind(self, kind: str | None) -> str:
        if kind is None and len(self.kinds) > 1:
            raise InputError("kind_needed", kinds=", ".join(self.kinds))
        return kind or self.kinds[0]

    def head(self, layer: int, head: int, kind: str | None = None) -> Head:
        """Layers and heads count from 0. `kind` may be left out if there is only one."""
        heads = self.heads(self.one_kind(kind))
        for candidate in heads:
            if (candidate.layer, candidate.head) == (layer, head):
                return candidate
        raise InputError("no_such_head", layer=layer, head=head, last_layer=heads[-1].layer, last_head=heads[-1].head)

    def sharing(self, head: Head) -> tuple[int, list[int]]:
        """The number of the key/value head that `head` reads, and all the heads of its layer that read it."""
        groups: list[list[Head]] = []
        for other in self.heads(head.kind):
            if other.layer == head.layer:
                if groups and _same_keys_and_values(groups[-1][0], other):
                    groups[-1].append(other)
                else:
                    groups.append([other])
        return next((number, [h.head for h in group]) for number, group in enumerate(groups) if head in group)

    def select(
        self,
        *,
        kinds: Collection[str] | None = None,
        layers: Collection[int] | None = None,
        heads: Collection[int] | None = None,
    ) -> list[Head]:
        """The heads that match all that is given."""
        chosen = list(self.all_heads)
        for name, given in {"kind": kinds, "layer": layers, "head": heads}.items():
            if given is not None:
                wanted: list[object] = [given] if isinstance(given, str | int) else list(given)
                known = list(dict.fromkeys(getattr(head, name) for head in chosen))
                if not wanted or set(wanted) - set(known):
                    raise InputError("nothing_selected", name=name, wanted=wanted, known=", ".join(map(str, known)))
                chosen = [head for head in chosen if getattr(head, name) in wanted]
        return chosen

    # Ways out. Each imports its own machinery, which a trace does not otherwise need.

    def to_frame(self, **selection: Any) -> "pd.DataFrame":
        """A row for each head, query and key. Takes the arguments of `select`."""
        from .tables import tidy

        return tidy(self.select(**selection))

    def save_html(self, path: str | os.PathLike[str], *, language: str = "en", **selection: Any) -> None:
        """One file that holds the viewer and works offline. Takes the arguments of `select`."""
        from .viewer.export import save_html

        save_html(self, self.select(**selection), path, language)

    def widget(self, language: str = "en") -> Any:
        """The live viewer, for Jupyter."""
        from .viewer.notebook import Widget

        return Widget(self, language)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        bundle, metadata = self.widget()._repr_mimebundle_(**options)
        return bundle | {"text/plain": repr(self)}, metadata


def _same_keys_and_values(one: Head, other: Head) -> bool:
    return np.array_equal(one.k, other.k) and np.array_equal(one.v, other.v)
