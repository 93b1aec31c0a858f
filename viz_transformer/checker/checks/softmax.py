"""Along which axis do the weights sum to 1?"""

from collections.abc import Iterator

import numpy as np

from ...capture.edits import Edit
from ..pictures import weights_pair
from ..report import Finding
from ..sight import Sight
from ..trial import Result, Trial, passed, places


def check(trial: Trial) -> Iterator[Result]:
    for sight in trial.run.sights:
        if not (edit := _misdirected(sight)):
            yield passed("softmax")
            continue
        totals = np.nan_to_num(sight.by_slot(sight.examined.attention.weights).sum(-1), nan=1)  # type: ignore[arg-type]
        slot = int(np.lexsort([np.abs(totals - 1).max(1), sight.visible.sum((1, 2))])[-1])  # the least masked
        details = {"least": float(totals[slot].min()), "most": float(totals[slot].max())}
        picture = weights_pair(sight, slot, sight.visible[slot], sums=True)
        yield Finding("softmax_axis", places(edit.site), details, picture)


def _misdirected(sight: Sight) -> Edit | None:
    weights, order = sight.examined.attention.weights, sight.examined.attention.flow.order
    if weights is None:
        return None
    if softmax := next((edit for edit in sight.edits if edit.kind == "softmax"), None):
        keys = (order or range(len(softmax.shape)))[-2 if sight.is_flipped(softmax) else -1]
        return softmax if softmax.number != keys and not sight.is_divided_after(softmax) else None
    # Written out by hand. A sink or a late mask makes a row sum to less than 1, but nothing sound to more.
    divisions = [edit for edit in sight.edits if edit.kind == "divide" and edit.phase == "powers"]
    return divisions[0] if divisions and (weights.sum(-1) > 1.001).any() else None
