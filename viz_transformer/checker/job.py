"""Checks a script in a process of its own, which may hang, crash or exit without taking the command along."""

import multiprocessing
import os
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from multiprocessing.connection import Connection
from pathlib import Path

import psutil

from .report import Expect, Phrase, Report

PATIENCE = 1 / 6  # of the timeout: how long a script may go on after a check, without reaching another


@dataclass(frozen=True)
class Job:
    title: str  # the path as it was typed
    expect: Expect = field(default_factory=Expect)
    model: str | None = None
    inputs: str | None = None
    arguments: Sequence[str] = ()
    timeout: float = 120
    folder: Path = field(default_factory=Path.cwd)

    @property
    def path(self) -> Path:
        return (self.folder / self.title).resolve()


def report_on(job: Job, *, one_of_many: bool = False) -> Report:
    # Importing torch takes far longer than a check. On Linux it is done once, and each script gets a fork of that.
    context = multiprocessing.get_context("forkserver" if one_of_many and sys.platform == "linux" else "spawn")
    # The first optimizer that a script makes imports the compiler.
    context.set_forkserver_preload([f"{__package__}.script", "torch._dynamo"])
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=_work, args=(job, theirs))  # type: ignore[attr-defined]
    process.start()
    theirs.close()
    try:
        return _awaited(job, ours)
    finally:
        with suppress(psutil.Error):
            for child in psutil.Process(process.pid).children(recursive=True):  # such as a data loader's workers
                child.kill()
        process.kill()
        process.join()
        ours.close()


def _awaited(job: Job, pipe: Connection) -> Report:
    latest = Report(job.title, error=Phrase("errors.no_model_ran"))
    end = deadline = time.monotonic() + 120  # for torch to load
    started, remark = False, Phrase("check.timed_out")
    try:
        while pipe.poll(max(0, deadline - time.monotonic())):
            done, report = pipe.recv()
            if done:
                return report
            if not started:
                started, end = True, time.monotonic() + job.timeout
            latest = report if report and not report.error else latest
            deadline = min(end, time.monotonic() + PATIENCE * job.timeout) if report and not report.error else end
    except EOFError:
        remark = Phrase("check.died")
    return replace(latest, remarks=[*latest.remarks, remark])


def _work(job: Job, pipe: Connection) -> None:
    from .script import run

    # What the script prints would spoil the JSON, and input() must not wait for anyone.
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    sys.stdout = sys.stderr = os.fdopen(nowhere, "w", encoding="utf-8", errors="replace")
    pipe.send((False, None))
    pipe.send((True, run(job, lambda report: pipe.send((False, report)))))
