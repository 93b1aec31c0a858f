"""Which heads the output rests on: each is turned off in turn, and the same output is scored again."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import batched
from typing import TYPE_CHECKING, Any

import torch

from ..capture.following import watch
from ..capture.sweeping import Sweeper
from ..errors import InputError
from .model import Model, Script

if TYPE_CHECKING:
    import pandas as pd

BATCH_TOKENS = 450  # more would no longer fit in the processor's cache


@dataclass(frozen=True)
class Sweep:
    output: str  # whose probability is measured
    log_probability: float  # in the plain run
    without: Mapping[tuple[str, int, int], float]  # the same with one head off, by (kind, layer, head)

    @property
    def probability(self) -> float:
        return math.exp(self.log_probability)

    def to_frame(self) -> "pd.DataFrame":
        """A row for each head, the one whose loss hurts most first."""
        import numpy as np
        import pandas as pd

        frame = pd.DataFrame(list(self.without), columns=["kind", "layer", "head"])
        logs = np.array(list(self.without.values()))
        frame["probability"] = np.exp(logs)
        frame["change"] = np.exp(logs) - self.probability
        frame["log_change"] = logs - self.log_probability
        return frame.sort_values("log_change", ignore_index=True)


@torch.inference_mode()
def sweep(model: Model, text: str, progress: Callable[[int, int], object] | None = None, **options: Any) -> Sweep:
    engine, anatomy = model.engine, model.anatomy
    script = model.script(text, **options)
    rows = _rows(model, script)
    if engine.output_weight is None or not rows:
        raise InputError("nothing_to_sweep")
    places = list(anatomy.heads)
    heads = [(attention, head) for attention, count in enumerate(anatomy.heads.values()) for head in range(count)]
    size = max(3, BATCH_TOKENS // max(len(script.typed.ids), len(script.inputs.read)))
    wanted = script.answer
    without: dict[tuple[str, int, int], float] = {}
    for batch in batched(heads, size, strict=False):
        sweeper = Sweeper(batch, engine.output_weight, rows)
        with watch(sweeper):
            logits = engine.logits(script.inputs, len(batch) + 1)
        if sweeper.reached != len(places):
            raise InputError("cannot_alter")
        logs = (logits if logits.size(1) == len(rows) else logits[:, rows]).log_softmax(-1)
        wanted = wanted or logs[0].argmax(-1).tolist()
        plain, *others = logs[:, range(len(rows)), wanted].sum(-1).tolist()
        without |= {(*places[attention], head): log for (attention, head), log in zip(batch, others, strict=True)}
        if progress and progress(len(without), len(heads)) is False:
            break
    return Sweep(_label(model, script, wanted), plain, without)


def _rows(model: Model, script: Script) -> list[int]:
    """Those whose predictions are the output: the masks, the next token, or all that the decoder wrote."""
    read = len(script.inputs.read)
    if model.family == "encoder":
        return model.masks(script.typed)
    if model.family == "decoder":
        return list(range(len(script.typed.ids) - 1, read - 1 if script.answer else read))
    return list(range(read))


def _label(model: Model, script: Script, wanted: list[int]) -> str:
    if script.answer:
        return model.reader.write(wanted, script.typed).strip()
    return " ".join(model.reader.candidates(script.typed.ids, len(script.typed.ids), [i])[0].label for i in wanted)
