"""Is every weight that the model uses among `model.parameters()`, where an optimizer will find it?"""

from collections.abc import Iterator, Mapping

from torch import nn

from ...capture.sites import Site, assigned_at
from ..pictures import label, pair
from ..report import Finding
from ..trial import Result, Trial, passed, places, unchecked


def check(trial: Trial) -> Iterator[Result]:
    subject, run = trial.subject, trial.run
    if not subject or subject.module is None:
        yield unchecked("parameters", "no_module")
        return
    given = {id(p) for leaf in subject.leaves if isinstance(leaf, nn.Module) for p in leaf.parameters()}
    used = {key: use for key, use in run.examiner.parameters.items() if use[0].requires_grad and key not in given}
    strays = {key: use for key, use in used.items() if key not in run.registered}
    total = sum(weight.numel() for weight, _ in used.values())
    if not strays:
        yield passed("parameters", count=total) if total else unchecked("parameters", "no_weights")
        return

    def finding(case: str, site: Site | None, keys: set[int], name: str = "") -> Finding:
        lost = sum(strays[key][0].numel() for key in keys)
        found = [[total], [total - sum(weight.numel() for weight, _ in strays.values())]]
        rows = [label("weights_used"), label("weights_listed")]
        picture = pair(label("parameters"), found, [[total], [total]], rows, [label("count")])
        return Finding(case, places(site), {"name": name, "lost": lost, "total": total}, picture)

    left = set(strays)
    for owner, name, keys in _plain_containers(subject.module):
        if keys := keys & left:
            left -= keys
            site = assigned_at(type(owner), name) or strays[min(keys)][1]
            yield finding("unregistered", site, keys, f"{type(owner).__name__}.{name}")
    # What is the same in the next pass is kept outside the model, as in a global, and may have its own optimizer.
    if left and (again := trial.experiment()):
        left -= set(again.examiner.parameters)
    for site in dict.fromkeys(strays[key][1] for key in strays if key in left):
        keys = {key for key in left if strays[key][1] == site}
        # A norm's gain of 1 and bias of 0 are the same each time. It then works as a norm without them.
        blank = all(strays[key][0].min() == strays[key][0].max() for key in keys)
        yield finding("remade_norm" if blank else "remade", site, keys)
    yield unchecked("parameters", "outside")


def parts_of(model: nn.Module) -> list[nn.Module]:
    """Like `model.modules()`, with the layers that sit in plain lists too."""
    parts, seen = [model], {model}
    for owner in parts:
        held = _held(vars(owner))
        found = [item for item in dict.fromkeys(held) if isinstance(item, nn.Module) and item not in seen]
        seen.update(found)
        parts += found
    return parts


def _plain_containers(model: nn.Module) -> Iterator[tuple[nn.Module, str, set[int]]]:
    """Each list, tuple or dict on a module that holds layers or weights, with the ids of those weights."""
    for owner in parts_of(model):
        for name, value in vars(owner).items():
            if name not in ("_modules", "_parameters") and (held := _held(value)):
                layers = [item for item in held if isinstance(item, nn.Module)]
                yield owner, name, {*map(id, held), *(id(p) for layer in layers for p in layer.parameters())}


def _held(value: object, depth: int = 0) -> list[nn.Module | nn.Parameter]:
    if isinstance(value, nn.Module | nn.Parameter):
        return [value]
    items = value.values() if isinstance(value, Mapping) else value if isinstance(value, list | tuple | set) else ()
    return [held for item in items for held in _held(item, depth + 1)] if depth < 4 else []
