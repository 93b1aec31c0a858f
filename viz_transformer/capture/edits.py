"""Each call on the way from q·kᵀ to the weights, with its line. Unlike a flow, this keeps the ones that fail."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import torch
from torch import Tensor

from .flows import Step
from .marks import Roots
from .sites import Site

_SUNK = -1e8  # no product of real q and k comes out this low
_HARMLESS = frozenset(
    "view reshape view_as flatten unflatten squeeze unsqueeze contiguous clone detach to type type_as float double "  # noqa: SIM905
    "half bfloat16 cpu cuda dropout get getitem cat tanh clamp clip clamp_min maximum max nan_to_num exp sub".split()
)


@dataclass(eq=False)
class Edit:
    # "product", "scale", "fill", "add", "multiply", "softmax", "divide", "flip", "none" or "unknown"
    kind: str
    site: Site | None
    shape: Sequence[int]
    phase: str  # of the flow before it
    cells: Tensor | None = None  # those that are filled or found sunk, or the term or factor
    number: float = 0  # the scale, the fill, or the axis of a softmax
    earlier: Edit | None = None
    made: Site | None = None  # where its mask was cut to a triangle
    roots: Roots = frozenset()  # of its mask
    memory: int = 0  # the address of its result's storage, which views share
    in_place: bool = False
    reaches_softmax: bool = False

    def chain(self) -> Iterator[Edit]:
        """From this one back to the product."""
        edit: Edit | None = self
        while edit:
            yield edit
            edit = edit.earlier


type Reading = tuple[str, Tensor | None, float]  # an edit's kind, cells and number


def number_in(operand: Any) -> float | None:
    is_number = isinstance(operand, Real) or (isinstance(operand, Tensor) and operand.numel() == 1)
    return float(operand.detach() if isinstance(operand, Tensor) else operand) if is_number else None


def read_step(step: Step) -> Reading:
    """What a fused call says that it does."""
    if step.kind == "scale":
        return "scale", None, step.operand
    return ("add", step.operand, 0) if step.kind == "add" else ("fill", ~step.operand, -torch.inf)


def read_call(name: str, scores: Tensor, args: Sequence[Any], kwargs: dict[str, Any], result: Tensor) -> Reading:
    """What a call did to `scores`, which is one of its arguments."""
    operands = [*args, *kwargs.values()]
    first, others = operands[0] is scores, [operand for operand in operands if operand is not scores]
    number = number_in(others[0]) if others else None
    match name, others:
        case "softmax", _:
            axis = kwargs.get("dim", kwargs.get("axis", args[1] if len(args) > 1 else None))
            axis = int(scores.ndim not in (1, 3)) if axis is None else axis  # torch's old default
            return "softmax", scores <= _SUNK, axis % scores.ndim
        case "mul", _ if number is not None:
            return "scale", None, number
        case "div", _ if first and number:
            return "scale", None, 1 / number
        case "div", [Tensor(), *_]:
            return "divide", None, 0
        case "mul", [Tensor() as factor]:
            return "multiply", factor, 0
        case "add", [Tensor() as term, *_]:
            return "add", term * kwargs["alpha"] if "alpha" in kwargs else term, 0
        case "sub", [Tensor() as term] if first and term.ndim and term.size(-1) > 1:  # not a row's maximum
            return "add", -term, 0
        case "masked_fill", _ if (fill := _fill(kwargs.get("value", others[-1]))) is not None:
            return "fill", kwargs.get("mask", others[0]).bool(), fill
        case "where", [Tensor() as condition, other] if (fill := _fill(other)) is not None:
            filled = condition.bool() if operands[2] is scores else ~condition.bool()
            return "fill", filled, fill
        case "setitem", [index, other] if (fill := _fill(other)) is not None:
            filled = torch.zeros_like(scores, dtype=torch.bool)
            filled[index] = True
            return "fill", filled, fill
        case "tril" | "triu", _:
            return "fill", ~getattr(torch, name)(scores.new_ones(scores.shape[-2:], dtype=torch.bool), *others), 0
    if result.data_ptr() == scores.data_ptr() and result.stride()[-2:] == scores.stride()[:-3:-1] != (1, 1):
        return "flip", None, 0
    return "none" if name in _HARMLESS or name == "add" else "unknown", None, 0


def _fill(value: Any) -> float | None:
    if isinstance(value, Tensor) and value.numel() > 1:
        return float(value.detach().max()) if value.min() == value.max() else None
    return number_in(value)
