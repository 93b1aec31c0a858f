"""What each module of a model took in and gave out."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from torch import Tensor, nn

from ..arithmetic import Array
from .arrays import frozen

CORNER = 6  # rows and columns that are kept of each tensor


@dataclass(frozen=True)
class Glimpse:
    shape: tuple[int, ...]
    corner: Array  # of the last two axes


def glimpse(value: Any) -> Glimpse | None:
    """Of the first tensor in a module's arguments or result."""
    if isinstance(value, Tensor):
        matrix = value.reshape(1, -1) if value.ndim < 2 else value[(0,) * (value.ndim - 2)]
        return Glimpse(tuple(value.shape), frozen(matrix[:CORNER, :CORNER], copy=True))
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ()
    return next(filter(None, map(glimpse, parts)), None)


@contextmanager
def watch_modules(model: nn.Module) -> Iterator[dict[str, list[Glimpse | None]]]:
    """By path and in running order: the input and output of each module's first call in this thread's last pass."""
    calls: dict[str, list[Glimpse | None]] = {}
    thread = threading.get_ident()  # the hooks belong to the model, which other visitors may be running

    def enter(path: str, _: nn.Module, args: Any, kwargs: Any = None) -> None:
        if threading.get_ident() == thread:
            if not path:
                calls.clear()
            if path not in calls:
                calls[path] = [glimpse([args, kwargs])]

    def leave(path: str, _: nn.Module, __: Any, output: Any) -> None:
        if threading.get_ident() == thread and len(calls[path]) == 1:
            calls[path].append(glimpse(output))

    with ExitStack() as hooks:
        for path, part in model.named_modules():
            hooks.enter_context(part.register_forward_pre_hook(partial(enter, path), with_kwargs=True))
            hooks.enter_context(part.register_forward_hook(partial(leave, path)))
        yield calls


@contextmanager
def watch_outputs(module: nn.Module) -> Iterator[list[Any]]:
    """All that one module returns in this thread."""
    outputs: list[Any] = []
    thread = threading.get_ident()
    with module.register_forward_hook(
        lambda _, __, out: outputs.append(out) if threading.get_ident() == thread else None
    ):
        yield outputs
