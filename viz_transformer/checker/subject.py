"""A model with its inputs, and the passes that are made through it."""

import copy
import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils._pytree import keystr, tree_flatten_with_path, tree_unflatten

from ..capture.examining import Examiner
from ..capture.flows import HIDES
from ..capture.following import watch
from ..capture.marks import Roots
from ..capture.nans import tensors_in
from ..capture.scripts import Arguments
from ..capture.sheltering import random_state, sheltered
from ..capture.sites import enter, users_signature
from .sight import Sight

MOST_PASSES = 20


@dataclass(eq=False)
class Run:
    """One watched pass. Inputs are known by their number among the call's arguments."""

    examiner: Examiner
    inputs: Mapping[int, Tensor] = field(default_factory=dict)
    roots: Mapping[int, int] = field(default_factory=dict)  # of each input
    outputs: list[tuple[Tensor, Roots]] = field(default_factory=list)
    returned: bool = True  # anything but None
    registered: set[int] = field(default_factory=set)  # the ids of the model's parameters
    drew: bool = False  # any random number
    error: Exception | None = None

    @cached_property
    def sights(self) -> list[Sight]:
        """Each attention once. Weights that are also multiplied with a table of positions are still one."""
        firsts: dict[int, Sight] = {}
        for number, examined in enumerate(self.examiner.examined):
            flow = examined.attention.flow
            if flow.k.roots and examined.last and flow.q.tensor.numel() and flow.k.tensor.numel():
                firsts.setdefault(id(examined.last), Sight(number, examined, self.examiner.sites))
        return list(firsts.values())

    @cached_property
    def masks(self) -> list[int]:
        """The inputs that hold nothing but yes and no."""
        return [number for number, tensor in self.inputs.items() if _is_mask(tensor)]

    def side(self, roots: Roots) -> int | None:
        """The input whose tokens a tensor stands for: the one that reaches it by the residual sums."""
        direct = [number for number, root in self.roots.items() if root in roots and self.inputs[number].ndim]
        if direct and (tokens := [number for number in direct if number not in self.masks]):
            return max(tokens, key=lambda number: self.inputs[number].ndim > 1)
        if (latest := min(roots, default=0)) < 0:
            return self.side(self.examiner.examined[-latest - 1].attention.flow.q.roots)
        return direct[0] if direct else None

    def sides(self, sight: Sight) -> tuple[int | None, int | None]:
        """Of its queries and of its values."""
        return self.side(sight.q.roots), self.side(sight.v.roots)

    def is_cross(self, sight: Sight) -> bool:
        queries, values = self.sides(sight)
        earlier = [{root for root in operand.roots if root < 0} for operand in (sight.q, sight.v)]
        return queries != values or earlier[0] != earlier[1] or not sight.square

    def ancestors(self, roots: Roots) -> set[int]:
        """The roots, with those of every attention among them."""
        found, waiting = set(), list(roots)
        while waiting:
            if (root := waiting.pop()) not in found:
                found.add(root)
                if root < 0:
                    attention = self.examiner.examined[-root - 1].attention
                    waiting += attention.flow.q.roots | attention.flow.k.roots | attention.v.roots
        return found

    @cached_property
    def encoder(self) -> set[Sight]:
        """What leads to the first cross-attention's values, and not to its queries. Both may start at one input."""
        cross = next(filter(self.is_cross, self.sights), None)
        roots = self.ancestors(cross.v.roots) - self.ancestors(cross.q.roots) if cross else set()
        return {sight for sight in self.sights if -sight.number - 1 in roots}

    @cached_property
    def stacks(self) -> dict[int | None, list[Sight]]:
        """The self-attentions of each side, in running order."""
        stacks: dict[int | None, list[Sight]] = {}
        for sight in self.sights:
            if not self.is_cross(sight):
                stacks.setdefault(self.sides(sight)[0], []).append(sight)
        return stacks


class Subject:
    def __init__(self, call: Callable[..., Any], arguments: Arguments) -> None:
        self.call, self.arguments = call, arguments
        owner = getattr(call, "__self__", call)  # of a method such as model.encode
        self.module = owner if isinstance(owner, nn.Module) else None
        self.models = self.module if self.module is not None else nn.ModuleList(_held_by(call))
        leaves, self._form = tree_flatten_with_path(arguments)
        self._paths, self.leaves = [path for path, _ in leaves], [leaf for _, leaf in leaves]
        self.inputs = {number: leaf for number, leaf in enumerate(self.leaves) if isinstance(leaf, Tensor)}
        self.passes = 0

    @cached_property
    def signature(self) -> inspect.BoundArguments | None:
        function = self.call.forward if isinstance(self.call, nn.Module) else self.call
        with suppress(TypeError, ValueError):
            return users_signature(function).bind(*self.arguments[0], **self.arguments[1])
        return None

    def name(self, number: int) -> str:
        """What `forward` calls an input."""
        _, key, *inner = self._paths[number]
        parameters = self.signature.signature.parameters.values() if self.signature else []
        names = [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
        place = getattr(key, "idx", None)
        name = key.key if place is None else names[place] if place < len(names) else f"args[{place}]"  # type: ignore[attr-defined]
        return f"{name}{keystr(tuple(inner))}"

    def copies(self, changes: Mapping[int, Tensor]) -> dict[int, Tensor]:
        """The model may work in place. In attention(x, x, x) one x stays one, but model(ids, ids) has two sides."""
        made: dict[int, Tensor] = {}
        copies = {}
        for number, given in self.inputs.items():
            key = id(given) if given.is_floating_point() else number
            if key not in made:
                made[key] = changes.get(number, given).detach().clone()
            copies[number] = made[key]
        return copies

    def forward(self, inputs: Mapping[int, Tensor]) -> Any:
        self.passes += 1
        leaves = [inputs[n] if n in inputs else self._fresh(leaf) for n, leaf in enumerate(self.leaves)]
        args, kwargs = tree_unflatten(leaves, self._form)
        return enter(self.call, *args, **kwargs)

    def _fresh(self, argument: Any) -> Any:
        """An object such as a cache of keys and values would grow with each pass."""
        if hasattr(argument, "__dict__") and not callable(argument):
            with suppress(Exception):  # not everything can be copied
                return copy.deepcopy(argument, {id(part): part for part in self.models.modules()})
        return argument

    def run(self, changes: Mapping[int, Tensor] | None = None, seed: int = 0, **options: Any) -> Run:
        """A watched pass, with some inputs replaced. `options` are the examiner's."""
        examiner = Examiner(**options)
        with sheltered(self.models, seed):
            inputs = self.copies(changes or {})
            roots = {number: examiner.takes(tensor) for number, tensor in inputs.items()}
            run = Run(examiner, {**self.inputs, **(changes or {})}, roots)
            before = random_state()
            try:
                with watch(examiner):
                    output = self.forward(inputs)
                    examiner.paused = True
                    run.outputs = [(tensor, examiner.gives(tensor)) for tensor in tensors_in(output)]
                    run.returned = output is not None
            except Exception as error:  # the user's code may raise anything
                run.error = error
            run.drew = random_state() != before
            run.registered = set(map(id, self.module.parameters())) if self.module is not None else set()
        return run


def _held_by(function: Callable[..., Any]) -> list[nn.Module]:
    """The modules that a lambda, a partial or a plain object calls, which also belong in eval mode."""
    values = [getattr(function, "func", None), *getattr(function, "args", ())]
    values += getattr(getattr(function, "__self__", function), "__dict__", {}).values()
    with suppress(TypeError, ValueError):
        names = inspect.getclosurevars(function)
        values += [*names.nonlocals.values(), *names.globals.values()]
    return [value for value in values if isinstance(value, nn.Module)]


def _is_mask(tensor: Tensor) -> bool:
    if tensor.dtype == torch.bool:
        return True
    return not tensor.is_complex() and bool(((tensor == 0) | (tensor == 1) | (tensor <= HIDES)).all())
