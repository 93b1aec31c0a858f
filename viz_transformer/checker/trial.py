"""What each check is given: the first pass, what has been found so far, and a way to make experiments."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from ..capture.scripts import Arguments
from ..capture.sites import Site
from .patterns import ONE_WAY, shape_of
from .report import Expect, Finding, Note, Phrase, Place
from .sight import Sight
from .subject import MOST_PASSES, Run, Subject

type Result = Finding | Note


@dataclass(eq=False)
class Trial:
    run: Run
    expect: Expect
    subject: Subject | None = None  # None for attention outside any module, which cannot be run again
    built: Mapping[Any, Arguments] = field(default_factory=dict)  # by module, and the latest by class
    results: list[Result] = field(default_factory=list)
    _axes: dict[int, int | None] = field(default_factory=dict)

    def has(self, *cases: str) -> bool:
        return any(isinstance(result, Finding) and result.case in cases for result in self.results)

    def name(self, side: int | None) -> str:
        return self.subject.name(side) if self.subject and side is not None else "?"

    def experiment(self, changes: Mapping[int, Tensor] | None = None, **options: Any) -> Run | None:
        """Another pass, if the model takes it and runs the same attentions."""
        if not self.subject or self.run.error or self.subject.passes >= MOST_PASSES:
            return None
        run = self.subject.run(changes, **options)
        return None if run.error or len(run.sights) != len(self.run.sights) else run

    def twin(self, sight: Sight, other: Run) -> Sight:
        """The same attention in another pass."""
        return other.sights[self.run.sights.index(sight)]

    @cached_property
    def shapes(self) -> dict[Sight, tuple[str, int]]:
        """Of each square mask, as it was meant."""
        return {sight: shape_of(sight.meant) for sight in self.run.sights if sight.square and sight.keys > 1}

    def is_one_way(self, side: int | None) -> bool:
        return any(self.shapes.get(sight, ("",))[0] in ONE_WAY for sight in self.run.stacks.get(side, ()))

    @cached_property
    def decoder(self) -> int | None:
        """The side that a causal mask belongs to."""
        sides = list(self.run.stacks) or [self.run.sides(sight)[0] for sight in self.run.sights]
        return next((side for side in reversed(sides) if self.is_one_way(side)), sides[-1])

    @cached_property
    def readers(self) -> dict[int, Sight]:
        """For each input that holds tokens, the first attention whose keys stand for them."""
        readers: dict[int, Sight] = {}
        for sight in self.run.sights:
            if (side := self.run.side(sight.k.roots)) is not None:
                readers.setdefault(side, sight)
        return readers

    def token_axis(self, side: int) -> int | None:
        """The axis of an input that attention runs along."""
        if side not in self._axes:
            given, sight = self.run.inputs[side], self.readers.get(side)
            sizes = torch.Size(given.shape[:-1]) if given.is_floating_point() else given.shape
            axes = [axis for axis, size in enumerate(sizes) if sight and size == sight.keys]
            if sight and sight.grouping and len(sizes) < 3:  # the other axis must be the batch
                batch = int(sight.grouping[1].max()) + 1
                axes = axes if sizes.numel() == batch * sight.keys else []
            if sight and axes == [0, 1] and len(sizes) == 2 and sight.keys > 1:
                axes = [self._by_experiment(side, sight)]
            self._axes[side] = axes[-1] if axes else None
        return self._axes[side]

    def _by_experiment(self, side: int, sight: Sight) -> int:
        """Change input[0]. If that is a sentence, the other sentences' heads stay as they are."""
        changed = self.run.inputs[side].clone()
        changed[0] = other_tokens(self.run.inputs[side], self.pad_id)[0]
        if not (other := self.experiment({side: changed})):
            return sight.grouping[0] if sight.grouping else 1
        twin = self.twin(sight, other)
        return int(not (sight.by_slot(sight.k.tensor) != twin.by_slot(twin.k.tensor)).any((1, 2)).all())

    def batch_axis(self, side: int) -> int | None:
        given, axis = self.run.inputs[side], self.token_axis(side)
        return 1 - axis if axis is not None and given.ndim - given.is_floating_point() == 2 else None

    @cached_property
    def own_pad_id(self) -> int | None:
        """The number that the model itself compares its token ids with."""
        roots = {self.run.roots[side] for side in self.readers}
        return next(
            (number for compared, number in self.run.examiner.comparisons if compared and compared <= roots), None
        )

    @property
    def pad_id(self) -> int | None:
        return self.own_pad_id if self.expect.pad_id is None else int(self.expect.pad_id)


def other_tokens(given: Tensor, pad_id: int | None) -> Tensor:
    """Something else in each place, which the model is sure to accept. Padding stays."""
    if given.is_floating_point():
        noise = torch.randn(given.shape, generator=torch.Generator().manual_seed(0)).to(given)
        return given + noise * (float(given.detach().float().square().mean().sqrt().nan_to_num()) or 1)
    known = [token for token in given.unique().tolist() if token != pad_id] or [1]
    last = known[-1] if len(known) > 1 else known[0] - 1 if known[0] > 1 else known[0] + 1
    others = torch.where(given == last, known[0], last).to(given)
    return others if pad_id is None else torch.where(given == pad_id, given, others)


def differ(a: Tensor, b: Tensor) -> Tensor:
    """Where two results differ by more than rounding."""
    noise = 1e-4 if a.dtype in (torch.float32, torch.float64) else 3e-2
    a, b = a.float().nan_to_num(0, 0, 0), b.float().nan_to_num(0, 0, 0)
    return (a - b).abs() > noise * a.abs().max()


def same_outputs(one: Run, other: Run) -> bool:
    pairs = list(zip(one.outputs, other.outputs, strict=False))
    return bool(pairs) and all(a.shape == b.shape and a.nan_to_num().equal(b.nan_to_num()) for (a, _), (b, _) in pairs)


def places(*sites: Site | None) -> tuple[Place, ...]:
    return tuple(Place(*site, site.code) for site in dict.fromkeys(sites) if site)


def passed(check: str, key: str = "", **details: object) -> Note:
    return Note(check, True, Phrase(f"check_passed.{key or check}", details))


def unchecked(check: str, why: str, **details: object) -> Note:
    return Note(check, False, Phrase(f"check_unchecked.{why}", details))
