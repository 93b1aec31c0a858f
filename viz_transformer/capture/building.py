"""Building a model only to see its shapes."""

import io
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import Any

from torch.overrides import TorchFunctionMode

from .sheltering import seeded


@contextmanager
def without_weights() -> Iterator[None]:
    """Random starting weights are most of a constructor's time, and memory that is never written costs nothing."""
    with seeded(0), _SkipFilling(), redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        yield


class _SkipFilling(TorchFunctionMode):
    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        kwargs = kwargs or {}
        if getattr(func, "__name__", "").endswith(("uniform_", "normal_")):
            return args[0] if args else kwargs["tensor"]
        return func(*args, **kwargs)
