"""A training step beside torch.nn.Transformer's, and what the lab's live view adds.

python -m benchmarks.training
"""

import os
import tempfile
import time
from pathlib import Path
from statistics import median

import torch
from torch import nn

from viz_transformer.lab.plan import RIGHT, SIZES, LabRun, Plan
from viz_transformer.lab.tasks import Symbols
from viz_transformer.lab.trainer import BETAS, EPSILON, Trainer
from viz_transformer.model.masks import causal_mask

from .stopwatch import chromium, in_python, page_of


class Stock(nn.Module):
    """nn.Transformer between our own embedding and output layer."""

    def __init__(self, ours):
        super().__init__()
        c, self.embedding, self.embed, self.predict = ours.config, ours.embedding, ours.embed, ours.predict
        self.stacks = nn.Transformer(
            c.width, c.heads, c.encoder_layers, c.decoder_layers, c.feed_forward_width, 0, batch_first=True
        )
        self.stacks.encoder.norm = self.stacks.decoder.norm = None

    def states(self, source, target):
        padding = {
            "src_key_padding_mask": source == 0,
            "memory_key_padding_mask": source == 0,
            "tgt_key_padding_mask": target == 0,
        }
        return self.stacks(self.embed(source), self.embed(target), tgt_mask=~causal_mask(target.size(1)), **padding)


def steps():
    for size in SIZES:
        ours, theirs = (Trainer(Plan(size=size), Symbols("reverse"), RIGHT) for _ in range(2))
        theirs.module = Stock(theirs.module)
        theirs.weights = list(theirs.module.parameters())
        theirs.adam = torch.optim.Adam(theirs.weights, betas=BETAS, eps=EPSILON, fused=True)
        times = [[in_python(trainer.step, trainer.next_batch()) for trainer in (ours, theirs)] for _ in range(60)]
        own, stock = map(median, zip(*times, strict=True))
        print(f"{size}: a step takes {own:.1f} ms, and nn.Transformer's {stock:.1f} ms: {own / stock:.2f}×", flush=True)


def unwatched():
    trainer, start = Trainer(Plan(), Symbols("reverse"), RIGHT), time.perf_counter()
    for _ in range(trainer.plan.steps):
        trainer.step(trainer.next_batch())
    return time.perf_counter() - start


def watched(page, home):
    """Seconds of training, and from the click to the first picture and to 99 %."""
    page.goto(page.url.partition("?")[0].removesuffix("lab").rstrip("/") + "/lab")
    page.wait_for_timeout(5000)  # to read the page
    clicked = time.time()
    page.locator(".st-key-train button").click()
    page.locator("[data-part=lab]").wait_for()
    first = time.time() - clicked
    page.get_by_test_id("stSlider").wait_for()
    run = LabRun.all_in(home / "lab")[0]
    at = {step: (run.folder / RIGHT / f"{step}.json").stat().st_mtime for step in run.steps(RIGHT)}
    reached = next(point["step"] for point in run.snapshot(RIGHT, max(at))["curve"] if point["accuracy"] >= 0.99)
    return at[max(at)] - at[1], first, at[reached] - clicked


def main():
    torch.set_num_threads(1)  # as in the lab
    torch.set_flush_denormal(True)
    steps()
    with tempfile.TemporaryDirectory() as home, chromium() as browser:
        os.environ["VIZ_TRANSFORMER_HOME"] = home
        with page_of(browser, "app.py") as page:
            page.get_by_test_id("arithmetic").wait_for()
            runs = [(unwatched(), *watched(page, Path(home))) for _ in range(3)]
    plain, live, first, learned = map(median, zip(*runs, strict=True))
    print(f"1,000 steps: {plain:.1f} s unwatched, {live:.1f} s with the page open: {live / plain - 1:+.0%}")
    print(f"from Train: the first picture after {first:.1f} s, and 99 % of unseen sequences after {learned:.1f} s")


if __name__ == "__main__":
    main()
