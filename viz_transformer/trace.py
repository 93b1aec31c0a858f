"""One run of a model, frozen: the only thing that passes from models to pictures."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from numpy.typing import NDArray

from . import arithmetic
from .errors import InputError

Array = NDArray[Any]


@dataclass(frozen=True)
class Token:
    label: str  # for people to read
    raw: str  # as the tokenizer spells it
    id: int
    added: bool = False  # put in by the model's reader, not typed
    unknown: bool = False  # stands for text that the model has no token for


@dataclass(frozen=True)
class Prediction:
    """What follows one decoder position."""

    token: Token  # the next token of the translation
    probability: float  # that the model gave it
    likeliest: Token  # the model's own choice, which differs only in a forced translation


@dataclass(frozen=True, eq=False)
class Stream:
    """The tokens that enter the encoder or the decoder, and the vectors that they start as."""

    tokens: tuple[Token, ...]
    embeddings: Array = field(repr=False)  # (token, width), already times √width
    positions: Array = field(repr=False)  # (token, width), added to the embeddings
    predictions: tuple[Prediction, ...] = ()

    @property
    def labels(self) -> list[str]:
        return [token.label for token in self.tokens]

    @property
    def predicted_labels(self) -> list[str]:
        return [prediction.token.label for prediction in self.predictions]


@dataclass(frozen=True, eq=False)
class Projection:
    """How q, k or v was made: x · weight + bias."""

    x: Array  # (token, width)
    weight: Array  # (width, dim)
    bias: Array  # (dim,)


@dataclass(frozen=True, eq=False)
class Head:
    """One head of one layer. Its arrays are read-only, and rows are queries."""

    kind: str  # "encoder", "decoder" or "cross"
    layer: int
    head: int
    queries: Stream = field(repr=False)
    keys: Stream = field(repr=False)
    q: Array = field(repr=False)  # (query, dim)
    k: Array = field(repr=False)  # (key, dim)
    v: Array = field(repr=False)  # (key, dim)
    scale: float = field(repr=False)  # what the scores were multiplied by
    visible: Array = field(repr=False)  # (query, key); True = may attend
    weights: Array = field(repr=False)  # (query, key), as the model multiplied them with v
    output: Array = field(repr=False)  # (query, dim)
    projections: Mapping[str, Projection] = field(repr=False)  # by "q", "k" and "v"

    @property
    def query_tokens(self) -> list[str]:
        """The token read at each row."""
        return self.queries.labels

    @property
    def key_tokens(self) -> list[str]:
        return self.keys.labels

    @property
    def predicted_tokens(self) -> list[str]:
        """The token that each row goes on to predict. Empty in the encoder, which predicts nothing."""
        return self.queries.predicted_labels

    @property
    def steps(self) -> arithmetic.Steps:
        """Every stage from q and k to the weights. Derived when asked for, so a trace stays small."""
        return arithmetic.derive(self.q, self.k, self.scale, self.visible)

    @property
    def scores(self) -> Array:
        """q·kᵀ"""
        return self.steps.scores

    @cached_property
    def explained(self) -> bool:
        """Whether `steps` ends at the model's own weights. If not, only `weights` may be shown."""
        return self.steps.ends_at(self.weights)


@dataclass(frozen=True, eq=False)
class Trace:
    text: str
    output_text: str
    streams: Mapping[str, Stream] = field(repr=False)  # by "encoder" and "decoder"
    all_heads: tuple[Head, ...] = field(repr=False)
    forced: bool = False  # the decoder was given its text
    cut_short: bool = False  # the model never wrote its end token
    lost: tuple[str, ...] = ()  # spans of text that became unknown tokens
    trained_tokens: int | None = field(default=None, repr=False)  # the longest sentence in training

    @property
    def kinds(self) -> list[str]:
        return list(dict.fromkeys(head.kind for head in self.all_heads))

    @property
    def longer_than_trained(self) -> bool:
        typed = max(sum(not token.added for token in stream.tokens) for stream in self.streams.values())
        return self.trained_tokens is not None and typed > self.trained_tokens

    def heads(self, kind: str | None = None) -> list[Head]:
        """Every head, or those of one kind, by kind, layer and head."""
        if kind is not None and kind not in self.kinds:
            raise InputError("no_such_kind", kind=kind, kinds=", ".join(self.kinds))
        return [head for head in self.all_heads if kind in (None, head.kind)]

    def head(self, layer: int, head: int, kind: str | None = None) -> Head:
        """Layers and heads count from 0. `kind` may be left out if there is only one."""
        if kind is None and len(self.kinds) > 1:
            raise InputError("kind_needed", kinds=", ".join(self.kinds))
        heads = self.heads(kind)
        for candidate in heads:
            if (candidate.layer, candidate.head) == (layer, head):
                return candidate
        raise InputError("no_such_head", layer=layer, head=head, last_layer=heads[-1].layer, last_head=heads[-1].head)
