"""What is known about each tensor of a run, kept only as long as the tensor lives."""

import weakref
from typing import TYPE_CHECKING

from torch import Tensor

if TYPE_CHECKING:
    from .flows import Flow
    from .recipes import Recipe

# The inputs and the attentions that a tensor depends on. Queries and keys that are
# made from the same ones are self-attention.
Roots = frozenset[int]


class Mark(weakref.ref[Tensor]):
    __slots__ = ("flow", "key", "recipe", "roots")
    key: int
    roots: Roots
    recipe: Recipe | None
    flow: Flow | None


class Marks(dict[int, Mark]):
    """By id(tensor). An entry goes when its tensor does, before another can get that id."""

    def put(self, tensor: Tensor, roots: Roots, recipe: Recipe | None = None, flow: Flow | None = None) -> None:
        mark = Mark(tensor, self._forget)
        mark.key, mark.roots, mark.recipe, mark.flow = id(tensor), roots, recipe, flow
        self[mark.key] = mark

    def _forget(self, mark: Mark) -> None:
        if self.get(mark.key) is mark:
            del self[mark.key]
