"""The models and traces in memory, each bounded in bytes, and shared by all visitors."""

import threading
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar, cast

import psutil
from cachetools import LRUCache, cached
from cachetools.keys import hashkey

from .. import InputError, Trace, WhatIf, load, sweep
from ..running.model import Model
from ..running.sweep import Sweep

SMALL = 100_000_000  # bytes of weights
_MEMORY = psutil.virtual_memory().total

Function = TypeVar("Function", bound=Callable[..., Any])


def _bounded(limit: int, size: Callable[[Any], int]) -> Callable[[Function], Function]:
    """One entry larger than the limit is kept, alone. Visitors who ask for the same entry wait for one run."""
    entries: LRUCache[Hashable, Any] = LRUCache(limit, lambda entry: min(size(entry), limit))
    return cast(Callable[[Function], Function], cached(entries, condition=threading.Condition()))


def _weight_bytes(model: Model) -> int:
    return sum(weight.nbytes for weight in model.module.parameters())


@_bounded(_MEMORY // 4, _weight_bytes)
def model_named(name: str) -> Model:
    # Even looking at a network share signs in to it on Windows, and the name may come from a link.
    if name.replace("\\", "/").startswith(("//", "/??/")):
        raise InputError("network_path")
    return load(name, download=False)


@_bounded(min(_MEMORY // 8, 1_500_000_000), lambda trace: trace.nbytes + 100_000)
def trace_of(name: str, text: str, **options: Any) -> Trace:
    return _ready(name).trace(text, **options)


@cached(LRUCache(256), key=lambda name, text, progress, **options: hashkey(name, text, **options), lock=threading.Lock())
def _sweep_of(name: str, text: str, progress: Callable[[int, int], object], **options: Any) -> Sweep:
    return sweep(_ready(name), text, progress=progress, **options)


def _ready(name: str) -> Model:
    import torch

    model = model_named(name)
    # With the browser busy on another core, a small model is several times slower on two threads than on one.
    torch.set_num_threads(1 if _weight_bytes(model) < SMALL else psutil.cpu_count(logical=False) or 1)
    return model


@dataclass(frozen=True)
class Run:
    """The way to a trace. Holding one keeps no trace alive."""

    name: str
    text: str
    options: Mapping[str, Any]
    what_if: WhatIf

    @property
    def model(self) -> Model:
        return model_named(self.name)

    def trace(self) -> Trace:
        altered = {"what_if": self.what_if} if self.what_if else {}
        return trace_of(self.name, self.text, **self.options, **altered)

    def repeats(self) -> Trace | None:
        """The plain model's run on repeated words says nothing about an altered one."""
        return None if self.what_if else _ready(self.name).repeats

    def sweep(self, progress: Callable[[int, int], object]) -> Sweep:
        return _sweep_of(self.name, self.text, progress, **self.options)
