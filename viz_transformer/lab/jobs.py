"""Starting and pausing workers. Visitors' runs wait in one queue, and yield the processor to the page."""

import subprocess
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from ..errors import InputError
from .plan import LabRun, write_json

MOST_WAITING = 30
_LOW = psutil.IDLE_PRIORITY_CLASS if sys.platform == "win32" else 19  # type: ignore[attr-defined, unused-ignore]


@dataclass
class _Job:
    queued: bool
    future: "Future[None]" = field(init=False)
    pause: threading.Event = field(default_factory=threading.Event)


_pools = {False: ThreadPoolExecutor(2), True: ThreadPoolExecutor(1)}
_jobs: dict[LabRun, _Job] = {}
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


def state(run: LabRun) -> str:
    """ "waiting", "running", "paused" or "over" """
    if (job := _jobs.get(run)) and not job.future.done():
        return "running" if job.future.running() else "waiting"
    return "over" if all(map(run.is_over, run.plan.sides)) else "paused"


def ahead_of(run: LabRun) -> int:
    with _lock:
        waiting = [other for other, job in _jobs.items() if job.queued and not job.future.done()]
    return waiting.index(run) if run in waiting else 0


def _work(run: LabRun, job: _Job) -> None:
    # From the folder above the package, so that a checkout needs no install.
    root, command = Path(__file__).parents[2], [sys.executable, "-m", f"{__package__}.worker", str(run.folder.resolve())]
    sides = [side for side in run.plan.sides if not run.is_over(side)]
    workers = [psutil.Popen([*command, side], stdin=subprocess.PIPE, cwd=root, start_new_session=True) for side in sides]
    if job.queued:
        for worker in workers:
            worker.nice(_LOW)
    while any(worker.poll() is None for worker in workers):
        if job.pause.wait(0.1) or not threading.main_thread().is_alive():
            break
    for worker in workers:
        worker.stdin.close()
    for side, worker in zip(sides, workers, strict=True):
        # Status 1 is Python's for an exception. A killed worker has another, and can be resumed.
        if worker.wait() == 1 and sys.platform != "win32":
            write_json(run.folder / side / "failure.json", {"key": "lab_crashed", "details": {}})
