"""What was q·kᵀ really multiplied by? A factor on q or k beforehand counts too."""

import math
from collections.abc import Iterator

from ...capture.edits import number_in
from ...capture.recipes import Call, Linear
from ...capture.sites import Site
from ..pictures import weights_pair
from ..report import Finding
from ..sight import Sight
from ..trial import Result, Trial, passed, places, unchecked


def check(trial: Trial) -> Iterator[Result]:
    layers = [sight for sight in trial.run.sights if sight.q.roots]  # a learned query that pools needs no scale
    own = [sight for sight in layers if not trial.run.is_cross(sight)]
    # GPT-2 may also divide by each layer's number.
    by_depth = len(own) > 1 and all(_near(_whole(s) * n, s.d_k**-0.5) for n, s in enumerate(own, start=1))
    for sight in layers:
        right, whole = sight.d_k**-0.5, _whole(sight)
        normed = any("normed" in source.stages for source in map(sight.source, (sight.q, sight.k)) if source)
        late = [edit for edit in sight.edits if edit.kind == "scale" and edit.phase == "weights"]
        if by_depth:
            yield passed("scale", "scale_by_depth")
        elif _near(whole, right) or (normed and _near(sight.scale, right)):
            yield passed("scale", d_k=sight.d_k, root=math.sqrt(sight.d_k))
        elif any(edit.kind in ("unknown", "divide") and edit.phase == "scores" for edit in sight.edits):
            yield unchecked("scale", "unknown_steps")
        elif late and _near(whole, 1) and _near(late[0].number, right):
            yield _finding("scale_late", sight, late[0].site)
        elif _near(whole, 1):
            yield _finding("scale_none", sight, sight.site)
        elif width := next((width for width in _widths(trial, sight) if _near(whole, width**-0.5)), None):
            yield _finding("scale_width", sight, _site(sight), width=width)
        else:  # unit-length q and k are rightly scaled up
            case = "scale_upwards" if _near(whole, 1 / right) and not normed else "scale_other"
            yield _finding(case, sight, _site(sight))


def _near(a: float, b: float) -> bool:
    return math.isclose(a, b, rel_tol=0.01)


def _beforehand(sight: Sight) -> list[tuple[float, Site | None]]:
    factors = []
    for source in filter(None, map(sight.source, (sight.q, sight.k))):
        for step in source.line():
            if isinstance(step, Call) and step.name in ("mul", "div") and len(step.args) == 2:
                first, second = (None if isinstance(x, Call | Linear) else number_in(x) for x in step.args)
                if number := second or (step.name == "mul" and first):
                    factors.append((number if step.name == "mul" else 1 / number, sight.sites.get(id(step))))
    return factors


def _whole(sight: Sight) -> float:
    return sight.scale * math.prod(factor for factor, _ in _beforehand(sight))


def _site(sight: Sight) -> Site | None:
    sites = [edit.site for edit in sight.edits if edit.kind == "scale" and edit.number != 1]
    return next(iter(sites + [site for _, site in _beforehand(sight)]), sight.site)


def _widths(trial: Trial, sight: Sight) -> list[int]:
    """What d_model may be: the width that q was made from, or that of all heads together."""
    widths = [math.prod(sight.lead[1:]) * sight.d_k]
    if projection := sight.projection(sight.q):
        widths += [projection.x.size(-1), projection.shape[-1]]
    if sight.grouping:
        widths.append(sight.slots // len(set(sight.grouping[1].tolist())) * sight.d_k)
    return widths


def _finding(case: str, sight: Sight, site: Site | None, **more: int) -> Finding:
    whole, right = _whole(sight), sight.d_k**-0.5
    slot = int(sight.meant.sum((1, 2)).argmax())
    # q and k are shown as they were multiplied, so a factor that is already in them stays out of this one.
    scale = right * sight.scale / whole if whole else right
    picture = weights_pair(sight, slot, sight.visible[slot], scale=scale, sums=case == "scale_late")
    details = {"d_k": sight.d_k, "root": 1 / right, "factor": whole, "right": right, **more}
    return Finding(case, places(site), details, picture)
