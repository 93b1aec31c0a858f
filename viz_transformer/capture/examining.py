"""A follower for the code checker. It also notes lines, failed masks, dropout, and the parameters in use."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, nn

from .edits import Edit, number_in, read_call, read_step
from .flows import Attention, Flow, Step
from .following import Follower, name_of
from .marks import Roots
from .recipes import Call, Linear, Recipe
from .sites import Site, here, stack

_PRODUCTS = frozenset(("matmul", "mm", "bmm", "baddbmm", "addmm", "einsum"))
_DRAWS = frozenset(("bernoulli", "rand", "rand_like", "randn", "randn_like", "randint", "multinomial", "normal"))
_DATA = frozenset(("tensor", "as_tensor", "rand", "randn", "randint", "ones"))
COINS = ("bernoulli", "rand", "rand_like")  # what a dropout that is written by hand draws
COIN = 0  # the root of all that is made from those
_MOST_CALLS = 200_000  # that a bystander keeps notes on
_FUSED = "scaled_dot_product_attention"


class Start(Linear):
    """Where a recipe begins without a linear layer: at an input, or at the result of an attention."""


@dataclass(eq=False)
class Examined:
    attention: Attention
    site: Site | None  # of weights · v
    stack: Sequence[Site]  # the lines that led to it
    last: Edit | None = None
    branches: list[Edit] = field(default_factory=list)  # every edit of its scores, used or not
    start: Start | None = None  # its result
    joined: Recipe | None = None  # how its result reached the next layer
    residual: Roots | None = None  # of what its result was added to


@dataclass(frozen=True)
class Draw:
    """A call that draws random numbers."""

    name: str
    site: Site | None
    share: float | None  # that is dropped, if it is a dropout


class Examiner(Follower):
    """An attention's NaN becomes 0, and dropout is skipped unless it is asked for, so that neither hides a fault.

    `stand_ins` replace parameters, by id. The results of the attentions numbered in `spoiled` are scrambled.
    """

    alters = True

    def __init__(
        self, *, dropout: bool = False, stand_ins: Mapping[int, Tensor] | None = None, spoiled: Collection[int] = ()
    ) -> None:
        super().__init__()
        self._dropout, self._stand_ins, self._spoiled = dropout, stand_ins, spoiled
        self.paused = False
        self.examined: list[Examined] = []
        self.draws: list[Draw] = []
        self.parameters: dict[int, tuple[nn.Parameter, Site | None]] = {}
        self.comparisons: list[tuple[Roots, int]] = []  # of whole numbers with a constant, as in ids == 0
        self.sites: dict[int, Site | None] = {}  # by id(recipe)
        self.lookups: list[tuple[Roots, Site | None]] = []  # in an embedding table
        self.sums: list[tuple[Roots, Site | None]] = []  # before any attention, as of the position codes
        self.saw_nan = False
        self._edits: dict[int, Edit] = {}  # by id(tensor), for tensors that carry a flow
        self._branches: dict[int, list[Edit]] = {}  # by id(flow.q)
        self._triangles: dict[int, Site | None] = {}  # by the root that each was given
        self._results: dict[Recipe, Examined] = {}

    def takes(self, tensor: Tensor) -> int:
        """Note an input. Returns the root of all that is made from it."""
        roots = self.roots_of(tensor)
        self.marks.put(tensor, roots, _start(tensor, roots) if tensor.is_floating_point() else None)
        return next(iter(roots))

    def gives(self, tensor: Tensor) -> Roots:
        """Note an output. Returns its roots."""
        self._consumed(tensor)
        return self.roots_of(tensor)

    def roots_of(self, tensor: Tensor) -> Roots:
        return self._operand(tensor).roots

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        kwargs = kwargs or {}
        if self.paused:
            return func(*args, **kwargs)
        name = name_of(func)
        if name == "multi_head_attention_forward":
            return super().__torch_function__(func, types, args, kwargs)
        if "dropout" in name or name == _FUSED or name in _DRAWS:
            args, kwargs = self._drawn(name, args, kwargs)
        if self._stand_ins:
            args = [self._stand_ins.get(id(argument), argument) for argument in args]
        operands = list(_tensors(args, kwargs))
        # Read before the call, which may work in place.
        carrier = next(((x, flow, self._edits.get(id(x))) for x in operands if (flow := self._flow(x))), None)
        if name == "add" and len(operands) == 2 and operands[0].shape == operands[1].shape:
            self._summed(*operands)
        found = len(self.examined)

        result = super().__torch_function__(func, types, args, kwargs)

        made = args[0] if name == "setitem" else result
        if isinstance(made, Tensor):
            self._note(name, operands, args, made)
            if len(self.examined) > found:
                self._finish(self.examined[-1], operands, made)
            elif name in _PRODUCTS and (flow := self._flow(made)):
                self._edits[id(made)] = edit = self._begin(flow, operands)
                edit.memory = made.untyped_storage().data_ptr()
            elif carrier and (flow := self._flow(made)):
                kind, cells, number = read_call(name, carrier[0], args, kwargs, made)
                edit = Edit(kind, here(), made.shape, carrier[1].phase, cells, number, carrier[2])
                edit.memory, edit.in_place = made.untyped_storage().data_ptr(), made is carrier[0]
                self._masked_by(edit, [operand for operand in operands if operand is not carrier[0]])
                self._edits[id(made)] = edit
                self._branches.setdefault(id(flow.q), []).append(edit)
                for earlier in edit.chain() if flow.phase != carrier[1].phase else ():
                    earlier.reaches_softmax = True
        elif isinstance(result, tuple) and type(result) is not tuple:  # as from max and topk
            roots = frozenset[int]().union(*map(self.roots_of, operands))
            for item in _tensors(result, {}):
                self.marks.put(item, roots)
        return result

    def _flow(self, tensor: Tensor) -> Flow | None:
        mark = self.marks.get(id(tensor))
        return mark.flow if mark else None

    def _drawn(self, name: str, args: Sequence[Any], kwargs: dict[str, Any]) -> tuple[Sequence[Any], dict[str, Any]]:
        if name in _DRAWS:
            self.draws.append(Draw(name, here(), None))
            return args, kwargs
        key, place = ("dropout_p", 4) if name == _FUSED else ("p", 1)
        share = args[place] if len(args) > place else kwargs.get(key, 0)
        training = name == _FUSED or (args[2] if len(args) > 2 else kwargs.get("training", kwargs.get("train")))
        if not (share and training):
            return args, kwargs
        self.draws.append(Draw(name, here(), float(share)))
        if self._dropout:
            return args, kwargs
        return ([*args[:place], 0.0, *args[place + 1 :]], kwargs) if len(args) > place else (args, kwargs | {key: 0.0})

    def _note(self, name: str, operands: Sequence[Tensor], args: Sequence[Any], result: Tensor) -> None:
        learned = False
        for operand in operands:
            if isinstance(operand, nn.Parameter) and operand is not result:
                learned = True
                if id(operand) not in self.parameters:
                    self.parameters[id(operand)] = operand, here()
        if not (mark := self.marks.get(id(result))):
            return
        if name.endswith("_like") or name.startswith("new_") or not result.is_floating_point():
            mark.flow = None  # it has the shape of the scores, but none of their numbers
        if name in _DATA and result.numel() > 1 and not mark.roots:
            mark.roots = frozenset([result.data_ptr()])  # an input that the code makes for itself
        if name in COINS:
            mark.roots |= {COIN}
        if learned and not mark.recipe and (name in _PRODUCTS or name.startswith("conv")):
            mark.recipe = _start(result.new_empty(0), mark.roots, result.shape)  # a projection in a layout of its own
        if isinstance(mark.recipe, Call) and mark.recipe.name == name:
            self.sites[id(mark.recipe)] = here()
        if name in ("tril", "triu") and not mark.flow:
            root = len(self._triangles) + 1  # no address is this low
            self._triangles[root], mark.roots = here(), mark.roots | {root}
        elif name == "embedding":
            self.lookups.append((mark.roots, here()))
        elif name == "add" and len(operands) == 2 and result.is_floating_point() and min(mark.roots, default=-1) > 0:
            self.sums.append((mark.roots, here()))
        elif name in ("eq", "ne", "gt") and len(args) == 2 and args[0].dtype in (torch.int64, torch.int32):
            constant = number_in(args[1])
            self.comparisons += [] if constant is None else [(self.roots_of(args[0]), int(constant))]

    def _masked_by(self, edit: Edit, operands: Sequence[Tensor]) -> None:
        if edit.cells is not None:
            edit.roots = edit.roots.union(*map(self.roots_of, operands))
            edit.made = next((site for root, site in self._triangles.items() if root in edit.roots), None)

    def _begin(self, flow: Flow, operands: Sequence[Tensor]) -> Edit:
        site = here()
        edit = Edit("product", site, flow.shape, "scores")
        for step in flow.steps:
            kind, cells, number = read_step(step)
            edit = Edit(kind, site, flow.shape, "scores", cells, number, edit)
            self._masked_by(edit, [operand for operand in operands if operand is step.operand])
        self._branches[id(flow.q)] = []
        return edit

    def _matmul(self, left: Tensor, right: Tensor, result: Tensor, steps: Sequence[Step]) -> None:
        flow = self._weights_flow(right)
        if flow and not self._weights_flow(left) and min(left.ndim, right.ndim) > 1:  # tokens as columns: Vᵀ · Aᵀ
            values = self._operand(left).moved(lambda tensor: tensor.mT)
            self._found(Attention(flow, values, right.mT, result.mT), result)
            self._edits[id(right)] = Edit("flip", here(), right.shape, "weights", earlier=self._edits[id(right)])
        else:
            super()._matmul(left, right, result, steps)

    def _found(self, attention: Attention, result: Tensor) -> None:
        super()._found(attention, result)
        self.examined.append(Examined(attention, here(), stack()))

    def _finish(self, examined: Examined, operands: Sequence[Tensor], result: Tensor) -> None:
        flow = examined.attention.flow
        if examined.attention.weights is None:
            examined.last = self._begin(flow, operands)
        else:
            examined.last = next(self._edits.get(id(x)) for x in operands if self._flow(x) is flow)
        examined.branches = self._branches.get(id(flow.q), [])
        mark = self.marks[id(result)]
        mark.recipe = examined.start = _start(result, mark.roots)
        self._results[examined.start] = examined
        if self.alters and not result.sum().isfinite():
            self.saw_nan = True
            result.nan_to_num_(0, 0, 0)
        if len(self.examined) - 1 in self._spoiled:
            result.copy_(torch.rand(result.shape, generator=torch.Generator().manual_seed(0)))

    def _linear(self, x: Tensor, weight: Tensor, bias: Tensor | None, result: Tensor) -> None:
        self._consumed(x)
        super()._linear(x, weight, bias, result)

    def _consumed(self, tensor: Tensor) -> None:
        recipe = self._operand(tensor).recipe
        for start in _starts(recipe) if recipe and len(recipe.roots) == 1 and min(recipe.roots) < 0 else ():
            if (examined := self._results.get(start)) and not examined.joined:
                examined.joined = recipe

    def _summed(self, a: Tensor, b: Tensor) -> None:
        for result, rest in ((a, b), (b, a)):
            roots, others = self.roots_of(result), self.roots_of(rest)
            if roots and max(roots) < 0 and others.isdisjoint(roots):
                self._consumed(result)
                for root in roots:
                    examined = self.examined[-root - 1]
                    examined.residual = examined.residual or others


class Bystander(Examiner):
    """For a run that is not ours to alter."""

    alters = False

    def __init__(self) -> None:
        super().__init__(dropout=True)
        self._calls = 0

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        self._calls += not self.paused
        if self._calls < _MOST_CALLS:
            with suppress(Exception):  # if the error is the script's own, it comes again below
                return super().__torch_function__(func, types, args, kwargs)
        return func(*args, **(kwargs or {}))


def _start(tensor: Tensor, roots: Roots, shape: torch.Size | None = None) -> Start:
    return Start(tensor, tensor.new_empty(0), None, shape or tensor.shape, roots)


def _starts(recipe: Recipe) -> set[Recipe]:
    seen, waiting = set(), [recipe]
    while waiting:
        if (step := waiting.pop()) not in seen:
            seen.add(step)
            waiting += step.recipes() if isinstance(step, Call) else ()
    return {step for step in seen if isinstance(step, Start)}


def _tensors(args: Sequence[Any], kwargs: Mapping[str, Any]) -> Iterator[Tensor]:
    for argument in (*args, *kwargs.values()):
        if isinstance(argument, Tensor):
            yield argument
        elif type(argument) in (list, tuple):
            yield from (item for item in argument if isinstance(item, Tensor))
