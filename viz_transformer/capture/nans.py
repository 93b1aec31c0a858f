"""Traces a NaN back to the call that made it. One that is wiped out again, as masks often do, is not blamed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from torch import Tensor, nn
from torch.overrides import TorchFunctionMode, redispatch_function
from torch.utils.weak import WeakTensorKeyDictionary

from .following import name_of
from .sites import Site, here


@dataclass(frozen=True)
class Birth:
    name: str  # of the call
    site: Site | None
    given: Tensor | None  # its first tensor
    result: Tensor
    inherited: bool  # the NaN was already in an input or a weight


class NanTracer(TorchFunctionMode):
    def __init__(self) -> None:
        super().__init__()
        self.births = WeakTensorKeyDictionary()

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        kwargs = kwargs or {}
        if func is nn.functional.multi_head_attention_forward:
            with self:  # look inside
                return redispatch_function(func, types, args, kwargs)
        operands = tensors_in([args, kwargs])
        spoiled = [operand for operand in operands if has_nan(operand)]  # before the call, which may work in place
        given = operands[0] if operands else None
        if given is not None and func.__name__.endswith("_") and not func.__name__.endswith("__"):
            given = given.clone()
        result = func(*args, **kwargs)
        name = name_of(func)
        for tensor in filter(has_nan, tensors_in(args[0] if name == "setitem" else result)):
            known = next((self.births[operand] for operand in spoiled if operand in self.births), None)
            self.births[tensor] = known or Birth(name, here(), given, tensor.clone(), bool(spoiled))
        return result


def has_nan(tensor: Tensor) -> bool:
    return tensor.is_floating_point() and not tensor.is_sparse and bool(tensor.isnan().any())


def tensors_in(value: Any) -> list[Tensor]:
    """In order, however they are nested in tuples, lists, dicts and dataclasses."""
    if isinstance(value, Tensor):
        return [value]
    if hasattr(value, "__dataclass_fields__") and not isinstance(value, dict):
        value = [getattr(value, name, None) for name in value.__dataclass_fields__]
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ()
    return [tensor for part in parts for tensor in tensors_in(part)]
