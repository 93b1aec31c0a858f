"""Starting and pausing workers. Visitors' runs wait in one queue, and yield the processor to the page."""

import json
import subprocess
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from ..errors import InputError
from .plan import LabRun

MOST_WAITING = 30
_LOW = psutil.IDLE_PRIORITY_CLASS if sys.platform == "win32" else 19  # type: ignore[attr-defined, unused-ignore]


@dataclass
class _Job:
    queued: bool
    future: Future[None] = field(init=False)
    pause: threading.Event = field(default_factory=threading.Event)


_pools = {False: ThreadPoolExecutor(2), True: ThreadPoolExecutor(1)}
_jobs: dict[LabRun, _Job] = {}
_idle: list[psutil.Popen] = []
_lock = threading.Lock()


def start(run: LabRun, *, queued: bool = False) -> None:
    """Or resume. `queued` is for a visitor's run."""
    with _lock:
        for finished in [other for other, job in _jobs.items() if job.future.done()]:
            del _jobs[finished]
        if queued and sum(job.queued for job in _jobs.values()) >= MOST_WAITING:
            raise InputError("queue_full")
        if run not in _jobs:
            job = _Job(queued)
            job.future = _pools[queued].submit(_work, run, job)
            _jobs[run] = job


def pause(run: LabRun) -> None:
    if job := _jobs.get(run):
        job.future.cancel()
        job.pause.set()


def pause_all() -> None:
    for run in list(_jobs):
        pause(run)


def state(run: LabRun) -> str:
    """One of "waiting", "running", "paused" and "over"."""
    if (job := _jobs.get(run)) and not job.future.done():
        return "running" if job.future.running() else "waiting"
    return "over" if all(map(run.is_over, run.plan.sides)) else "paused"


def busy(*, only_queued: bool = False) -> list[LabRun]:
    """Those that run or wait, in their order."""
    with _lock:
        return [run for run, job in _jobs.items() if not job.future.done() and (job.queued or not only_queued)]


def ahead_of(run: LabRun) -> int:
    waiting = busy(only_queued=True)
    return waiting.index(run) if run in waiting else 0


def get_ready(count: int = 1) -> None:
    """Importing torch takes seconds, so workers are started before anyone presses Train."""
    with _lock:
        _idle[:] = [worker for worker in _idle if worker.poll() is None]
        _idle.extend(_new_worker() for _ in range(count - len(_idle)))


def _new_worker() -> psutil.Popen:
    # From the folder above the package, so that a checkout needs no install.
    command, root = [sys.executable, "-m", f"{__package__}.worker"], Path(__file__).parents[2]
    # In a group of its own, Ctrl+C does not reach it, and it has time for a last checkpoint.
    return psutil.Popen(command, stdin=subprocess.PIPE, bufsize=0, cwd=root, process_group=0)


def _work(run: LabRun, job: _Job) -> None:
    sides = [side for side in run.plan.sides if not run.is_over(side)]
    with _lock:
        ready = [worker for worker in _idle if worker.poll() is None]
        workers, _idle[:] = [*ready, *(_new_worker() for _ in sides[len(ready) :])][: len(sides)], ready[len(sides) :]
    for side, worker in zip(sides, workers, strict=True):
        worker.stdin.write(json.dumps([str(run.folder.resolve()), side]).encode() + b"\n")
    if job.queued:
        for worker in workers:
            worker.nice(_LOW)
    while any(worker.poll() is None for worker in workers) and not job.pause.wait(0.1):
        pass
    for worker in workers:
        worker.stdin.close()
    for worker in workers:
        worker.wait()
