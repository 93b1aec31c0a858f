"""Runs a recipe again to show q, k or v at each stage: projected, normed, rotated.

A stage is the recipe with its later arithmetic left out, so it has the final layout and can stand
beside the final numbers. Run on row and column numbers, the same moves tell where each number came from.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..arithmetic import Array
from ..head import Origin, Projection
from .arrays import frozen
from .recipes import Call, Linear, Recipe

_MOVES = frozenset(
    "view view_as reshape reshape_as flatten unflatten transpose swapaxes swapdims movedim permute t get getitem "  # noqa: SIM905
    "squeeze unsqueeze expand expand_as repeat repeat_interleave contiguous clone detach split split_with_sizes "
    "tensor_split chunk unbind select narrow cat concat stack fill view_as_complex view_as_real".split()
)
_CASTS = frozenset(("to", "type", "type_as", "float", "half", "bfloat16", "double", "dropout"))

type Leaf = Callable[[Linear], Tensor]


@dataclass(frozen=True, eq=False)
class RecipeSource:
    recipe: Recipe
    lead: tuple[int, ...]  # the batch and head axes of the product that it went into

    @cached_property
    def stages(self) -> tuple[str, ...]:
        roles = (_role(step) for step in _main_line(self.recipe) if isinstance(step, Call))
        return tuple(dict.fromkeys(["projected", *(role for role in roles if role)]))

    def origin(self, slot: int, final: Array) -> Origin | None:
        try:
            with torch.inference_mode():
                return self._origin(slot, final)
        except RuntimeError, IndexError, StopIteration:  # a call that cannot be run again on its own
            return None

    def first_rows(self) -> list[int]:
        """For each slot, the row of the linear layer's input that its first token came from."""
        rows = self._run(lambda linear: _numbering(linear, rows=True))
        return rows.expand(*self.lead, *rows.shape[-2:])[..., 0, 0].flatten().long().tolist()

    def line(self) -> list[Recipe]:
        """The linear layers and the calls after them, each once and in running order."""
        return list(dict.fromkeys(_main_line(self.recipe)))

    def follow(self, labels: Leaf) -> Tensor | None:
        """Where labels end up if they stand in for each linear layer's output, and are only moved."""
        try:
            moved = self._run(labels)
        except RuntimeError, IndexError, StopIteration, TypeError:  # a call that cannot be run again on its own
            return None
        return moved if moved.shape == self.recipe.shape else None

    def _origin(self, slot: int, final: Array) -> Origin | None:
        def ours(tensor: Tensor) -> Array:
            return frozen(tensor.expand(*self.lead, *tensor.shape[-2:])[np.unravel_index(slot, self.lead)].clone())

        project = cache(_project)
        stages = {name: ours(self._run(project, self.stages[: i + 1])) for i, name in enumerate(self.stages)}
        # The weights may have been trained further, or the input changed in place, since the run.
        if not np.allclose(stages[self.stages[-1]], final, atol=1e-5 + 1e-4 * np.nan_to_num(np.abs(final).max())):
            return None
        stages[self.stages[-1]] = final

        line = list(_main_line(self.recipe))
        linear, *others = dict.fromkeys(step for step in line if isinstance(step, Linear))
        projection = None
        if not others:
            rows, columns = (ours(self._run(lambda at, r=r: _numbering(at, rows=r))).astype(int) for r in (True, False))  # type: ignore[misc]
            if (rows == rows[:, :1]).all() and (columns == columns[:1]).all():  # else heads mix up tokens
                projection = _projection(linear, rows[:, 0], columns[0])
        tables = (_table(step) for step in line if isinstance(step, Call))
        table = next((table for table in tables if table is not None), None)
        return Origin(stages, projection, None if table is None else _by_token(table, len(final)))

    def _run(self, leaf: Leaf, roles: Collection[str] = ()) -> Tensor:
        """The recipe, with all arithmetic but that of `roles` left out."""

        @cache
        def whole(recipe: Recipe) -> Tensor:
            return leaf(recipe) if isinstance(recipe, Linear) else _call(recipe, whole)

        @cache
        def partial(recipe: Recipe) -> Tensor:
            if isinstance(recipe, Linear) or _role(recipe) in roles:
                return whole(recipe)
            return _call(recipe, partial) if recipe.name in _MOVES else partial(_main(recipe))

        return partial(self.recipe)


def _call(call: Call, value: Callable[[Recipe], Tensor]) -> Tensor:
    def filled(argument: Any) -> Any:
        if isinstance(argument, Linear | Call):
            # A copy, since the call may work in place, and may be a view that needs plain strides.
            return value(argument).clone(memory_format=torch.contiguous_format)
        return type(argument)(map(filled, argument)) if type(argument) in (list, tuple) else argument

    result = call.func(*map(filled, call.args), **call.kwargs)
    return result if call.part is None else result[call.part]


def _main(call: Call) -> Recipe:
    """The argument that an arithmetic call changes: x in x · cos, and in x / rms(x)."""
    return next((recipe for recipe in call.recipes() if recipe.shape == call.shape), next(call.recipes()))


def _main_line(recipe: Recipe) -> Iterator[Recipe]:
    """From the linear layers on, without side branches such as a norm's variance."""
    if isinstance(recipe, Call):
        for earlier in recipe.recipes() if recipe.name in _MOVES else [_main(recipe)]:
            yield from _main_line(earlier)
    yield recipe


def _table(call: Call) -> Tensor | None:
    """A rotation multiplies by a table with a row for each position. A norm's gain has no such axis."""
    tensors = (a for a in call.args if isinstance(a, Tensor) and not isinstance(a, nn.Parameter) and a.ndim >= 2)
    return next(tensors, None) if call.name == "mul" else None


def _role(call: Call) -> str | None:
    if call.name in _MOVES or call.name in _CASTS:
        return None
    if _table(call) is not None:
        return "rotated"
    recipes, earlier = list(call.recipes()), _main(call)
    before = _role(earlier) if isinstance(earlier, Call) else None
    if call.name in ("add", "sub") and before in ("rotated", "normed"):
        return before
    if call.name in ("mul", "div") and any(isinstance(a, int | float) or getattr(a, "ndim", 1) == 0 for a in call.args):
        return "scaled"
    by_own_size = len(recipes) == 2 and call.name in ("mul", "div", "sub")
    gain = call.name == "mul" and any(isinstance(s, Call) and _role(s) == "normed" for s in _main_line(earlier))
    return "normed" if "norm" in call.name or by_own_size or gain else "changed"


def _project(linear: Linear) -> Tensor:
    return nn.functional.linear(linear.x, linear.weight, linear.bias)


def _numbering(linear: Linear, *, rows: bool) -> Tensor:
    """In the shape of the layer's output: each number's row of x, or its column of the weights."""
    count, width = linear.shape[:-1].numel(), linear.shape[-1]
    numbers = torch.arange(count)[:, None] if rows else torch.arange(width)
    return numbers.to(linear.x.device, torch.float32).expand(count, width).reshape(linear.shape)


def _projection(linear: Linear, rows: Array, columns: Array) -> Projection:
    x, weight = frozen(linear.x), frozen(linear.weight)
    bias = np.zeros(len(columns), weight.dtype) if linear.bias is None else frozen(linear.bias)[columns]
    return Projection(x.reshape(-1, x.shape[-1])[rows], weight[columns].T, bias)


def _by_token(table: Tensor, tokens: int) -> Array | None:
    cosines = frozen(table.real)
    axes = [axis for axis, size in enumerate(cosines.shape[:-1]) if size == tokens]
    return np.moveaxis(cosines, axes[-1], -2).reshape(-1, tokens, cosines.shape[-1])[0] if axes else None
