"""One attention head of a trace."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import numpy as np

from . import arithmetic
from .arithmetic import Adjustment, Array
from .tokens import Stream
from .what_if import WhatIf


@dataclass(frozen=True, eq=False)
class Projection:
    """x · weight + bias"""

    x: Array  # (token, width)
    weight: Array  # (width, dim)
    bias: Array  # (dim,)


@dataclass(frozen=True, eq=False)
class Origin:
    """How one head's q, k or v was made."""

    stages: Mapping[str, Array]  # (token, dim): "projected", then any of "normed", "rotated", "scaled", "changed"
    projection: Projection | None  # None if it is put together from several
    cosines: Array | None  # (token, ·): the table that its rotation multiplied by


class Source(Protocol):
    """Keeps what it takes to work out the origins of a layer's heads, which is far less than they hold."""

    @property
    def stages(self) -> tuple[str, ...]: ...

    def origin(self, slot: int, final: Array) -> Origin | None:
        """None unless working it out again arrives at `final`."""


@dataclass(frozen=True, eq=False)
class Head:
    """One head of one layer. Its arrays are read-only, and rows are queries."""

    kind: str  # "encoder", "decoder" or "cross"
    layer: int
    head: int
    queries: Stream = field(repr=False)
    keys: Stream = field(repr=False)
    q: Array = field(repr=False)  # (query, dim), as it was multiplied
    k: Array = field(repr=False)  # (key, dim)
    v: Array = field(repr=False)  # (key, dim)
    adjustments: tuple[Adjustment, ...] = field(repr=False)  # in the model's order
    visible: Array = field(repr=False)  # (query, key); True = may attend
    sink: float | None = field(repr=False)
    weights: Array = field(repr=False)  # (query, key), as the model multiplied them with v
    output: Array = field(repr=False)  # (query, dim)
    sources: Mapping[str, Source] = field(repr=False)  # by "q", "k" and "v"
    slot: int = field(repr=False)  # this head's place in its sources
    what_if: WhatIf | None = field(default=None, repr=False)  # that altered its run

    @property
    def query_tokens(self) -> list[str]:
        """The token read at each row."""
        return self.queries.labels

    @property
    def key_tokens(self) -> list[str]:
        return self.keys.labels

    @property
    def predicted_tokens(self) -> list[str]:
        """The token that follows each row. Empty in an encoder, which predicts nothing."""
        return [prediction.token.label for prediction in self.queries.predictions]

    @property
    def scores(self) -> Array:
        """q·kᵀ"""
        return self.q @ self.k.T

    @property
    def scale(self) -> float:
        """What the scores were multiplied by."""
        return math.prod(step.value for step in self.adjustments if step.kind == "scale")

    @property
    def bias(self) -> Array | None:
        """(query, key): what was added to the scores, as in T5 and ALiBi."""
        return next((step.value for step in self.adjustments if step.kind == "bias"), None)

    @property
    def steps(self) -> arithmetic.Steps:
        """Every stage from q and k to the weights. Derived when asked for, so a trace stays small."""
        return arithmetic.derive(self.q, self.k, self.adjustments, self.visible, self.sink)

    @property
    def place(self) -> tuple[str, int, int]:
        return self.kind, self.layer, self.head

    @property
    def is_off(self) -> bool:
        return self.what_if is not None and self.place in self.what_if.heads_off

    @cached_property
    def explained(self) -> bool:
        """Whether `steps` ends at the model's own weights and output. If not, only those may be shown."""
        reach = float(np.nan_to_num(np.abs(self.v).max()))
        mixed = np.allclose(self.weights @ self.v, self.output, atol=1e-5 + 1e-4 * reach, equal_nan=True)
        return mixed and self.steps.ends_at(self.weights)

    def origin(self, role: str) -> Origin | None:
        """Where "q", "k" or "v" came from, if that can be shown."""
        return self.sources[role].origin(self.slot, getattr(self, role)) if role in self.sources else None
