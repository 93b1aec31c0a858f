"""Sees a script build and call its models. It alters torch's classes, so it is for a process of its own."""

import functools
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, Protocol
from unittest.mock import patch

import torch
from torch import nn
from torch.overrides import TorchFunctionMode

from .sites import is_users

type Arguments = tuple[tuple[Any, ...], dict[str, Any]]


class Listener(Protocol):
    def built(self, module: nn.Module, arguments: Arguments) -> None: ...

    def calling(self, module: nn.Module, arguments: Arguments, proceed: Callable[[], Any]) -> Any:
        """A model is called from outside any other. `proceed` makes the call."""

    def stepped(self) -> None:
        """A backward pass has ended."""


@contextmanager
def watch_script(listener: Listener) -> Iterator[None]:
    """Methods are wrapped, since hooks would miss `model.forward(x)` and never see a constructor's arguments."""
    busy = False

    def outermost(method: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(method)
        def call(module: nn.Module, /, *args: Any, **kwargs: Any) -> Any:
            nonlocal busy
            if busy or not isinstance(module, nn.Module):
                return method(module, *args, **kwargs)
            busy = True
            try:
                return listener.calling(module, (args, kwargs), lambda: method(module, *args, **kwargs))
            finally:
                busy = False

        return call

    def noted(constructor: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(constructor)
        def build(module: nn.Module, /, *args: Any, **kwargs: Any) -> None:
            constructor(module, *args, **kwargs)
            if not busy and type(module).__init__ is build:
                listener.built(module, (args, kwargs))

        return build

    def subclassed(cls: type, /, **options: Any) -> None:
        super(nn.Module, cls).__init_subclass__(**options)  # type: ignore[misc]
        for name, wrap in (("__init__", noted), ("forward", outermost), ("__call__", outermost)):
            code = getattr(vars(cls).get(name), "__code__", None)
            if code and (name != "__init__" or is_users(code.co_filename)):
                setattr(cls, name, wrap(vars(cls)[name]))

    backward = torch.autograd.backward

    def stepping(*args: Any, **kwargs: Any) -> None:
        backward(*args, **kwargs)
        listener.stepped()

    with ExitStack() as patches:
        patches.enter_context(patch.object(nn.Module, "__init_subclass__", classmethod(subclassed)))
        patches.enter_context(patch.object(nn.Module, "__call__", outermost(nn.Module.__call__)))
        patches.enter_context(patch.object(torch.autograd, "backward", stepping))
        patches.enter_context(patch.object(torch, "compile", _uncompiled))
        yield


def _uncompiled(model: Any = None, **_: Any) -> Any:
    """Compiling takes minutes, and hides the calls."""
    return _uncompiled if model is None else model


class OnTheCpu(TorchFunctionMode):
    """Lets code that was written for a GPU run where there is none."""

    def __init__(self) -> None:
        super().__init__()
        self.used = False

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        kwargs = kwargs or {}
        name = getattr(func, "__name__", "")
        if name == "cuda":
            self.used = True
            return args[0]
        if name == "to":
            args = [self._moved(argument) for argument in args]
        if "device" in kwargs:
            kwargs = kwargs | {"device": self._moved(kwargs["device"])}
        return func(*args, **kwargs)

    def _moved(self, device: Any) -> Any:
        if isinstance(device, str | torch.device) and str(device).startswith("cuda"):
            self.used = True
            return "cpu"
        return device


@contextmanager
def watch_returns(model: nn.Module) -> Iterator[list[nn.Module]]:
    """Collect the parts whose `forward` returns None."""
    silent: list[nn.Module] = []
    with ExitStack() as hooks:
        for part in model.modules():
            hook = part.register_forward_hook(lambda part, _, output: silent.append(part) if output is None else None)
            hooks.enter_context(hook)
        yield silent
