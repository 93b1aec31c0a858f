"""Runs the checks on one call of a model."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from torch import nn

from ..capture.scripts import Arguments, watch_returns
from ..capture.sheltering import sheltered
from ..capture.sites import Site, here
from ..errors import InputError
from .checks import causal, dropout, heads, masks, nans, padding, parameters, positions, scale, sizes, softmax, wiring
from .crashes import crash
from .report import Expect, Finding, Report, compiled
from .subject import Subject
from .trial import Result, Trial, places, unchecked

# In this order, so that a check can leave unsaid what an earlier one has explained.
CHECKS: dict[str, Callable[[Trial], Iterable[Result]]] = {
    "nan": nans.check,
    "softmax": softmax.check,
    "split": heads.check,
    "scale": scale.check,
    "masks": masks.check,
    "cross": wiring.cross,
    "blind": padding.blind,
    "causal": causal.check,
    "padding": padding.check,
    "leak": causal.leak,
    "positions": positions.check,
    "layout": positions.layout,
    "parameters": parameters.check,
    "dropout": dropout.check,
    "reach": wiring.reach,
    "sizes": sizes.check,
}
_NAMES = {"blind": "padding", "leak": "causal"}


def check_call(call: Callable[..., Any], arguments: Arguments, expect: Expect | None) -> Report:
    if not callable(call) or (isinstance(call, type) and issubclass(call, nn.Module)):
        raise InputError("not_a_model", type=call.__name__ if isinstance(call, type) else type(call).__name__)
    if not isinstance(expect, Expect | None):
        raise InputError("not_an_expect", type=type(expect).__name__)
    subject = Subject(call, arguments)
    trial = tried(subject, expect or Expect())
    if not trial.run.sights and not trial.has("crash", "returns_nothing"):
        raise InputError("no_attention")
    return compiled(title_of(subject), trial.results, trial.expect, passes=subject.passes)


def tried(subject: Subject, expect: Expect, built: Mapping[Any, Arguments] | None = None) -> Trial:
    trial = Trial(subject.run(), expect, subject, built or {})
    if error := trial.run.error:
        trial.results.append(_crashed(subject, error))
    elif not trial.run.returned:
        trial.results.append(Finding("returns_nothing", places(_end_of(subject)), {"cls": title_of(subject)}))
    # A model that is all torch's has no line of the user's in it, so the line that calls it stands in.
    caller = places(here())
    trial.results = [
        replace(result, places=caller) if isinstance(result, Finding) and not result.places else result
        for result in judged(trial).results
    ]
    return trial


def _crashed(subject: Subject, watched: Exception) -> Result:
    """Run it unwatched, so that the error is sure to be the model's own."""
    with sheltered(subject.models), watch_returns(subject.models) as silent:
        try:
            subject.forward(subject.copies({}))
        except Exception as error:
            return crash(error, silent)
    return unchecked("run", "failed", error=str(watched)[:200])


def judged(trial: Trial) -> Trial:
    # A size that is ignored often crashes the model before its first attention.
    for name, check in (CHECKS if trial.run.sights else {"sizes": sizes.check} if trial.run.error else {}).items():
        try:
            for result in check(trial):
                trial.results.append(result)  # one by one, since a check may ask for its own
        except Exception as error:  # code that no rule here fits must not cost the user the other checks
            trial.results.append(unchecked(_NAMES.get(name, name), "failed", error=str(error)[:200]))
    return trial


def title_of(subject: Subject) -> str:
    return getattr(subject.call, "__qualname__", type(subject.call).__name__)


def _end_of(subject: Subject) -> Site | None:
    function = subject.call.forward if isinstance(subject.call, nn.Module) else subject.call
    with suppress(AttributeError):
        code = inspect.unwrap(function).__code__
        return Site(code.co_filename, max(line for *_, line in code.co_lines() if line))
    return None
