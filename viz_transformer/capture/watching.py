"""Hooks that say which module is running, and keep what chosen modules return."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from torch import Tensor, nn

from .following import Attention, Follower


@dataclass
class Recording:
    """What one run did, in order. Modules go by their paths, such as "decoder.0.cross_attention"."""

    attentions: list[tuple[str, Attention]] = field(default_factory=list)
    outputs: defaultdict[str, list[Tensor]] = field(default_factory=lambda: defaultdict(list))


# Hooks belong to the module, which visitors share. This says whose run is calling them.
_current: ContextVar[Recording | None] = ContextVar("recording", default=None)


@contextmanager
def watch(module: nn.Module, keep: Collection[str] = ()) -> Iterator[Recording]:
    """Record each attention that this thread runs inside the block, and the outputs of the `keep` modules."""
    recording = Recording()
    paths = {part: path for path, part in module.named_modules() if path in keep or any(part.children())}
    running = [""]

    def enter(part: nn.Module, _: Any) -> None:
        if _current.get() is recording:
            running.append(paths[part])

    def leave(part: nn.Module, _: Any, output: Tensor) -> None:
        if _current.get() is recording and running.pop() in keep:
            recording.outputs[paths[part]].append(output)

    with ExitStack() as undo:
        undo.callback(_current.reset, _current.set(recording))
        for part in paths:
            undo.enter_context(part.register_forward_pre_hook(enter))
            undo.enter_context(part.register_forward_hook(leave))
        with Follower(lambda attention: recording.attentions.append((running[-1], attention))):
            yield recording
