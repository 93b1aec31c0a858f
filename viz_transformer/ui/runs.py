"""The models and traces in memory, each bounded in bytes, and shared by all visitors."""

import threading
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, cast
from weakref import WeakKeyDictionary

import psutil
from cachetools import LRUCache, cached

from .. import InputError, Trace, WhatIf, load, sweep
from ..running.model import Model
from ..running.sweep import Sweep
from . import access, lanes

SMALL = 100_000_000  # bytes of weights
SHORT = 250  # bytes of text: about 80 Chinese characters, or 50 English words
VISITORS_SWEEP = 64  # tokens
_MEMORY = psutil.virtual_memory().total


def _bounded[Function: Callable[..., Any]](limit: int, size: Callable[[Any], int]) -> Callable[[Function], Function]:
    """One entry larger than the limit is kept, alone. Visitors who ask for the same entry wait for one run."""
    entries: LRUCache[Hashable, Any] = LRUCache(limit, lambda entry: min(size(entry), limit))
    return cast(Callable[[Function], Function], cached(entries, condition=threading.Condition()))


@cached(WeakKeyDictionary(), key=lambda model: model, lock=threading.Lock())
def _weight_bytes(model: Model) -> int:
    return sum(weight.nbytes for weight in model.module.parameters())


@_bounded(_MEMORY // 4, _weight_bytes)
def opened(name: str) -> Model:
    """Pages call `model_named`, which first asks whether this visitor may."""
    # Even looking at a network share signs in to it on Windows, and the name may come from a link.
    if name.replace("\\", "/").startswith(("//", "/??/")):
        raise InputError("network_path")
    return load(name, download=False)


@_bounded(min(_MEMORY // 8, 1_500_000_000), lambda trace: max(trace.nbytes, 8_000_000))
def traced(name: str, text: str, **options: Any) -> Trace:
    """An entry counts as at least 8 MB, or a class's short sentences would fill the whole limit."""
    model = opened(name)
    lane = lanes.QUICK if _is_quick(model, text, options) else lanes.SLOW
    return lane.run(partial(model.trace, text, **options), all_cores=not _is_small(model))


def _is_quick(model: Model, text: str, options: Mapping[str, Any]) -> bool:
    size = len((text + options.get("target", "")).encode(errors="replace")) + 3 * options.get("generate", 0)
    return size * (2 if options.get("what_if") else 1) <= SHORT and _is_small(model)


def _is_small(model: Model) -> bool:
    return _weight_bytes(model) < SMALL


def model_named(name: str) -> Model:
    return opened(access.permitted(name))


def trace_of(name: str, text: str, **options: Any) -> Trace:
    return traced(access.permitted(name), text, **options)


_sweeps: LRUCache[Hashable, Sweep] = LRUCache(256)
_sweeps_lock = threading.Lock()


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

    @property
    def is_quick(self) -> bool:
        return _is_quick(self.model, self.text, {**self.options, "what_if": self.what_if})

    def trace(self) -> Trace:
        altered = {"what_if": self.what_if} if self.what_if else {}
        return trace_of(self.name, self.text, **self.options, **altered)

    def repeats(self) -> Trace | None:
        """The plain model's run on repeated words says nothing about an altered one."""
        return None if self.what_if else self.model.repeats

    def sweep(self, show_progress: Callable[[int, int], object]) -> Sweep:
        model, key = self.model, (access.permitted(self.name), self.text, *self.options.items())
        longest = max(len(stream.tokens) for stream in trace_of(self.name, self.text, **self.options).streams.values())
        if longest > VISITORS_SWEEP and not access.is_owner():
            raise InputError("sweep_too_long", count=longest, limit=VISITORS_SWEEP)
        with _sweeps_lock:
            found = _sweeps.get(key)
        if not found:
            work = lambda progress: sweep(model, self.text, progress=progress, **self.options)  # noqa: E731
            found = lanes.SWEEPS.follow(work, show_progress, all_cores=not _is_small(model))
            with _sweeps_lock:
                _sweeps[key] = found
        return found
