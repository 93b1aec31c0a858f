"""Can a token read a later one?"""

from collections.abc import Iterator

import numpy as np

from ...capture.arrays import frozen
from ...capture.sites import Site
from ..patterns import ONE_WAY, shape_of
from ..pictures import SHOWN, label, pair, weights_pair
from ..report import Finding
from ..sight import Sight
from ..trial import Result, Trial, differ, other_tokens, passed, places, same_outputs, unchecked

# Any of these lets later tokens through, and has a finding of its own.
_EXPLAINS_A_LEAK = (
    *("weak_fill", "weak_term", "discarded", "mask_late", "mask_unused", "softmax_axis", "split", "join"),
    *("causal_inverted", "sees_next", "misses_self", "padding_inverted", "all_hidden", "cross_swapped"),
)


def check(trial: Trial) -> Iterator[Result]:
    run = trial.run
    for sight, (shape, slot) in trial.shapes.items():
        if shape in ONE_WAY and shape != "causal":
            applied, made = _mask_sites(sight)
            sites = (applied, made) if shape == "causal_inverted" else (made, applied)
            yield _finding(shape, sight, slot, *sites)
        elif shape == "causal" and run.is_cross(sight) and run.stacks:
            picture = weights_pair(sight, slot, np.ones_like(sight.visible[slot]))
            yield Finding("causal_cross", places(*_mask_sites(sight)), {}, picture)

    for sight in _stack(trial):
        shape, slot = trial.shapes[sight]
        if shape not in ONE_WAY and np.triu(sight.meant[slot], 1).any() and not trial.has("mask_unused"):
            # A run that crashed may never have reached the decoder.
            yield unchecked("causal", "crashed") if run.error else _finding("not_causal", sight, slot, sight.site)


def leak(trial: Trial) -> Iterator[Result]:
    if not (stack := _stack(trial)):
        yield unchecked("causal", "too_short")
    elif trial.has("not_causal"):
        return
    elif trial.has(*_EXPLAINS_A_LEAK):
        yield unchecked("causal", "other_fault")
    elif any(trial.shapes[sight][0] != "causal" for sight in stack):
        yield unchecked("causal", "crashed" if trial.run.error else "too_short")
    else:
        yield _leak(trial, stack)


def _stack(trial: Trial) -> list[Sight]:
    run = trial.run
    return [s for s in run.stacks.get(trial.decoder) or run.sights if s in trial.shapes and s not in run.encoder]


def _mask_sites(sight: Sight) -> tuple[Site | None, Site | None]:
    """Where the causal mask is applied, and where it was cut."""
    maskings = [*sight.maskings, *(masking for _, masking in sight.failures)]
    edits = [masking.edit for masking in maskings if shape_of(~masking.cells)[0] in ONE_WAY]
    return (edits[0].site, edits[0].made) if edits else (sight.site, None)


def _finding(case: str, sight: Sight, slot: int, *sites: Site | None) -> Finding:
    later = np.triu(np.nan_to_num(sight.weights(slot)), 1)
    real = sight.meant[slot].any(0) if case == "not_causal" else True
    details = {"share": float(later[0].sum()), "next": float(later[0, 1])}
    return Finding(case, places(*sites), details, weights_pair(sight, slot, np.tri(sight.keys, dtype=bool) & real))


def _leak(trial: Trial, stack: list[Sight]) -> Result:
    """The masks look right. Change each sentence from one place on, and see what moves before that place."""
    side = trial.decoder
    axis = None if side is None else trial.token_axis(side)
    # An encoder that reads the same input rightly sees all of it.
    if side is None or axis is None or trial.run.encoder & set(trial.run.stacks.get(side, ())):
        return passed("causal", "causal_masks")
    given = trial.run.inputs[side]
    first = given.size(axis) // 2 + 1 if given.size(axis) > 2 else 1
    changed = given.clone()
    changed.movedim(axis, 0)[first:] = other_tokens(given, trial.pad_id).movedim(axis, 0)[first:]
    if changed.equal(given) or not (other := trial.experiment({side: changed})):
        return passed("causal", "causal_masks")

    # A query that may see nothing, as padding on the left, gets even weights on every key.
    if not all(sight.visible[:, :first].any(-1).all() for sight in stack):
        return passed("causal", "causal_masks")
    results = [(sight.q.tensor, trial.twin(sight, other).q.tensor, -2, sight.site) for sight in stack]
    lead = given.shape[: given.ndim - given.is_floating_point()]
    for (before, _), (after, _) in list(zip(trial.run.outputs, other.outputs, strict=False))[:1]:
        if before.shape[:-1] == lead and len(set(lead)) == len(lead) and before.shape == after.shape:
            results.append((before, after, axis, stack[-1].examined.site))
    for before, after, along, site in results:
        if differ(before, after).movedim(along, 0)[:first].any():
            if not ((again := trial.experiment()) and same_outputs(trial.run, again)):
                return passed("causal", "causal_masks")  # it moves with no change to its input
            moved = frozen((before - after).abs().movedim(along, 0).flatten(1).amax(1))
            shown = np.arange(len(moved))[max(0, first - SHOWN // 2) :][:SHOWN]
            found, columns = moved[None, shown], [str(token) for token in shown]
            picture = pair(label("moved", first=first), found, found * (shown >= first), [""], columns, "signed")
            return Finding("leak", places(site), {"first": first, "change": float(moved[:first].max())}, picture)
    return passed("causal", first=first)
