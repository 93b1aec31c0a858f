"""Follows tensors through matmul → steps → softmax → matmul, which is what makes an attention."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

HIDES = -1e4  # a score filled with this or less gets no weight in float32


@dataclass(frozen=True)
class Linear:
    """One call of x·Wᵀ + b."""

    x: Tensor
    weight: Tensor
    bias: Tensor | None
    output: Tensor


@dataclass(frozen=True)
class Scores:
    """A product that may turn out to be q·kᵀ, and what has been done to it so far."""

    value: Tensor
    q: Tensor
    k: Tensor
    scale: float = 1.0
    visible: Tensor | None = None
    normalised: bool = False  # it has been through softmax


@dataclass(frozen=True)
class Attention:
    """One whole attention. Tensors are (batch, head, token, ·), and are the model's own, not copies."""

    q: Tensor
    k: Tensor
    v: Tensor
    scale: float
    visible: Tensor | None
    weights: Tensor
    output: Tensor
    linears: dict[str, Linear]  # for those of "q", "k" and "v" that are a view of a linear layer's output


class Follower(TorchFunctionMode):
    """Sees each torch call of this thread after it has run, and never alters it."""

    def __init__(self, found: Callable[[Attention], None]) -> None:
        super().__init__()
        self._found = found
        self._followed: dict[int, Scores] = {}  # by id(value); holding the value keeps its id its own
        self._linears: deque[Linear] = deque(maxlen=8)

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        result = func(*args, **(kwargs or {}))
        if isinstance(result, Tensor) and args:
            name, scores = func.__name__.strip("_"), self._followed.get(id(args[0]))
            operands = [*args, *(kwargs or {}).values()]
            if name == "linear":
                self._linears.append(Linear(*[*operands, None][:3], result))
            elif name == "matmul" and scores and scores.normalised:
                self._finish(scores, operands[1], result)
            elif name == "matmul" and result.ndim == operands[1].ndim == 4:
                self._followed[id(result)] = Scores(result, q=operands[0], k=operands[1].mT)
            elif scores and result.shape == scores.value.shape:
                self._followed[id(result)] = _after(replace(scores, value=result), name, operands[1:])
        return result

    def _finish(self, scores: Scores, v: Tensor, output: Tensor) -> None:
        linears = {
            name: linear
            for name, tensor in {"q": scores.q, "k": scores.k, "v": v}.items()
            for linear in self._linears
            if linear.output.untyped_storage().data_ptr() == tensor.untyped_storage().data_ptr()
        }
        self._found(Attention(scores.q, scores.k, v, scores.scale, scores.visible, scores.value, output, linears))
        self._followed = {key: other for key, other in self._followed.items() if other.q is not scores.q}


def _after(scores: Scores, step: str, operands: Sequence[Any]) -> Scores:
    """Note one step. A step that has no case here shows later, as a head that is not `explained`."""
    if scores.normalised:
        return scores
    match step, operands:
        case "softmax", _:
            return replace(scores, normalised=True)
        case "mul", [int() | float() as factor]:
            return replace(scores, scale=scores.scale * factor)
        case "div" | "truediv", [int() | float() as divisor] if divisor:
            return replace(scores, scale=scores.scale / divisor)
        case "masked_fill", [torch.Tensor() as hidden, fill] if fill <= HIDES:
            return replace(scores, visible=~hidden if scores.visible is None else scores.visible & ~hidden)
    return scores
