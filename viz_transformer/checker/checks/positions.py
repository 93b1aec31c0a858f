"""Give the model the same token in every place. What still differs can only be its position."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from ...arithmetic import Array
from ...capture.arrays import frozen
from ...capture.sites import Site
from ..pictures import SHOWN, label, numbered, pair
from ..report import Finding
from ..sight import Sight
from ..subject import Run
from ..trial import Result, Trial, passed, places, unchecked


def check(trial: Trial) -> Iterator[Result]:
    readers = {side: sight for side, sight in trial.readers.items() if side in trial.run.stacks or not trial.run.stacks}
    if not readers:
        yield unchecked("positions", "no_tokens")
        return
    alike = {side: _alike(trial, side) for side in trial.run.inputs if side not in trial.run.masks or side in readers}
    stand_ins = _for_blank_tables(trial)
    if not (run := trial.experiment(alike, stand_ins=stand_ins)):
        yield unchecked("positions", "crashed" if trial.run.error else "refused")
        return
    for side, sight in readers.items():
        twin = trial.twin(sight, run)
        codes = _codes(trial, side, twin)
        if len(np.unique(codes[0])) > (2 if twin.keys > 2 else 1):  # a class token alone makes two
            yield passed("positions")
        elif _is_relative(trial, run, side, twin):
            yield passed("positions", "relative")
        else:
            if len(codes) == 1 and (doubled := _doubled(trial, side, alike, stand_ins)) is not None:
                codes = doubled
            too_short = twin.keys < 3 and not codes.any()
            yield unchecked("positions", "too_short") if too_short else _finding(trial, side, sight, codes)


def layout(trial: Trial) -> Iterator[Result]:
    """Tokens first is a sound layout, and the default of torch's own layers. It is often not meant."""
    for side, sight in trial.readers.items():
        shape = trial.run.inputs[side].shape
        if trial.batch_axis(side) == 1 and shape[0] < shape[1] and not trial.has("positions_batch"):
            details = {"name": trial.name(side), "shape": str(tuple(shape)), "tokens": shape[0], "batch": shape[1]}
            yield Finding("tokens_first", places(sight.site), details)
            return


def _alike(trial: Trial, side: int) -> Tensor:
    given = trial.run.inputs[side]
    if side not in trial.readers and not any(trial.run.side(s.q.roots) == side for s in trial.run.sights):
        # Such as position ids or a class label. Only what differs between sentences has to go.
        first = next(iter(trial.readers))
        batch = trial.batch_axis(first) == 0 and given.ndim and len(given) == len(trial.run.inputs[first])
        return given[:1].expand_as(given).clone() if batch and trial.run.roots[side] in _reads(trial) else given
    if not given.is_floating_point():
        tokens = [token for token in given.unique().tolist() if token != trial.pad_id] or [1]
        return torch.full_like(given, tokens[len(tokens) // 2])
    if given.ndim > 3:  # an image, whose last axis is a row of pixels
        return torch.ones_like(given)
    return torch.randn(given.size(-1), generator=torch.Generator().manual_seed(0)).to(given).expand_as(given).clone()


def _reads(trial: Trial) -> set[int]:
    return set().union(*(sight.k.roots for sight in trial.readers.values()))


def _for_blank_tables(trial: Trial) -> dict[int, Tensor]:
    """A learned table of positions often starts as zeros. Training will fill it, so it is filled here."""
    generator = torch.Generator().manual_seed(0)
    return {
        key: torch.randn(table.shape, generator=generator).to(table)
        for key, (table, _) in trial.run.examiner.parameters.items()
        if table.ndim > 1 and table.numel() and not table.detach().flatten()[-1] and not table.any()
    }


def _codes(trial: Trial, side: int, sight: Sight) -> Array:
    """(sentence, token): equal numbers where the attention's input is equal."""
    projection = sight.projection(sight.k)
    if projection and projection.x.ndim == 3 and sight.keys in projection.x.shape[:2]:
        axes = [axis for axis in (0, 1) if projection.x.size(axis) == sight.keys]
        axis = sight.grouping[0] if sight.grouping else axes[0] if len(axes) == 1 else trial.token_axis(side) or 0
        if len(axes) == 2 and trial.has("split") and not projection.x.diff(dim=axis).any():
            axis = 1 - axis  # scrambled heads do not tell which axis holds the tokens
        vectors = frozen(projection.x.movedim(axis, 1))
    else:
        keys, batch_axis = sight.by_slot(sight.k.tensor), trial.batch_axis(side)
        sentences = None if batch_axis is None else sight.sentences(trial.run.inputs[side].size(batch_axis))
        vectors = keys[:1] if sentences is None else keys[np.unique(sentences, return_index=True)[1]]
    vectors = np.nan_to_num(vectors[:4, : 2 * SHOWN])
    flat = vectors.reshape(-1, vectors.shape[-1])
    same = np.abs(flat[:, None] - flat).max(-1) <= 1e-5 * np.abs(flat).max()
    return np.unique(same.argmax(1), return_inverse=True)[1].reshape(vectors.shape[:2])


def _is_relative(trial: Trial, run: Run, side: int, first: Sight) -> bool:
    """Rotated q and k, or a bias on the scores, in any layer."""
    stack = run.stacks.get(side) or [first]
    if any(e.kind == "add" and e.cells is not None and _is_bias(e.cells) for sight in stack for e in sight.edits):
        return True
    keys = first.by_slot(first.k.tensor)
    if not trial.has("split") and first.keys > 2 and np.ptp(keys[:, 1:], axis=1).max() > 1e-4 * np.abs(keys).max():
        return True
    # Equal keys in a layer that rotates them were turned along some other axis.
    rotates = [bool((source := sight.source(sight.q)) and "rotated" in source.stages) for sight in stack]
    return any(rotates) and (not rotates[0] or trial.has("split"))


def _is_bias(term: Tensor) -> bool:
    rows = term.reshape(-1, *term.shape[-2:])[-1] if term.ndim > 2 else term
    levels = set(rows[rows > -1e3].unique().tolist())
    return len(levels) > 1 and not levels <= {0, 1, 2, -1e-9} and (len(levels) > 2 or 0 not in levels)


def _doubled(trial: Trial, side: int, alike: dict[int, Tensor], stand_ins: dict[int, Tensor]) -> Array | None:
    """A batch of one gets only the first code from a table that runs along the batch. Two sentences show it."""
    axis = trial.batch_axis(side)
    if axis is None:
        return None
    changes = {}
    for number, given in (dict(trial.run.inputs) | alike).items():
        along = axis if number in trial.readers else 0
        doubles = given.ndim > along and given.size(along) == 1
        changes[number] = torch.cat([given, given], along) if doubles else given
    run = trial.experiment(changes, stand_ins=stand_ins)
    return _codes(trial, side, trial.twin(trial.readers[side], run)) if run else None


def _finding(trial: Trial, side: int, sight: Sight, codes: Array) -> Finding:
    along_batch = (codes != codes[:1]).any() and (codes == codes[:, :1]).all()
    found = codes[:3, :SHOWN]
    wanted = np.broadcast_to(np.arange(found.shape[1]), found.shape)
    picture = pair(label("codes"), found, wanted, numbered("sentence", len(found)), look="tokens")
    details = {"input": trial.name(side), "shape": str(tuple(trial.run.inputs[side].shape)), "tokens": sight.keys}
    if along_batch:
        return Finding("positions_batch", places(_added_at(trial, side), sight.site)[:1], details, picture)
    return Finding("positions_none", places(_entered_at(trial, side), sight.site)[:1], details, picture)


def _added_at(trial: Trial, side: int) -> Site | None:
    root = trial.run.roots[side]
    return next((site for roots, site in trial.run.examiner.sums if root in roots), None)


def _entered_at(trial: Trial, side: int) -> Site | None:
    root = trial.run.roots[side]
    return next((site for roots, site in trial.run.examiner.lookups if root in roots), None)
