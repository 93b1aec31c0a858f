"""Turns the attentions of a run into the heads of a trace: which kind, which layer, and whose tokens."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from torch import Tensor

from ..arithmetic import Array, derive
from ..errors import InputError
from ..head import Head
from ..tokens import Stream, Token
from ..what_if import WhatIf
from .adjustments import Sorted, Sorter
from .arrays import frozen
from .flows import Attention
from .origins import RecipeSource

KINDS = {"encoder": ("encoder", "encoder"), "decoder": ("decoder", "decoder"), "cross": ("decoder", "encoder")}


@dataclass(frozen=True)
class _Item:
    """An attention, and the part of it that belongs to the first item of the batch."""

    attention: Attention
    slots: Sequence[int]  # among the batch and head axes, flattened
    lead: tuple[int, ...]
    ours: Callable[..., Array]
    steps: Sorted

    @property
    def is_cross(self) -> bool:
        q, k = self.attention.flow.q, self.attention.flow.k
        if q.recipe and k.recipe:
            return q.recipe.roots != k.recipe.roots
        return q.tensor.size(-2) != k.tensor.size(-2)

    @property
    def is_causal(self) -> bool:
        visible = self.steps.visible[0]
        return len(visible) > 1 and not np.triu(visible, 1).any() and bool(np.tril(visible, -1).any())


def assemble(
    attentions: Sequence[Attention],
    streams: Mapping[str, Stream],
    *,
    batch: int = 1,
    copy: bool = False,
    what_if: WhatIf | None = None,
) -> tuple[Mapping[str, Stream], tuple[Head, ...]]:
    """The streams with their embeddings and positions, and every head.

    `streams` has the tokens of "encoder", of "decoder" or of both, where they are known. `copy`
    is for code that may still change its tensors afterwards.
    """
    if not attentions:
        raise InputError("no_attention")
    sorter = Sorter()
    items = [_first_item(attention, batch, sorter) for attention in attentions]
    layers = _layers(items)
    kinds = _kinds([layer[0] for layer in layers], next(iter(streams)) if len(streams) == 1 else None)
    made: dict[tuple[str, int], Stream] = {}
    numbers: Counter[str] = Counter()
    heads: list[Head] = []

    def stream(side: str, length: int, attention: Attention | None) -> Stream:
        if (side, length) not in made:
            known = streams.get(side) or (next(iter(streams.values())) if len(streams) == 1 else None)
            if not known or len(known.tokens) != length:
                known = Stream(tuple(Token(str(i), str(i)) for i in range(length)))
            starts = (attention.embeddings, attention.positions) if attention else (None, None)
            embeddings, positions = (_by_token(tensor, length) for tensor in starts)
            made[side, length] = replace(known, embeddings=embeddings, positions=positions)
        return made[side, length]

    for layer, kind in zip(layers, kinds, strict=True):
        (_, rows, columns), (query_side, key_side) = layer[0].steps.visible.shape, KINDS[kind]
        queries, keys = stream(query_side, rows, layer[0].attention), stream(key_side, columns, None)
        first = len(heads)
        for item in layer:
            heads += _heads(item, (kind, numbers[kind], len(heads) - first), queries, keys, copy)
        numbers[kind] += 1

    firsts = {side: next((s for (name, _), s in made.items() if name == side), None) for side in ("encoder", "decoder")}
    ordered = sorted(heads, key=lambda head: list(KINDS).index(head.kind))
    if what_if:
        ordered = [replace(head, what_if=what_if) for head in ordered]
    return {side: found for side, found in firsts.items() if found}, tuple(ordered)


def _first_item(attention: Attention, batch: int, sorter: Sorter) -> _Item:
    flow = attention.flow
    q, k = flow.q.tensor, flow.k.tensor
    lead = np.broadcast_shapes(q.shape[:-2], k.shape[:-2])
    slots = _slots(attention, lead, batch)
    regular = slice(slots[0], slots[-1] + 1, slots[1] - slots[0] if len(slots) > 1 else 1)

    def ours(array: Array, rows: int | None = None) -> Array:
        if rows and array.shape[-2] != rows:  # some code lists the rows of all heads one below another
            array = array.reshape(-1, rows, array.shape[-1])
        if array.ndim == 4 and array.shape[1] == len(slots) == regular.stop:
            return array[0]  # the usual layout, which needs no copy
        if math.prod(array.shape[:-2]) != math.prod(lead):
            array = np.broadcast_to(array, (*lead, *array.shape[-2:]))
        taken = array.reshape(-1, *array.shape[-2:])[regular]
        taken.flags.writeable = False
        return taken

    steps = sorter.sort(flow, (len(slots), q.size(-2), k.size(-2)), partial(ours, rows=q.size(-2)))
    return _Item(attention, slots, lead, ours, steps)


def _slots(attention: Attention, lead: tuple[int, ...], batch: int) -> Sequence[int]:
    if len(lead) != 1:
        return range(math.prod(lead[1:]))
    # Batch and heads share an axis, in either order. The rows of x that each slot was made from tell which.
    if recipe := attention.flow.q.recipe:
        try:
            rows = RecipeSource(recipe, lead).first_rows()
            if 0 in rows:
                return [slot for slot, row in enumerate(rows) if row == 0]
        except RuntimeError:
            pass  # a call that cannot be run again on its own
    return range(lead[0] // batch if lead[0] % batch == 0 else lead[0])


def _layers(items: Sequence[_Item]) -> list[list[_Item]]:
    """Single heads that run one after another on the same input, as from a list of modules, are one layer."""

    def mark(item: _Item) -> object:
        flow = item.attention.flow
        return len(item.slots) == 1 and flow.q.recipe and (flow.q.roots, flow.k.roots, item.steps.visible.shape)

    layers: list[list[_Item]] = []
    for item in items:
        if layers and mark(item) and mark(item) == mark(layers[-1][0]):
            layers[-1].append(item)
        else:
            layers.append([item])
    return layers


def _kinds(items: Sequence[_Item], only: str | None) -> list[str]:
    """Self-attention is a decoder's if cross-attention follows it. With none, it is if it is causal."""
    cross = [item.is_cross for item in items]
    if any(cross):
        following = [*cross[1:], False]
        return [
            "cross" if now else "decoder" if then else "encoder" for now, then in zip(cross, following, strict=True)
        ]
    if only in KINDS:
        return [only] * len(items)
    return ["decoder" if item.is_causal else "encoder" for item in items]


def _heads(item: _Item, place: tuple[str, int, int], queries: Stream, keys: Stream, copy: bool) -> list[Head]:
    (kind, layer, first), attention, steps = place, item.attention, item.steps
    roles = {"q": attention.flow.q, "k": attention.flow.k, "v": attention.v}
    q, k, v = (item.ours(frozen(operand.tensor, copy=copy)) for operand in roles.values())
    output = item.ours(frozen(attention.output, copy=copy), q.shape[-2])
    sources = {role: RecipeSource(operand.recipe, item.lead) for role, operand in roles.items() if operand.recipe}
    if attention.weights is None:
        weights = np.stack(
            [derive(q[h], k[h], steps.for_head(h), steps.visible[h], None).weights for h in range(len(q))]
        )
        weights.flags.writeable = False
    else:
        weights = item.ours(frozen(attention.weights), q.shape[-2])
    return [
        Head(
            kind,
            layer,
            first + h,
            queries,
            keys,
            q[h],
            k[h],
            v[h],
            steps.for_head(h),
            steps.visible[h],
            None if steps.sinks is None else float(steps.sinks[h, 0, 0]),
            weights[h],
            output[h],
            sources,
            slot,
        )
        for h, slot in enumerate(item.slots)
    ]


def _by_token(tensor: Tensor | None, length: int) -> Array | None:
    """The first item's (token, width), from a batch-first or a sequence-first tensor."""
    if tensor is not None and tensor.ndim == 3:
        tensor = tensor[0] if tensor.size(1) == length else tensor[:, 0]
    return frozen(tensor, copy=True) if tensor is not None and tensor.shape[:-1] == (length,) else None
