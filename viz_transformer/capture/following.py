"""Follows tensors through matmul → steps → softmax → matmul, which is what makes an attention."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from operator import attrgetter
from typing import Any

from torch import Tensor, nn
from torch.overrides import TorchFunctionMode, redispatch_function

from .entrance import Entrance
from .flows import Attention, Flow, Step
from .marks import Marks, Roots
from .products import einsum_attention, einsum_scores, fused_attention
from .recipes import Call, Linear, Operand, Recipe

_NO_ROOTS: Roots = frozenset()
_DEEPEST = 40  # calls; no model takes this many from a linear layer to q
_SYNONYMS = {"truediv": "div", "true_divide": "div", "divide": "div", "multiply": "mul", "rmul": "mul", "radd": "add"}
# The parameters of the calls that are read here, in their order, since callers may also name them.
_PARAMETERS = {
    "linear": ("input", "weight", "bias"),
    "addmm": ("input", "mat1", "mat2"),
    "matmul": ("input", "other"),
    "mm": ("input", "mat2"),
    "bmm": ("input", "mat2"),
    "baddbmm": ("input", "batch1", "batch2"),
    "embedding": ("input", "weight"),
    "scaled_dot_product_attention": ("query", "key", "value", "attn_mask", "dropout_p", "is_causal"),
}


@cache
def name_of(func: Callable[..., Any]) -> str:
    name = getattr(func, "__name__", "").strip("_").removeprefix("linalg_").removeprefix("special_")
    return _SYNONYMS.get(name, name)


@contextmanager
def watch(follower: Follower | None = None) -> Iterator[list[Attention]]:
    """Collect each attention that this thread runs inside the block.

    The hook is on torch's functions, not on any module, so a model is left untouched, and
    threads that share one cannot see each other's runs.
    """
    follower = follower or Follower()
    try:
        with follower:
            yield follower.attentions
    finally:
        follower.marks.clear()  # lets go of the recipes of tensors that outlive the run


class Follower(TorchFunctionMode):
    """Sees each torch call after it has run, and never alters one."""

    def __init__(self) -> None:
        super().__init__()
        self.attentions: list[Attention] = []
        self.marks = Marks()
        self._entrance = Entrance()

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        kwargs = kwargs or {}
        if func is nn.functional.multi_head_attention_forward:
            with self:  # look inside
                return redispatch_function(func, types, args, kwargs)
        result = func(*args, **kwargs)
        if isinstance(result, Tensor):
            name = name_of(func)
            if name in _PARAMETERS:
                self._product(name, dict(zip(_PARAMETERS[name], args, strict=False)) | kwargs, result)
            elif name == "einsum" and len(factors := args[1] if len(args) == 2 else args[1:]) == 2:
                self._einsum(args[0], factors[0], factors[1], result)
            elif name == "copy":
                self._copied(args[0], args[1])
            else:
                self._other(name, func, args, kwargs, result, None)
        elif type(result) is tuple:
            for part, item in enumerate(result):
                if isinstance(item, Tensor):
                    self._other(name_of(func), func, args, kwargs, item, part)
        elif result is None and name_of(func) == "setitem":
            self._other("setitem", func, args, kwargs, args[0], None)
        return result

    def _operand(self, tensor: Tensor) -> Operand:
        if mark := self.marks.get(id(tensor)):
            return Operand(tensor, mark.recipe, mark.roots)
        return Operand(tensor, None, _NO_ROOTS if isinstance(tensor, nn.Parameter) else _own_root(tensor))

    def _weights_flow(self, tensor: Tensor) -> Flow | None:
        mark = self.marks.get(id(tensor))
        return mark.flow if mark and mark.flow and mark.flow.phase == "weights" else None

    def _product(self, name: str, given: dict[str, Any], result: Tensor) -> None:
        if name == "linear":
            self._linear(given["input"], given["weight"], given.get("bias"), result)
        elif name == "addmm" and given["input"].ndim == 1:
            self._linear(given["mat1"], given["mat2"].T, given["input"], result)
        elif name == "embedding":
            ids = self._operand(given["input"])
            self._entrance.looked_up(ids, result)
            self.marks.put(result, ids.roots)
        elif name == "scaled_dot_product_attention":
            q, k, v = (self._operand(given[role]) for role in ("query", "key", "value"))
            self._found(fused_attention(q, k, v, given, result), result)
        elif name in ("baddbmm", "addmm"):
            term, a, b = (given[parameter] for parameter in _PARAMETERS[name])
            alpha, beta = given.get("alpha", 1), given.get("beta", 1)
            steps = [Step("scale", float(alpha)), Step("add", term if beta == 1 else beta * term, result.shape)]
            self._matmul(a, b, result, steps if beta else steps[:1])
        else:
            self._matmul(given["input"], given[_PARAMETERS[name][1]], result, [])

    def _linear(self, x: Tensor, weight: Tensor, bias: Tensor | None, result: Tensor) -> None:
        if self._entrance.open:
            self._entrance.close()
        roots = self._operand(x).roots
        self.marks.put(result, roots, Linear(x, weight, bias, result.shape, roots))

    def _matmul(self, left: Tensor, right: Tensor, result: Tensor, steps: Sequence[Step]) -> None:
        a, b = self._operand(left), self._operand(right)
        if min(left.ndim, right.ndim) < 2:
            self.marks.put(result, a.roots | b.roots)
        elif flow := self._weights_flow(left):
            self._found(Attention(flow, b, left, result), result)
        elif right.ndim == 2 and a.roots and not b.roots and not steps:  # x @ W
            self._linear(left, right.T, None, result)
        else:
            flow = Flow(a, b.moved(_swapped), result.shape, steps=tuple(steps))
            self.marks.put(result, a.roots | b.roots, flow=flow)

    def _einsum(self, equation: str, left: Tensor, right: Tensor, result: Tensor) -> None:
        a, b = self._operand(left), self._operand(right)
        flow = self._weights_flow(left) or self._weights_flow(right)
        if flow and (attention := einsum_attention(equation, a, b, bool(self._weights_flow(left)), flow, result)):
            self._found(attention, result)
        else:
            self.marks.put(result, a.roots | b.roots, flow=einsum_scores(equation, a, b, result))

    def _copied(self, place: Tensor, part: Tensor) -> None:
        """`whole[index].copy_(part)`, which is how latent attention joins the two halves of its keys."""
        view, recipe = self._operand(place).recipe, self._operand(part).recipe
        if recipe and isinstance(view, Call) and view.name == "getitem" and isinstance(view.args[0], Call):
            view.args[0].receives(view.args[1], recipe)

    def _found(self, attention: Attention, result: Tensor) -> None:
        attention.embeddings, attention.positions = self._entrance.take()
        self.attentions.append(attention)
        self.marks.put(result, frozenset([-len(self.attentions)]))

    def _other(
        self,
        name: str,
        func: Callable[..., Any],
        args: Sequence[Any],
        kwargs: dict[str, Any],
        result: Tensor,
        part: int | None,
    ) -> None:
        """Pass on what is known about the arguments. This runs for nearly every call, so it is kept lean."""
        if args and result is args[0] and not func.__name__.endswith("_"):
            return  # as with dropout in eval mode, nothing happened
        roots = _NO_ROOTS
        recipe: Recipe | None = None
        flow: Flow | None = None
        stand_ins: dict[int, Recipe] = {}
        depth = 0
        operands = [*args, *kwargs.values()] if kwargs else args
        for operand in operands[0] if operands and type(operands[0]) in (list, tuple) else operands:
            if mark := self.marks.get(id(operand)):
                roots = roots | mark.roots if roots else mark.roots
                if mark.recipe:
                    recipe = recipe or mark.recipe
                    stand_ins[mark.key] = mark.recipe
                    depth = max(depth, getattr(mark.recipe, "depth", 0))
                if mark.flow and not flow:
                    flow = mark.flow.after(name, operand, operands, result)
            elif type(operand) is Tensor:
                roots = roots | _own_root(operand)

        if name == "add" and len(args) == 2 and isinstance(args[1], Tensor):
            if self._entrance.open:
                self._entrance.added(self._operand(args[0]), self._operand(args[1]))
            if len(stand_ins) == 1 and args[0].shape == args[1].shape:
                recipe = None  # a residual sum: the way to q starts again at the next linear layer
        if recipe and not flow and depth < _DEEPEST and name != "setitem":
            kept: list[Any] = [stand_ins.get(id(argument), argument) for argument in args]
            if kept and type(kept[0]) in (list, tuple):
                kept[0] = [stand_ins.get(id(item), item) for item in kept[0]]
            if name == "get":  # a property such as .mT, which arrives in a form that cannot be pickled
                func = attrgetter(func.__self__.__name__)  # type: ignore[attr-defined]
            recipe = Call(name, func, kept, kwargs, part, result.shape, recipe.roots, depth + 1)
        else:
            recipe = None
        self.marks.put(result, roots, recipe, flow)


def _own_root(tensor: Tensor) -> Roots:
    """For an input. By address, since x[0] written twice is two objects but one input."""
    return frozenset([id(tensor) if tensor.is_sparse or tensor.is_sparse_csr else tensor.data_ptr()])


def _swapped(tensor: Tensor) -> Tensor:
    return tensor.mT
