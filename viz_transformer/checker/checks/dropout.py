"""Does the model, in eval mode, give the same output twice?"""

from collections.abc import Iterator

import numpy as np

from ...capture.arrays import frozen
from ...capture.examining import COINS
from ..pictures import SHOWN, label, numbered, pair
from ..report import Finding, Phrase, Picture
from ..subject import Run
from ..trial import Result, Trial, passed, places, same_outputs, unchecked


def check(trial: Trial) -> Iterator[Result]:
    run, draws = trial.run, trial.run.examiner.draws
    dropouts = [draw for draw in draws if draw.share]
    if not trial.subject:  # which was then never put in eval mode
        return
    if not dropouts and not run.drew:
        yield unchecked("dropout", "crashed") if run.error else passed("dropout")
        return
    runs = [trial.experiment(seed=seed, dropout=True) for seed in (1, 2)]
    if runs[0] and runs[1] and same_outputs(runs[0], runs[1]) and not dropouts:
        yield passed("dropout")
        return
    picture, change = _two_runs(runs[0], runs[1], run) if runs[0] and runs[1] else (None, 0)
    seen = Phrase("check_dropout.differs", {"change": change})
    if dropouts or trial.has("remade"):
        for draw in dropouts:
            drops = Phrase("check_dropout.drops", {"share": draw.share})
            yield Finding("dropout", places(draw.site), {"seen": seen if change else drops}, picture)
    elif picture:
        coin = next((draw for draw in draws if draw.name in COINS), None)
        site = coin.site if coin else draws[0].site if draws else None
        yield Finding("dropout" if coin else "random", places(site), {"seen": seen}, picture)
    else:
        yield unchecked("dropout", "crashed" if run.error else "no_output")


def _two_runs(one: Run, other: Run, calm: Run) -> tuple[Picture | None, float]:
    outputs = [run.outputs[0][0] for run in (one, other, calm) if run.outputs]
    if len(outputs) < 3 or len({output.shape for output in outputs}) > 1 or not outputs[0].numel():
        return None, 0
    a, b, steady = (frozen(output).astype(float).ravel() for output in outputs)
    gaps = np.nan_to_num(np.abs(a - b))
    shown = slice(start := max(0, min(int(gaps.argmax()), len(a) - SHOWN)), start + SHOWN)
    found, wanted = np.stack([a[shown], b[shown]]), np.stack([steady[shown]] * 2)
    columns = [" "] * found.shape[1]
    return pair(label("twice"), found, wanted, numbered("run", 3)[1:], columns, "signed"), float(gaps.max())
