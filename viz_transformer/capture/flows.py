"""What happens to a product on its way through softmax, if it turns out to be q·kᵀ."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .recipes import Operand

HIDES = -1e4  # a score that is filled with this or less, or has it added, gets no weight in float32


class Step(NamedTuple):
    kind: str  # "scale", "tanh", "add", "hide", "show" or "sink"
    operand: Any = None
    shape: Sequence[int] = ()  # that the operand was broadcast to


@dataclass(slots=True)
class Flow:
    q: Operand  # (…, query, dim)
    k: Operand  # (…, key, dim)
    shape: Sequence[int]  # of the tensor that carries the flow
    order: tuple[int, ...] | None = None  # the permutation that makes that (…, query, key), after an einsum
    steps: tuple[Step, ...] = ()
    phase: str = "scores"  # then "powers" if softmax is written out, then "weights"

    def then(self, *steps: Step, shape: Sequence[int] | None = None, phase: str | None = None) -> Flow:
        return Flow(self.q, self.k, shape or self.shape, self.order, self.steps + steps, phase or self.phase)

    def after(self, name: str, value: Tensor, operands: Sequence[Any], result: Tensor) -> Flow | None:
        """The flow once `name` has made `result` from `value`, which is one of its `operands`.

        A step with no case here is passed over, and shows later as a head that is not `explained`.
        """
        if result.shape != self.shape:
            return self._reshaped(name, operands, result.shape)
        if self.phase != "scores":
            return self.then(phase="weights") if name == "div" else self
        first = operands[0] is value
        others = [operand for operand in operands if operand is not value]
        match name, others:
            case "softmax" | "exp", _:
                return self.then(phase="weights" if name == "softmax" else "powers")
            case "tanh", _:
                return self.then(Step("tanh"))
            case "mul", [factor] if _is_number(factor):
                return self.then(Step("scale", float(factor)))
            case "div", [divisor] if first and _is_number(divisor) and divisor != 0:
                return self.then(Step("scale", 1 / float(divisor)))
            case "add", [Tensor() as term]:
                return self.then(Step("add", term, self.shape))
            case "sub", [Tensor() as term] if first and term.ndim and term.size(-1) > 1:  # not a row's maximum
                return self.then(Step("add", -term, self.shape))
            case "masked_fill" | "setitem", [Tensor(dtype=torch.bool) as hidden, fill] if _hides(fill):
                return self.then(Step("hide", hidden, self.shape))
            case "where", [Tensor() as condition, fill] if _hides(fill):
                return self.then(Step("hide" if operands[2] is value else "show", condition, self.shape))
        return self

    def _reshaped(self, name: str, operands: Sequence[Any], shape: torch.Size) -> Flow | None:
        """Rows may be regrouped, as when heads join the batch, and a sink's column put on or taken off."""
        if self.order or len(shape) < 2 or shape[:-1].numel() != torch.Size(self.shape[:-1]).numel():
            return None
        regrouped = name in ("view", "reshape", "flatten") and shape[-1] == self.shape[-1]
        without_sink = self.phase == "weights" and shape[-1] == self.k.tensor.size(-2)
        if shape[-2:] == self.shape[-2:] or regrouped or without_sink:
            return self.then(shape=shape)
        if name == "cat" and shape[-1] == self.shape[-1] + 1:
            return self.then(Step("sink", operands[0][-1], (*shape[:-1], 1)), shape=shape)
        return None


@dataclass(slots=True)
class Attention:
    """One whole attention. Its tensors are the model's own, not copies."""

    flow: Flow
    v: Operand  # (…, key, dim)
    weights: Tensor | None  # (…, query, key); None if a fused kernel kept them to itself
    output: Tensor  # (…, query, dim)
    embeddings: Tensor | None = None  # if it is the first attention after a token look-up
    positions: Tensor | None = None


def _is_number(operand: Any) -> bool:
    return isinstance(operand, int | float) or (isinstance(operand, Tensor) and operand.numel() == 1)


def _hides(fill: Any) -> bool:
    return bool(fill.max() <= HIDES) if isinstance(fill, Tensor) else isinstance(fill, int | float) and fill <= HIDES
