"""One attention as the checks see it. Arrays are (slot, query, key); a slot is one head of one sentence."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from ..arithmetic import Adjustment, Array, derive
from ..capture.arrays import frozen
from ..capture.edits import Edit
from ..capture.examining import COIN, Examined
from ..capture.origins import RecipeSource
from ..capture.recipes import Linear, Operand
from ..capture.sites import Site
from .patterns import ONE_WAY, shape_of

DEEP = -20  # a score that is lowered by this much keeps two billionths of its weight
FIRST_LABEL = 2**20  # far above any number that a cache or a zero row could put among the labels


@dataclass(frozen=True)
class Masking:
    """An edit that singles out some cells."""

    edit: Edit
    cells: Array
    hides: bool


class Sight:
    def __init__(self, number: int, examined: Examined, sites: Mapping[int, Site | None]) -> None:
        assert examined.last
        self.number, self.examined, self.sites = number, examined, sites
        self.edits = list(examined.last.chain())[::-1]
        flow = examined.attention.flow
        # Scores that were transposed on the way were made as k·qᵀ.
        self.q, self.k = (flow.k, flow.q) if self.is_flipped(self.edits[0]) else (flow.q, flow.k)
        self.v = examined.attention.v
        self.lead = np.broadcast_shapes(self.q.tensor.shape[:-2], self.k.tensor.shape[:-2])
        self.slots, self.d_k = math.prod(self.lead), self.q.tensor.size(-1)
        self.queries, self.keys = self.q.tensor.size(-2), self.k.tensor.size(-2)
        self.square = self.queries == self.keys
        self.site = self.edits[0].site  # of q·kᵀ

    def is_flipped(self, edit: Edit) -> bool:
        later = self.edits[self.edits.index(edit) + 1 :] if edit in self.edits else []
        return sum(other.kind == "flip" for other in later) % 2 == 1

    def by_slot(self, tensor: Tensor) -> Array:
        """(…, rows, columns) → (slot, rows, columns)"""
        array = frozen(tensor)
        if math.prod(array.shape[:-2]) != self.slots:
            array = np.broadcast_to(array, (*self.lead, *array.shape[-2:]))
        return array.reshape(self.slots, *array.shape[-2:])

    def spread(self, array: Array, edit: Edit) -> Array:
        """An edit's operand over all the cells, as (slot, query, key)."""
        array = np.broadcast_to(array, edit.shape)
        if order := self.examined.attention.flow.order:
            array = array.transpose(order)
        array = array.reshape(self.slots, -1, array.shape[-1])
        return (array.swapaxes(1, 2) if self.is_flipped(edit) else array)[..., : self.keys]  # without a sink's column

    def masking(self, edit: Edit) -> Masking | None:
        if edit.cells is None or edit.kind == "softmax" or (COIN in edit.roots and edit.phase == "weights"):
            return None
        operand, before = frozen(edit.cells), edit.phase == "scores"
        renormalised = edit.phase == "powers" or (edit in self.edits and self.is_divided_after(edit))
        if edit.kind == "fill":
            hides = edit.number <= DEEP if before else renormalised and edit.number == 0
            return Masking(edit, self.spread(operand, edit), hides)
        if edit.kind == "multiply":
            is_mask = ((operand == 0) | (operand == 1)).all()
            return Masking(edit, self.spread(operand == 0, edit), not before and renormalised) if is_mask else None
        sunk = operand <= 50 * DEEP
        levels = np.unique(operand[~sunk].astype(float)) if operand.size > 1 else np.zeros(1)
        if len(levels) == 2 and levels[0] - levels[1] <= DEEP and not sunk.any():
            sunk = operand == levels[0]
        return Masking(edit, self.spread(sunk, edit), before) if sunk.any() else None

    def is_divided_after(self, edit: Edit) -> bool:
        return any(other.kind == "divide" for other in self.edits[self.edits.index(edit) + 1 :])

    @cached_property
    def maskings(self) -> list[Masking]:
        shared = {edit.memory for edit in self.edits}
        aside = [edit for edit in self.examined.branches if edit not in self.edits and edit.phase == "scores"]
        through_views = [edit for edit in aside if edit.in_place and edit.memory in shared]  # as on scores.data
        return [masking for edit in self.edits + through_views if (masking := self.masking(edit))]

    @cached_property
    def visible(self) -> Array:
        """What the masks really leave."""
        hidden = [masking.cells for masking in self.maskings if masking.hides]
        # A mask that was put into slices of the scores shows only in what softmax was given.
        hidden += [self.spread(frozen(e.cells), e) for e in self.edits if e.kind == "softmax" and e.cells is not None]
        visible = np.ones((self.slots, self.queries, self.keys), bool)
        for cells in hidden:
            visible &= ~cells
        return visible

    @cached_property
    def failures(self) -> list[tuple[str, Masking]]:
        """The masks that hide nothing, each with the case that says why."""
        failures = []
        for masking in self.maskings:
            edit, missed = masking.edit, masking.cells & self.visible
            if masking.hides:
                continue
            if edit.phase != "scores":
                if (missed & ~masking.cells.all(-1, keepdims=True)).any():  # to blank a whole row is sound
                    failures.append(("mask_late", masking))
            elif missed.any() or (edit.number and not masking.cells.any()):
                failures.append(("weak_fill", masking))
        for edit in self.edits:
            if cells := self._nudged(edit):
                failures.append(("weak_term", cells))
        for edit in self.examined.branches:
            dropped = None if edit.reaches_softmax or edit.in_place or edit.phase != "scores" else self.masking(edit)
            if dropped and dropped.hides and ((dropped.cells & self.visible).any() or not dropped.cells.any()):
                failures.append(("discarded", dropped))
        return failures

    def _nudged(self, edit: Edit) -> Masking | None:
        """A term of zeros and one small number is a mask. A position bias has many numbers."""
        if edit.kind != "add" or edit.cells is None or edit.phase != "scores" or self.keys < 3:
            return None
        term = frozen(edit.cells).astype(float)
        levels = set(np.unique(term[term > DEEP]).tolist())
        if not (0 in levels and (len(levels) == 2 or levels == {0, 1, 2})):  # two masks may have been summed
            return None
        # Either number may stand for "hide". Take the reading that makes a causal mask, or else shows the first key.
        readings = [self.spread(((term == term.flat[0]) == first) & (term > DEEP), edit) for first in (False, True)]
        shapes = [shape_of(~cells)[0] if self.square else "open" for cells in readings]
        cells = readings[min((0, 1), key=lambda i: (*ONE_WAY, shapes[i]).index(shapes[i]))]
        return Masking(edit, cells, False) if (cells & self.visible).any() else None

    @cached_property
    def meant(self) -> Array:
        """What would be visible if every mask worked."""
        meant = self.visible
        for _, masking in self.failures:
            meant = meant & ~masking.cells
        return meant

    @cached_property
    def scale(self) -> float:
        """What q·kᵀ is multiplied by before softmax."""
        return math.prod(edit.number for edit in self.edits if edit.kind == "scale" and edit.phase == "scores")

    def weights(self, slot: int) -> Array:
        """The model's own, or derived from its arguments if a fused kernel kept them."""
        if (weights := self.examined.attention.weights) is None:
            return self.weights_if(slot, self.visible[slot], terms=True)
        return self.by_slot(weights)[slot]

    def weights_if(self, slot: int, visible: Array, scale: float | None = None, *, terms: bool = False) -> Array:
        """From the model's q and k. With `terms`, also from all that it adds to the scores."""
        steps = [Adjustment("scale", self.scale if scale is None else scale)]
        for edit in self.edits:
            if edit.kind == "add" and edit.phase == "scores" and edit.cells is not None:
                term = self.spread(frozen(edit.cells), edit)[slot].astype(float)
                if terms or len(np.unique(term)) > 3:  # a position bias
                    steps.append(Adjustment("bias", np.where(term > 50 * DEEP, term, 0)))
        q, k = (self.by_slot(operand.tensor)[slot] for operand in (self.q, self.k))
        return derive(q, k, steps, visible, None).weights

    def source(self, operand: Operand) -> RecipeSource | None:
        return RecipeSource(operand.recipe, self.lead) if operand.recipe else None

    def projection(self, operand: Operand) -> Linear | None:
        """Where q, k or v began, if that has a row for each token."""
        source = self.source(operand)
        first = source and source.line()[0]
        return first if isinstance(first, Linear) and first.x.ndim > 1 else None

    def rows_of(self, operand: Operand) -> Array | None:
        """For each number of q, k or v, the row of the layer's input that it came from, or a negative number."""
        source = self.source(operand)
        labels = source.follow(_row_labels) if source and self.projection(operand) else None
        return None if labels is None else self.by_slot(labels).astype(np.int32) - FIRST_LABEL

    @cached_property
    def grouping(self) -> tuple[int, Array] | None:
        """If the keys were made from (sentence, token, width) or (token, sentence, width): the axis of
        the tokens there, and each slot's sentence."""
        rows, projection = self.rows_of(self.k), self.projection(self.k)
        if rows is None or projection is None or len(projection.shape) != 3 or rows.min() < 0:
            return None
        places = np.divmod(rows[:, :, 0], projection.shape[1])
        for axis in (1, 0):
            if projection.shape[axis] == self.keys and (places[axis] == np.arange(self.keys)).all():
                return axis, places[1 - axis][:, 0]
        return None

    def sentences(self, batch: int) -> Array | None:
        """Each slot's place in a batch of this size."""
        if self.grouping and self.grouping[1].max() == batch - 1:
            return self.grouping[1]
        return np.arange(self.slots) // (self.slots // batch) if self.slots % batch == 0 else None


def _row_labels(linear: Linear) -> Tensor:
    rows = torch.arange(linear.shape[:-1].numel(), dtype=torch.float32, device=linear.x.device) + FIRST_LABEL
    return rows.view(*linear.shape[:-1], 1).expand(linear.shape)
