"""Makes a what-if happen, by changing the arguments of torch calls. Like all watching, it is one thread's alone."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

import torch
from torch import Tensor, nn

from ..errors import InputError
from ..model.masks import causal_mask
from ..what_if import WhatIf
from .flows import HIDES, Attention, Flow, Step
from .following import Follower, name_of

type Place = tuple[str, int]  # a kind and a layer


class WeightChanger(Follower):
    """Steps in where an attention's weights are about to meet its values."""

    reached = 0  # attentions so far
    keeps = True  # them, for a trace

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        if name_of(func) in ("matmul", "bmm") and len(args) == 2 and (flow := self._weights_flow(args[0])):
            weights, flow = self.changed(args[0], flow)
            self.marks.put(weights, self._operand(args[0]).roots, flow=flow)
            args = weights, args[1]
            self.reached += 1
        return super().__torch_function__(func, types, args, kwargs)

    def changed(self, weights: Tensor, flow: Flow) -> tuple[Tensor, Flow]:
        raise NotImplementedError

    def _found(self, attention: Attention, result: Tensor) -> None:
        if self.keeps:
            super()._found(attention, result)
        else:
            self._entrance.take()

    def check_all_were_reached(self) -> None:
        if self.reached != len(self.attentions):
            raise InputError("cannot_alter")


class Alterer(WeightChanger):
    """For a batch of one. `places` names the attentions in running order."""

    def __init__(self, what_if: WhatIf, places: Sequence[Place]) -> None:
        super().__init__()
        self._what_if, self._places = what_if, places
        self._in_terms = not what_if.positions or what_if.causal is False
        self._cached = 0  # rows that came before those of this pass

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        name = name_of(func)
        if (
            self._in_terms
            and name in ("add", "mul")
            and len(args) == 2
            and all(isinstance(arg, Tensor) for arg in args)
        ):
            changed = self._term if name == "add" else self._factor
            args = changed(args[0], args[1]), changed(args[1], args[0])
        return super().__torch_function__(func, types, args, kwargs)

    def _term(self, term: Tensor, rest: Tensor) -> Tensor:
        if not self._what_if.positions and self._entrance.is_code(self._operand(term), rest):
            return torch.zeros_like(term)
        # T5 adds its mask to its bias, which would leave no bias for the keys that come into sight.
        if self._what_if.causal is False and _is_additive_mask(term):
            return torch.maximum(term, term.mT)
        return term

    def _factor(self, table: Tensor, x: Tensor) -> Tensor:
        """A rotation multiplies by tables with a row for each position. Position 0's row turns nothing."""
        if self._what_if.positions or table.ndim < 2 or isinstance(table, nn.Parameter):
            return table
        ours, theirs = self._operand(table), self._operand(x)
        if ours.recipe or not theirs.recipe or not ours.roots.isdisjoint(theirs.roots):
            return table
        first = table.flatten(0, -2)[0]
        return first.expand_as(table) if (first == first[0]).all() else table

    @property
    def _place(self) -> Place:
        """While a model writes, its encoder runs once, and its decoder again and again."""
        once = sum(kind == "encoder" for kind, _ in self._places)
        again = len(self._places) - once
        return self._places[self.reached if self.reached < once or not again else once + (self.reached - once) % again]

    def changed(self, weights: Tensor, flow: Flow) -> tuple[Tensor, Flow]:
        what_if, (kind, _) = self._what_if, self._place
        steps = list(flow.steps)
        if what_if.scale is not None:
            steps = _rescaled(steps, what_if.scale)
        if not what_if.positions:
            steps = [
                step._replace(kind="show", operand=step.operand > HIDES) if step.kind == "add" else step
                for step in steps
            ]
        if what_if.causal is False and kind == "decoder":
            steps = [_mirrored(step) for step in steps]
        visible = self._still_visible(weights)
        if visible is None and all(new is old for new, old in zip_longest(steps, flow.steps)):
            return weights, flow
        if visible is not None:
            steps.append(Step("show", visible, weights.shape))
        flow = replace(flow, steps=tuple(steps))
        return _weights(flow, weights.shape), flow

    def _still_visible(self, weights: Tensor) -> Tensor | None:
        (kind, layer), what_if = self._place, self._what_if
        visible = torch.ones(weights.shape, dtype=torch.bool)
        by_head = visible.view(-1, *weights.shape[-2:])
        if kind == "decoder":
            self._cached = weights.size(-1) - weights.size(-2)
        if what_if.causal and kind == "encoder":
            by_head &= causal_mask(weights.size(-1))
        by_head[[head for *place, head in what_if.heads_off if place == [kind, layer]]] = False
        for its_kind, its_layer, head, query, key in what_if.blocked:
            if its_kind == kind and its_layer in (None, layer) and (row := query - self._cached) >= 0:
                # As slices, since the decoder may not have written that row yet.
                by_head[slice(None) if head is None else head, row : row + 1, key : key + 1] = False
        return None if visible.all() else visible


class Drafter(Alterer):
    """For writing with a cache. A cached step has no row for position 0, so it cannot undo a rotation: a draft
    must be checked by a whole pass."""

    keeps = False


def _is_additive_mask(term: Tensor) -> bool:
    if term.ndim < 2 or term.size(-1) != term.size(-2) or not term.is_floating_point():
        return False
    hidden = term <= HIDES
    return bool(hidden.any() and (hidden | (term == 0)).all())


def _mirrored(step: Step) -> Step:
    """A query may see a later key if that key could see it, so a sliding window keeps its width."""
    if step.kind in ("show", "hide"):
        visible = (step.operand == (step.kind == "show")).expand(step.shape)
        return Step("show", visible | visible.mT, step.shape)
    if step.kind == "add":
        hidden = (step.operand <= HIDES).expand(step.shape)
        if not torch.equal(hidden, hidden.mT):  # a mask that came already folded into a bias
            raise InputError("cannot_alter")
    return step


def _rescaled(steps: list[Step], scale: float) -> list[Step]:
    """The factors just before and after a tanh are a soft cap's, and stay."""
    end = next((i - 1 for i, step in enumerate(steps) if step.kind == "tanh"), len(steps))
    own = [i for i in range(end) if steps[i].kind == "scale"]
    kept = [step for i, step in enumerate(steps) if i not in own]
    kept.insert(own[0] if own else 0, Step("scale", scale))
    return kept


def _weights(flow: Flow, shape: torch.Size) -> Tensor:
    scores = (flow.q.tensor @ flow.k.tensor.mT).reshape(shape)
    sink = torch.full((*shape[:-1], 1), -torch.inf)
    for kind, operand, its_shape in flow.steps:
        if kind in ("scale", "tanh"):
            scores = scores * operand if kind == "scale" else scores.tanh()
        elif kind == "sink":
            sink = operand.expand(its_shape).reshape(sink.shape)
        else:
            term = operand.expand(its_shape).reshape(shape)
            visible = term > HIDES if kind == "add" else term == (kind == "show")
            scores = (scores + term if kind == "add" else scores).masked_fill(~visible, -torch.inf)
    # A row with no visible key is 0 / 0, and attends to nothing.
    return torch.cat([scores, sink], dim=-1).softmax(-1)[..., :-1].masked_fill(scores == -torch.inf, 0)
