"""Trains one side of a lab run. The first line of its standard input names the folder and the side.

When that input closes, it writes a checkpoint and ends. That is how a run is paused, and it
also happens by itself if the app is killed.
"""

import json
import os
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import Any

import torch

from ..errors import InputError
from ..folder import Stored
from ..training.checkpoints import CHECKPOINT, read_checkpoint, write_checkpoint
from .plan import LabRun, write_json
from .snapshots import opened_step, tested
from .tasks import OwnText, Symbols, Task
from .trainer import Trainer

SNAPSHOTS = 25  # evenly spaced; a few more come early, where most changes
EARLY = (1, 10, 20, 30)
CHECKPOINT_EVERY = 3  # seconds


def resumed(run: LabRun, side: str) -> tuple[Trainer, list[dict[str, Any]]]:
    """The trainer at its last checkpoint, and a point of the curves for each snapshot up to there."""
    plan, path = run.plan, run.folder / side / CHECKPOINT
    task: Task = OwnText(run.corpus) if plan.task == "text" else Symbols(plan.task)
    trainer = Trainer(plan, task, side)
    if not path.exists():
        return trainer, []
    saved = read_checkpoint(path)
    trainer.load_state_dict(saved["trainer"])
    return trainer, saved["curve"]


def stored(run: LabRun, side: str) -> Stored:
    trainer, _ = resumed(run, side)
    if not trainer.done:
        raise InputError("nothing_trained")
    return Stored(trainer.module, trainer.task.vocabulary, trainer.task.longest, trainer.task.name)


def train(run: LabRun, side: str, stop: Callable[[], bool] = lambda: False) -> None:
    trainer, curve = resumed(run, side)
    folder, steps, losses, saved = run.folder / side, trainer.plan.steps, [], time.monotonic()

    def checkpoint() -> None:
        write_checkpoint(folder / CHECKPOINT, {"trainer": trainer.state_dict(), "curve": curve})

    while trainer.done < steps:
        batch, number = trainer.next_batch(), trainer.done + 1
        stopping = stop()
        if not (stopping or number in EARLY or number == steps or number % max(steps // SNAPSHOTS, 1) == 0):
            losses.append(trainer.check(trainer.step(batch)))
            continue
        step, opened = opened_step(trainer, lambda: trainer.step(batch))  # noqa: B023
        losses.append(trainer.check(step))
        seen = tested(trainer)
        curve.append(
            {"step": number, "loss": fmean(losses), "accuracy": seen["accuracy"], "test_loss": seen["test_loss"]}
        )
        losses = []
        if stopping or number == steps or time.monotonic() - saved > CHECKPOINT_EVERY:
            checkpoint()  # before the snapshot, so that a run that looks finished can be saved
            saved = time.monotonic()
        write_json(folder / f"{number}.json", seen | {"step": number, "curve": curve, "opened": opened})
        if stopping:
            return


def main() -> None:
    torch.set_num_threads(1)  # small matrices gain nothing from more, and the page needs a core
    torch.set_flush_denormal(True)  # a saturated softmax's gradients are so small that they slow the processor
    torch.optim.Adam([torch.zeros(1, requires_grad=True)]).step()  # its imports, while there is nothing else to do
    if not (order := sys.stdin.readline()):
        return
    folder, side = json.loads(order)
    run, closed = LabRun(Path(folder)), threading.Event()

    def wait_for_close() -> None:
        os.read(0, 1)
        closed.set()

    threading.Thread(target=wait_for_close, daemon=True).start()
    try:
        train(run, side, closed.is_set)
    except InputError as error:
        run.fail(side, error)
    except Exception:
        run.fail(side, InputError("lab_crashed"))
        raise


if __name__ == "__main__":
    main()
