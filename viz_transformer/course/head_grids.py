"""Every head of a model as a cell that turns it off, with what a sweep found."""

import math
from typing import TYPE_CHECKING

import numpy as np

from ..locales import say
from ..trace import Trace
from ..viewer.outcome import percent
from ..what_if import WhatIf
from .grids import Grid, Place
from .scene import Panel

if TYPE_CHECKING:
    from ..running.sweep import Sweep

MOST = 9.99  # a rise is written up to +999 %


def head_grids(trace: Trace, what_if: WhatIf, sweep: Sweep | None, language: str) -> list[Panel]:
    kinds = {kind: np.zeros((len(trace.layers(kind)), len(trace.layers(kind)[0]))) for kind in trace.kinds}
    for (kind, layer, head), log in sweep.without.items() if sweep else ():
        assert sweep is not None
        kinds[kind][layer, head] = min(math.expm1(min(log - sweep.log_probability, 3)), MOST)
    reach = min(1, max(0.05, *(np.abs(changes).max() for changes in kinds.values())))  # one scale for all kinds

    def grid(kind: str, changes: np.ndarray) -> Panel:
        def why(layer: int, head: int) -> tuple[str, list[Place]]:
            assert sweep is not None
            before, after = percent(sweep.probability), percent(math.exp(sweep.without[kind, layer, head]))
            return say(language, "what_if.without", layer=layer, head=head, before=before, after=after), []

        texts = [
            [f"{round(100 * c):+d}".replace("+0", "0").replace("-", "−") if sweep else "·" for c in row]
            for row in changes
        ]
        off = [f"{layer},{head}" for its_kind, layer, head in what_if.heads_off if its_kind == kind]
        extra = {"toggle": kind, "toggled": off, "pressable": True, "heat": (changes / reach).clip(-1, 1).tolist()}
        extra["shape"] = say(language, "what_if.axes")
        rows, columns = ([str(n) for n in range(count)] for count in changes.shape)
        name = say(language, f"kinds.{kind}")
        return Grid(
            name, changes, rows, columns, "signed", why=why if sweep else None, texts=texts, extra=extra
        ).panel()

    return [grid(kind, changes) for kind, changes in kinds.items()]
