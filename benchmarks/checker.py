"""How often the checker is right, and what a check costs.

python -m benchmarks.checker [accuracy] [call] [command]
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import torch
from torch import nn

import viz_transformer as vt
from tests.checker import slips, zoo
from viz_transformer.ui.presets import OFFERS

from .stopwatch import in_python

CALL = "\nmodel = Model(30, 512, 8, 2048, 6, True)\nmodel(*torch.randint(1, 30, (2, 8, 32)))\n"


def kinds(report):
    return {fault.kind for fault in report.faults}


def tally(name, outcomes):
    """`outcomes` are pairs of the kinds that should be named and the report."""
    outcomes = list(outcomes)
    right = sum(wanted <= kinds(report) if wanted else report.ok for wanted, report in outcomes)
    more = sum(bool(kinds(report) - wanted) for wanted, report in outcomes)
    passes = max(report.passes for _, report in outcomes)
    print(f"| {name} | {right} of {len(outcomes)} | {more} | {passes} |", flush=True)


def accuracy():
    def in_every_style(*mistakes):
        wanted = {zoo.MISTAKES[mistake][0] for mistake in mistakes}
        return ((wanted, zoo.report_on(text, translates)) for _, translates, text in zoo.cases(*mistakes))

    print("| Cases | Right | With another fault too | Most passes |\n|---|---|---|---|")
    tally("Correct, in each style", in_every_style())
    tally("One mistake", (outcome for mistake in zoo.MISTAKES for outcome in in_every_style(mistake)))
    tally("Two mistakes", (outcome for pair in zoo.PAIRS for outcome in in_every_style(*pair)))
    with tempfile.TemporaryDirectory() as folder:
        tally("Correct scripts", ((set(), slips.report_with(Path(folder), name)) for name in slips.PROGRAMS))
        tally("Scripts with a mistake", (({s[3]}, slips.report_with(Path(folder), *s[:3])) for s in slips.SLIPS))
    print()


def models():
    def ids(batch, length):
        return torch.randint(5, 30, (batch, length), generator=torch.Generator().manual_seed(0))

    decoder = {"causal": True, "scaled": True, "positions": True}
    yield "Homework, width 24, 2 × 6 tokens", zoo.build(zoo.source("separate"), True), [ids(2, 6)] * 2, {}, zoo.INTENT
    large = zoo.build(zoo.source("separate"), True, width=512, heads=8, inner=2048, layers=6)
    yield "Homework, width 512, 2 × 10 tokens", large, [ids(2, 10)] * 2, {}, zoo.INTENT
    batch = zoo.build(zoo.source("fused"), False, width=128, heads=4, inner=512, layers=4)
    batch.codes = torch.randn(128, 128)
    yield "Homework, width 128, 32 × 128 tokens", batch, [ids(32, 128)], {}, zoo.INTENT
    mask = {"tgt_mask": nn.Transformer.generate_square_subsequent_mask(16)}
    yield (
        "nn.Transformer",
        nn.Transformer(batch_first=True),
        list(torch.randn(2, 2, 16, 512)),
        mask,
        vt.Expect(causal=True),
    )
    yield "translator", vt.load("translator").module, [ids(2, 12)] * 2, {}, zoo.INTENT
    for name in OFFERS:
        try:
            model = vt.load(name, download=False)
        except vt.InputError:
            continue
        more = {"decoder_input_ids": ids(1, 12)} if model.family == "encoder-decoder" else {}
        intent = decoder | {"causal": model.family != "encoder", "scaled": not more}
        yield name, model.module, [ids(1, 16) + 1000], more, vt.Expect(**intent)


def call():
    print("| Model | Forward, ms | Check, ms | Check ÷ forward | Passes | Faults |\n|---|---|---|---|---|---|")
    for name, module, inputs, more, expect in models():
        module.eval()
        report = vt.check(module, *inputs, expect=expect, **more)
        with torch.no_grad():
            forward = median(in_python(lambda: module(*inputs, **more)) for _ in range(5))  # noqa: B023
        check = median(in_python(lambda: vt.check(module, *inputs, expect=expect, **more)) for _ in range(3))  # noqa: B023
        print(
            f"| {name} | {forward:.1f} | {check:.0f} | {check / forward:.1f} | {report.passes} | {len(report.faults)} |"
        )
    print()


def command():
    def seconds(*arguments):
        return in_python(lambda: subprocess.run([sys.executable, *arguments], capture_output=True)) / 1000

    print("| Script | Python alone, s | The command, s | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as temporary:
        large, folder = Path(temporary, "large.py"), Path(temporary, "class")
        large.write_text(zoo.source("separate") + CALL)
        small = slips.HOMEWORK / "lengths.py"
        folder.mkdir()
        for number in range(30):
            shutil.copy(small, folder / f"{number}.py")
        for name, path, count in [("Small", small, 1), ("Width 512, 6 + 6 layers", large, 1), ("30 small", folder, 30)]:
            alone = count * median(seconds(small if count > 1 else path) for _ in range(3))
            checked = median(seconds("-m", "viz_transformer", "check", path) for _ in range(3))
            print(f"| {name} | {alone:.1f} | {checked:.1f} | {checked / alone:.2f} |", flush=True)


if __name__ == "__main__":
    torch.set_num_threads(1)
    for part in sys.argv[1:] or ["accuracy", "call", "command"]:
        {"accuracy": accuracy, "call": call, "command": command}[part]()
