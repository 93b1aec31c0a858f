"""The calls that lead from a linear layer to q, k or v, kept without the tensors that they made."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from .marks import Roots


@dataclass(slots=True, eq=False)
class Linear:
    """x · weightᵀ + bias. The weights are the model's own, not copies."""

    x: Tensor
    weight: Tensor  # (out, in)
    bias: Tensor | None
    shape: torch.Size
    roots: Roots


@dataclass(slots=True, eq=False)
class Call:
    """One call, with a recipe in place of each argument that has one."""

    name: str
    func: Callable[..., Any]
    args: Sequence[Any]
    kwargs: dict[str, Any]
    part: int | None  # which result, if the call has several
    shape: torch.Size
    roots: Roots  # of the linear layer's input
    depth: int

    def recipes(self) -> Iterator[Recipe]:
        for argument in self.args:
            for item in argument if isinstance(argument, list | tuple) else [argument]:
                if isinstance(item, Linear | Call):
                    yield item

    def receives(self, index: Any, part: Recipe) -> None:
        """Note that `part` was copied into a slice of this call's result, if that began as a blank tensor."""
        if self.name in ("new_empty", "new_zeros", "empty_like", "zeros_like"):
            self.name, self.func, self.args, self.kwargs = "fill", _filled, [[], [], self.shape], {}
        if self.name == "fill":
            self.args[0].append(part)
            self.args[1].append(index)


type Recipe = Linear | Call


def _filled(parts: Sequence[Tensor], places: Sequence[Any], shape: torch.Size) -> Tensor:
    whole = parts[0].new_zeros(shape)
    for part, place in zip(parts, places, strict=True):
        whole[place] = part
    return whole


@dataclass(slots=True)
class Operand:
    """A factor of a product."""

    tensor: Tensor
    recipe: Recipe | None
    roots: Roots

    def moved(self, move: Callable[[Tensor], Tensor]) -> Operand:
        """The same numbers in another layout."""
        tensor, recipe = move(self.tensor), self.recipe
        call = recipe and Call("permute", move, [recipe], {}, None, tensor.shape, recipe.roots, 0)
        return Operand(tensor, call, self.roots)
