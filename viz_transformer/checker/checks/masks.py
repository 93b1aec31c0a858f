"""Does each mask hide what it marks?"""

from collections.abc import Iterator

import numpy as np
import torch

from ...capture.arrays import frozen
from ..patterns import ONE_WAY
from ..pictures import weights_pair
from ..report import Finding, Phrase
from ..sight import DEEP, Masking, Sight
from ..trial import Result, Trial, passed, places, same_outputs, unchecked

MOST_INPUTS = 4  # that are tried one by one


def check(trial: Trial) -> Iterator[Result]:
    for sight in trial.run.sights:
        for case, masking in sight.failures:
            yield _failure(case, sight, masking)
    yield from _unused_inputs(trial)
    masked = any(not sight.visible.all() for sight in trial.run.sights)
    yield passed("masks") if masked else unchecked("masks", "no_mask")


def _failure(case: str, sight: Sight, masking: Masking) -> Finding:
    edit, missed = masking.edit, masking.cells & sight.visible
    slot = int(missed.sum((1, 2)).argmax())
    weights = np.nan_to_num(sight.weights(slot), posinf=0, neginf=0)
    got = Phrase("check_weak_fill.got", {"share": float((weights * missed[slot]).sum(-1).max())})
    details = {
        "fill": _written(edit.number),
        "got": got if missed.any() else Phrase("check_weak_fill.unmarked"),
        "total": float(weights.sum(-1)[missed[slot].any(-1)].min(initial=1)),
    }
    if case == "weak_term" and edit.cells is not None:
        terms = frozen(edit.cells).astype(float)
        details["fill"] = _written(terms[(terms != 0) & (terms > DEEP)][0])
    columns = masking.cells[slot].all(0)
    picture = weights_pair(
        sight,
        slot,
        sight.meant[slot],
        padding=columns if 0 < columns.sum() < sight.keys else None,
        sums=case == "mask_late",
    )
    return Finding(case, places(edit.site), details, picture)


def _written(number: float) -> str:
    """As it stands in code: 1e-9, not 1e-09."""
    return f"{number:g}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")


def _unused_inputs(trial: Trial) -> Iterator[Finding]:
    """A mask that is passed in, and can be turned round with no effect at all, never reaches the scores."""
    run = trial.run
    lengths = {sight.keys for sight in run.sights}
    used = run.ancestors(frozenset().union(*(roots for _, roots in run.outputs)))
    for sight in run.sights:
        used.update(*(edit.roots for edit in sight.edits))
    for number in run.masks[:MOST_INPUTS]:
        mask = run.inputs[number]
        if not mask.ndim or mask.size(-1) not in lengths or number in trial.readers or run.roots[number] in used:
            continue
        low, high = (mask.min(), mask.max()) if mask.numel() else (0, 0)
        causal = any(shape in ONE_WAY for shape, _ in trial.shapes.values())
        square = mask.ndim > 1 and mask.size(-2) == mask.size(-1)
        # The model may make the same mask itself, as torch does with is_causal=True.
        redundant = square and causal and bool((mask == mask.flatten()[0]).eq(torch.ones_like(mask).tril() > 0).all())
        if low == high or redundant or trial.has("discarded", "weak_fill", "weak_term"):
            continue
        other = trial.experiment({number: torch.where(mask == low, high, low)})
        if other and same_outputs(run, other):
            sight = next(sight for sight in run.sights if sight.keys == mask.size(-1))
            details = {"name": trial.name(number), "shape": str(tuple(mask.shape))}
            cells = frozen(mask).reshape(-1, *((sight.keys,) * 2 if square and sight.square else (1, sight.keys)))
            wanted = np.broadcast_to(cells[-1] == cells[-1, 0, 0], sight.visible.shape[1:])
            yield Finding("mask_unused", places(sight.site), details, weights_pair(sight, sight.slots - 1, wanted))
