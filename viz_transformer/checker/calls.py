"""The calls that a script makes to its models: which are worth a check, and their findings as one report."""

import weakref
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import nn

from ..capture.examining import Bystander
from ..capture.nans import tensors_in
from ..capture.scripts import Arguments
from ..capture.sites import here
from .cases import CASES
from .guessing import described
from .judging import judged, title_of, tried
from .patterns import ONE_WAY
from .report import Expect, Finding, Note, Phrase, Report, compiled
from .subject import Run, Subject
from .trial import Result, Trial, places, unchecked

STEPS = 3  # of training, after which nothing new is expected
CALLS = 300  # the same for a loop that only generates or evaluates
CHECKS_OF_A_CLASS = 5
TELLING = 4  # tokens; fewer cannot show the shape of a mask


class Enough(BaseException):
    """Stops the script. Its own `except Exception` does not catch this."""


@dataclass
class Checked:
    cls: type
    holds: set[type]  # the classes of its parts
    results: list[Result]
    passes: int
    is_masked: bool  # it has a causal mask, or was given a mask that it lost
    is_inner: bool  # a part of a larger model, that is given vectors


class Calls:
    """Listens to a script. `progress` is told when a check begins, and when it has ended."""

    def __init__(self, expect: Expect, progress: Callable[[bool], None]) -> None:
        self.expect, self._progress = expect, progress
        self.arguments: weakref.WeakKeyDictionary[Any, Arguments] = weakref.WeakKeyDictionary()
        self.checked: list[Checked] = []
        self.bystander = Bystander()  # for attention in plain functions
        self.silent: list[nn.Module] = []
        self.crash: tuple[BaseException, list[Finding]] | None = None
        self.extra: list[Result] = []
        self.remarks: list[Phrase] = []
        self.called = False
        self.listening = True  # until the calls are the checker's own
        self._seen: set[object] = set()
        self._counts: Counter[object] = Counter()
        self._short: weakref.WeakSet[nn.Module] = weakref.WeakSet()
        self._attends: weakref.WeakKeyDictionary[nn.Module, bool] = weakref.WeakKeyDictionary()

    def built(self, module: nn.Module, arguments: Arguments) -> None:
        self.arguments[module] = self.arguments[type(module)] = arguments

    def models(self) -> list[nn.Module]:
        """Those of the script's own classes that it still holds."""
        return [key for key in self.arguments if isinstance(key, nn.Module)]

    def stepped(self) -> None:
        self._count("steps", STEPS)

    def _count(self, what: str, most: int) -> None:
        if self.checked or self.bystander.examined:
            self._counts[what] += 1
            if self._counts[what] >= most:
                raise Enough

    def calling(self, module: nn.Module, arguments: Arguments, proceed: Callable[[], Any]) -> Any:
        if not self.listening:
            return proceed()
        trial = self.check(module, arguments) if self._is_new(module, arguments) else None
        if self._attends.get(module):
            self._count("calls", CALLS)
            if module.training and not torch.is_grad_enabled() and any(map(_drops, module.modules())):
                self.extra.append(Finding("no_eval", places(here()), {"cls": type(module).__name__}))
        self.bystander.paused = bool(self.checked) or len(self.bystander.examined) > CALLS
        try:
            output = proceed()
        except Exception as error:  # which the script may have meant, and may catch
            self.crash = (error, left_over(trial)) if trial and trial.has("crash") else None
            raise
        if output is None:
            self.silent.append(module)
        return output

    def _is_new(self, module: nn.Module, arguments: Arguments) -> bool:
        """A model is checked again when it gets other kinds of argument, or more tokens after too few."""
        if self._attends.get(module) is False or self._counts[type(module)] >= CHECKS_OF_A_CLASS:
            return False
        tensors = tensors_in(arguments)
        forms = [(tuple(x.shape) if module in self._short else x.ndim, x.dtype) for x in tensors]
        key = id(module), type(module), *forms, *(value for value in arguments[1].values() if isinstance(value, bool))
        if key in self._seen:
            return False
        self._seen.add(key)
        if all(_is_plain(part) for part in module.modules()):
            self._attends[module] = False
        return self._attends.get(module, True)

    def check(self, module: nn.Module, arguments: Arguments, remark: str = "called") -> Trial:
        self.called, self.bystander.paused = True, True
        self._progress(False)
        subject = Subject(module, arguments)
        trial = tried(subject, self.expect, self.arguments)
        sights = trial.run.sights
        if sights or not trial.run.error:
            self._attends[module] = bool(sights)
        if sights or not self.listening:
            self.remarks.append(Phrase(f"check.{remark}", {"cls": title_of(subject), "inputs": described(subject)}))
        if sights:
            self._counts[type(module)] += 1
            (self._short.add if min(sight.keys for sight in sights) < TELLING else self._short.discard)(module)
            inner = any(module is not other and module in other.modules() for other in self.models())
            vectors = all(trial.run.inputs[side].is_floating_point() for side in trial.readers)
            self.checked.append(
                Checked(
                    type(module),
                    {type(part) for part in module.modules() if part is not module},
                    [result for result in trial.results if getattr(result, "case", "") != "crash"],
                    subject.passes,
                    any(shape in ONE_WAY for shape, _ in trial.shapes.values()) or trial.has("mask_unused"),
                    inner and vectors,
                )
            )
        self._progress(True)
        return trial

    def report(self, title: str, remarks: list[Phrase]) -> Report:
        results = [*self._results(), *self.extra]
        if not self.checked and (loose := Run(self.bystander)).sights:
            results += [r for r in judged(Trial(loose, self.expect)).results if isinstance(r, Finding) or r.passed]
            results.append(unchecked("run", "loose"))
        calls = {remark.details["cls"]: remark for remark in self.remarks}
        passes = max((checked.passes for checked in self.checked), default=0)
        report = compiled(title, results, self.expect, remarks=[*calls.values(), *remarks], passes=passes)
        return report if results else replace(report, error=Phrase("errors.no_attention"))

    def _results(self) -> Iterator[Result]:
        """Scripts try out parts, and call one model in several ways. What one call lacks, another may supply."""
        for checked in sorted(self.checked, key=lambda checked: len(checked.holds))[::-1]:
            others = [other for other in self.checked if other is not checked]
            is_part = any(checked.cls in other.holds and other.cls is not checked.cls for other in others)
            for result in checked.results:
                if isinstance(result, Note) or result.case not in _SUPPLIED:
                    yield result
                elif result.case == "positions_none" and checked.is_inner:
                    yield unchecked("positions", "inner")
                elif not is_part and not any(_supplies(other, checked, result) for other in others):
                    yield result


def left_over(trial: Trial) -> list[Finding]:
    """What `Calls.check` does not keep: a crash, and all findings of a run with no attention."""
    findings = [result for result in trial.results if isinstance(result, Finding)]
    return [finding for finding in findings if finding.case == "crash" or not trial.run.sights]


_SUPPLIED = ("not_causal", "positions_none", "padding_visible", "tokens_first")


def _supplies(other: Checked, checked: Checked, lack: Finding) -> bool:
    check = CASES[lack.case].check
    if check == "causal":
        return other.is_masked and not checked.is_masked
    if other.cls is not checked.cls:
        return False
    notes = [result for result in other.results if isinstance(result, Note) and result.passed]
    cases = {result.case for result in other.results if isinstance(result, Finding)}
    has_one = any(note.check == check for note in notes) or any(CASES[case].check == check for case in cases)
    return has_one and lack.case not in cases


def _is_plain(part: nn.Module) -> bool:
    return type(part).__module__.startswith("torch.") and not isinstance(part, nn.MultiheadAttention)


def _drops(part: nn.Module) -> bool:
    return isinstance(part, nn.Dropout) and part.training and part.p > 0
