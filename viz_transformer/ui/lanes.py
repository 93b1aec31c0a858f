"""Queues for the model's work. Runs that take turns finish sooner than runs that fight over two cores.

A short sentence never waits behind a long one or a sweep, since each has a lane of its own.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager

import psutil
import torch

type Progress = Callable[[int, int], object]

LOOK = 0.1  # seconds between reports of progress
PATIENCE = 5  # seconds that a page waits for the floor, should its holder be stuck

_floor = threading.Lock()


class Lane:
    def __init__(self, yields: bool) -> None:
        self._thread = ThreadPoolExecutor(1, initializer=_yield if yields else None)

    def run[Result](self, work: Callable[[], Result], *, all_cores: bool = False) -> Result:
        return self._submit(work, all_cores).result()

    def follow[Result](self, work: Callable[[Progress], Result], show: Progress, *, all_cores: bool = False) -> Result:
        """`show` is called in the caller's thread. If it raises, as Streamlit does on a click, the work stops."""
        latest, dropped = [0, 0], threading.Event()

        def report(done: int, total: int) -> bool:
            latest[:] = done, total
            return not dropped.is_set()

        future = self._submit(lambda: work(report), all_cores)
        try:
            while not wait([future], LOOK).done:
                show(*latest)
            return future.result()
        finally:
            future.cancel()
            dropped.set()

    def _submit[Result](self, work: Callable[[], Result], all_cores: bool) -> Future[Result]:
        def run() -> Result:
            # With the browser busy on another core, a small model is several times slower on two threads than on one.
            torch.set_num_threads((psutil.cpu_count(logical=False) or 1) if all_cores else 1)
            try:
                return work()
            finally:
                torch.set_num_threads(1)  # which is also what new threads, such as a lesson's, start with

        return self._thread.submit(run)


@contextmanager
def floor() -> Iterator[None]:
    """For all of a quick page's work. Drawing one page while the model runs for another slows both: they
    hand Python's lock back and forth at every torch call."""
    taken = _floor.acquire(timeout=PATIENCE)
    try:
        yield
    finally:
        if taken:
            _floor.release()


def _yield() -> None:
    if sys.platform == "linux":  # elsewhere, a priority belongs to the whole process
        os.nice(5)


QUICK, SLOW, SWEEPS = Lane(yields=False), Lane(yields=True), Lane(yields=True)
