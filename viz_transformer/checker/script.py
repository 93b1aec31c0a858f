"""Runs one script as Python would, and checks the models that it calls. This needs a process of its own."""

import multiprocessing
import os
import sys
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from types import ModuleType
from typing import Any

import torch
from torch import nn

from ..capture.following import watch
from ..capture.scripts import Arguments, OnTheCpu, watch_script
from ..capture.sites import enter
from .calls import Calls, Enough, left_over
from .classes import classes_in, signature_of, suggestion
from .crashes import crash
from .guessing import Guesser
from .job import Job
from .report import Finding, Phrase, Report
from .sources import code_of, read_imports_alike, text_of


class _Unusable(Exception):
    """--model or --inputs cannot be used."""


def run(job: Job, send: Callable[[Report | None], None]) -> Report:
    """`send` gets None when a check begins, and the report so far when it ends."""
    remarks: list[Phrase] = []
    calls: Calls = Calls(job.expect, lambda ended: send(calls.report(job.title, remarks) if ended else None))
    main = _become(job)
    on_cpu = OnTheCpu()
    with ExitStack() as watching:
        watching.enter_context(watch_script(calls))
        if not torch.cuda.is_available():
            watching.enter_context(on_cpu)
        watching.enter_context(watch(calls.bystander))
        _run_script(job, main, calls, remarks)
        calls.bystander.paused = True
        try:
            if job.model:
                _check_named(job, main, calls)
            elif not calls.called and not calls.extra and not calls.bystander.examined and calls.models():
                _check_uncalled(max(calls.models(), key=lambda module: len(list(module.modules()))), calls)
        except _Unusable as error:
            return replace(calls.report(job.title, remarks), error=error.args[0])
    report = calls.report(job.title, [*remarks, *[Phrase("check.on_cpu")] * on_cpu.used])
    if report.error and not job.model and not calls.called and (classes := classes_in(vars(main))):
        listed = "\n".join(f"  {signature_of(name, cls)}" for name, cls in classes.items())
        title = f'"{job.title}"' if " " in job.title else job.title
        line = f'viz-transformer check {title} --model "{suggestion(classes)}"'
        return replace(report, error=Phrase("errors.only_classes", {"classes": listed, "line": line}))
    return report


def _become(job: Job) -> ModuleType:
    os.chdir(job.path.parent)
    os.environ["MPLBACKEND"] = "Agg"  # plt.show() returns at once
    sys.argv, sys.dont_write_bytecode = [str(job.path), *job.arguments], True
    sys.path.insert(0, str(job.path.parent))
    multiprocessing.set_start_method(None, force=True)  # the platform's own, for the script's data loaders
    read_imports_alike()
    torch.manual_seed(0)  # so that a report can be made again
    # With --model the file is imported, so that the part under `if __name__ == "__main__"` does not run.
    main = ModuleType("submission" if job.model else "__main__")
    main.__file__, sys.modules[main.__name__] = str(job.path), main
    return main


def _run_script(job: Job, main: ModuleType, calls: Calls, remarks: list[Phrase]) -> None:
    try:
        enter(exec, code_of(text_of(job.path.read_bytes()), str(job.path)), vars(main))
    except Enough:
        remarks.append(Phrase("check.stopped"))
    except SystemExit as end:
        if end.code:
            remarks.append(Phrase("check.exited", {"code": str(end.code)[:200]}))
    except BaseException as error:
        if isinstance(error, EOFError) and "reading a line" in str(error):
            remarks.append(Phrase("check.wanted_input"))
        else:
            calls.extra += calls.crash[1] if calls.crash and calls.crash[0] is error else [crash(error, calls.silent)]


def _check_named(job: Job, main: ModuleType, calls: Calls) -> None:
    names = {"torch": torch, "nn": nn} | vars(main)
    try:
        module = _evaluated("--model", job.model or "", names, calls)
        inputs = job.inputs and _evaluated(
            "--inputs", f"(lambda *args, **kwargs: (args, kwargs))({job.inputs})", names, calls
        )
    except _Unusable:
        if any(isinstance(result, Finding) and result.case == "crash" for result in calls.extra):
            return  # which is the cause, and is in the report
        raise
    if not isinstance(module, nn.Module):
        raise _Unusable(Phrase("errors.not_built", {"text": job.model, "type": type(module).__name__}))
    calls.listening = False
    if inputs:
        _check(module, inputs, calls, "called")
    else:
        _check_uncalled(module, calls)


def _evaluated(flag: str, text: str, names: dict[str, Any], calls: Calls) -> Any:
    try:
        return eval(code_of(text, flag, "eval"), names)
    except Exception as error:
        finding = crash(error)
        if finding.file != flag:  # the slip is in their own code
            calls.extra.append(replace(finding, places=[place for place in finding.places if place.file != flag]))
        classes = ", ".join(signature_of(name, cls) for name, cls in classes_in(names).items()) or "—"
        details = {"flag": flag, "error": finding.details["error"], "classes": classes}
        raise _Unusable(Phrase("errors.bad_expression", details)) from error


def _check_uncalled(module: nn.Module, calls: Calls) -> None:
    calls.listening = False
    for arguments in Guesser(module).calls():
        _check(module, arguments, calls, "guessed")


def _check(module: nn.Module, arguments: Arguments, calls: Calls, remark: str) -> None:
    calls.extra += left_over(calls.check(module, arguments, remark))
