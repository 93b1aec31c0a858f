"""Which call first made a NaN that reaches the output?"""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from ...capture.arrays import frozen
from ...capture.nans import Birth, NanTracer, has_nan, tensors_in
from ...capture.sheltering import sheltered
from ..pictures import SHOWN, label, pair
from ..report import Finding, Picture
from ..trial import Result, Trial, passed, places, unchecked


def check(trial: Trial) -> Iterator[Result]:
    run, subject = trial.run, trial.subject
    if not subject or not run.outputs:
        yield unchecked("nan", "crashed" if run.error else "no_output")
        return
    outputs = []
    if run.examiner.saw_nan or any(has_nan(tensor) for tensor, _ in run.outputs):
        with sheltered(subject.models), suppress(Exception), NanTracer() as tracer:
            outputs = tensors_in(subject.forward(subject.copies({})))
    for output in filter(has_nan, outputs):
        birth = tracer.births.get(output)
        details = {"call": birth.name if birth else "?", "count": int(output.isnan().sum()), "total": output.numel()}
        case = "nan" if birth and not birth.inherited else "nan_given"
        yield Finding(case, places(birth and birth.site), details, birth and _picture(birth))
        return
    yield passed("nan")


def _picture(birth: Birth) -> Picture | None:
    """The call's input and result, around its first NaN."""
    if birth.given is None or birth.given.shape != birth.result.shape:
        return None
    shape = (-1, *(1, 1, *birth.result.shape)[-2:])
    before, after = (frozen(tensor).astype(float).reshape(shape) for tensor in (birth.given, birth.result))
    sheet, row, column = np.argwhere(np.isnan(after))[0].tolist()
    rows, columns = (
        np.arange(max(0, at + 1 - SHOWN), size)[:SHOWN] for at, size in zip((row, column), shape[1:], strict=True)
    )
    into, out_of = (array[sheet][np.ix_(rows, columns)] for array in (before, after))
    caption = label("nan", call=birth.name)
    return pair(caption, into, out_of, list(map(str, rows)), list(map(str, columns)), "signed", ("into", "out_of"))
