"""Do Q, K and V come from the right side, and does every attention reach the output?"""

from collections.abc import Iterator

from ..pictures import label, pair
from ..report import Finding, Picture, Place
from ..sight import Sight
from ..subject import Run
from ..trial import Result, Trial, other_tokens, passed, places, unchecked


def cross(trial: Trial) -> Iterator[Result]:
    run = trial.run
    for sight in run.sights:
        queries, values = run.sides(sight)
        keys = run.side(sight.k.roots)
        if queries is None or values is None or not run.stacks or queries == keys == values:
            continue
        residual = sight.examined.residual and run.side(sight.examined.residual)
        one_way = trial.is_one_way(values) and not trial.is_one_way(queries)
        swapped = queries != values and (residual == values or one_way)
        if swapped or (keys != values and len(run.stacks) == 2 and {keys, values} <= set(run.stacks)):
            source, target = (queries, values) if swapped else (keys if queries == values else values, queries)
            names = {"source": trial.name(source), "target": trial.name(target)}
            found = [[trial.name(side)] for side in (queries, keys, values)]
            wanted = [[names["target"]], [names["source"]], [names["source"]]]
            picture = pair(label("sides"), found, wanted, ["Q", "K", "V"], [label("from")])
            yield Finding("cross_swapped" if swapped else "cross_mixed", _called_at(run, sight), names, picture)
        elif keys == values:
            yield passed("cross", target=trial.name(queries), source=trial.name(values))


def reach(trial: Trial) -> Iterator[Result]:
    """What is made from what only raises a suspicion. Scrambling the suspect, to no effect, confirms it."""
    run = trial.run
    if not run.outputs or trial.has("cross_swapped", "cross_mixed"):
        yield unchecked("reach", "crashed" if run.error else "other_fault" if run.outputs else "no_output")
        return
    ancestors = [run.ancestors(roots) for _, roots in run.outputs]
    reached = set().union(*ancestors)
    # A model may also hand back its encoder's output or maps. Those do not count as using it.
    decoder = {_root(sight) for sight in run.stacks.get(trial.decoder, ())} if len(run.stacks) > 1 else set()
    maps = {(sight.queries, sight.keys) for sight in run.sights}
    results = [i for i, (tensor, _) in enumerate(run.outputs) if not i or tuple(tensor.shape[-2:]) not in maps]
    final = [i for i in results if ancestors[i] & decoder and trial.is_one_way(trial.decoder)] or results
    needed = set().union(*(ancestors[i] for i in final))

    for side, stack in run.stacks.items():
        suspect = len(run.stacks) > 1 and side != trial.decoder and needed.isdisjoint(map(_root, stack))
        if suspect and _unmoved(run, trial.experiment(spoiled={sight.number for sight in stack}), final):
            yield _encoder_unused(trial, side)
            return
    for number, given in run.inputs.items():  # a decoder on its own, which is given the encoder's output
        suspect = run.roots[number] not in reached and len(run.sights) > 1 and _is_memory(trial, number)
        if suspect and _unmoved(run, trial.experiment({number: other_tokens(given, None)}), final):
            yield _encoder_unused(trial, number)
            return
    lost = [sight for sight in run.sights if _root(sight) not in reached]
    everything = list(range(len(ancestors)))
    if lost and _unmoved(run, trial.experiment(spoiled={sight.number for sight in lost}), everything):
        details = {"lost": len(lost), "all": len(run.sights)}
        yield Finding("layer_unused", places(*lost[0].examined.stack, lost[0].site)[:3], details, _used(run, lost))
    yield passed("reach")


def _is_memory(trial: Trial, number: int) -> bool:
    """Vectors as wide as the decoder's own, given to a model that is causal or takes nothing else."""
    run = trial.run
    given, tokens = run.inputs[number], [n for n in run.inputs if n not in run.masks]
    widths = {projection.x.size(-1) for sight in run.sights if (projection := sight.projection(sight.q))}
    fits = number in tokens and given.is_floating_point() and given.ndim == 3 and given.size(-1) in widths
    return fits and (len(tokens) == 2 or trial.is_one_way(trial.decoder))


def _called_at(run: Run, sight: Sight) -> tuple[Place, ...]:
    """Where its path parts from that of the attention before it: the line that chose its arguments."""
    own, before = sight.examined.stack, run.sights[run.sights.index(sight) - 1].examined.stack
    parting = next((site for site, other in zip(own, before, strict=False) if site != other), None)
    return places(parting or sight.site)


def _root(sight: Sight) -> int:
    return -sight.number - 1


def _unmoved(run: Run, other: Run | None, outputs: list[int]) -> bool:
    pairs = ((run.outputs[i][0], other.outputs[i][0]) for i in outputs if other)
    # Ids that were picked from the scores may well stay the same.
    return bool(other) and all(a.is_floating_point() and a.nan_to_num().equal(b.nan_to_num()) for a, b in pairs)


def _encoder_unused(trial: Trial, side: int | None) -> Finding:
    run = trial.run
    later = [sight for sight in run.sights if run.sides(sight)[0] != side]
    # The likeliest place: a cross-attention, or else the first attention that should have been one.
    suspect = next((sight for sight in later if run.is_cross(sight)), later[min(1, len(later) - 1)])
    names = [trial.name(side), trial.name(run.sides(suspect)[0])]
    yes, no = label("yes"), label("no")
    rows = [label("encoder", name=names[0]), label("decoder", name=names[1])]
    picture = pair(label("reach"), [[no], [yes]], [[yes], [yes]], rows, [label("used")])
    return Finding("encoder_unused", _called_at(run, suspect), {"source": names[0]}, picture)


def _used(run: Run, lost: list[Sight]) -> Picture:
    start = run.sights.index(lost[0])
    shown = run.sights[start : start + 6]
    found = [[label("no" if sight in lost else "yes")] for sight in shown]
    rows = [label("attention", number=number) for number in range(start, start + len(shown))]
    return pair(label("reach"), found, [[label("yes")]] * len(shown), rows, [label("used")])
