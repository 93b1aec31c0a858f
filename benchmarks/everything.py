"""Each page, call and command, cold and warm, on a small and a large input.

python -m benchmarks.everything [pages] [calls] [commands]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

import torch

import viz_transformer as vt
from tests.browser.harness import ROOT, serving
from viz_transformer.corpus import read_bytes
from viz_transformer.course.passage import PASSAGE

from .stopwatch import chromium, empty_round_trip, enter, in_python

SMALL = "邻居家的孩子正在院子里踢球。"
LARGE = " ".join(PASSAGE.split()[:190])  # about 220 tokens
COMMAND = [sys.executable, "-m", "viz_transformer"]
VIEWER, BOARD = "[data-testid=arithmetic]", "[data-part]"
# name: the link, and what is there once it is drawn
PAGES = {
    "Attention": ({}, VIEWER),
    "Ranked heads": ({"order": "induction"}, VIEWER),
    "Rollout": ({"map": "rollout", "kind": "encoder"}, VIEWER),
    "Compare": ({"tab": "compare", "text2": "我喜欢狗。"}, "[data-testid=comparison]"),
    "What if": ({"tab": "what_if", "if-off": "cross.2.4"}, BOARD),
    "Positions": ({"tab": "positions"}, BOARD),
    "Masks": ({"tab": "masks"}, BOARD),
    "Tables": ({"tab": "tables"}, "[data-testid=stDataFrame] canvas"),
    "tiny-moe": ({"model": "tiny-moe"}, VIEWER),
}
OTHER_PAGES = {
    "course?part=families": BOARD,
    "course?part=stretch": BOARD,
    "lab": ".st-key-train",
    "gallery": BOARD,
    "worksheet": ".vt-sheet",
}
IDLE = (
    "document.querySelector('[data-testid=stApp]').dataset.testScriptState === 'notRunning'"
    " && new URLSearchParams(location.search).get('text') === wanted"
)


def pages(folder):
    with chromium() as browser:
        print(f"empty round trip: {empty_round_trip(browser):.0f} ms")
        page, start = browser.new_page(viewport={"width": 1280, "height": 720}), time.perf_counter()

        def opened(address, ready):
            return in_python(lambda: (page.goto(address), page.locator(ready).first.wait_for(state="attached")))

        with serving([*COMMAND, "--port"], folder / "log", cwd=ROOT) as url:
            opened(url, VIEWER)
            print(f"from the command to the first picture: {time.perf_counter() - start:.1f} s\n")
            print("| Page | First load | Reload | A new short sentence | A new long one |\n" + "|---" * 5 + "|")
            for number, (name, (link, ready)) in enumerate(PAGES.items()):
                loads = [opened(f"{url}/?{urlencode(link)}", ready) for _ in range(2)]
                typed = [median(enter(page, f"{number}{i} {text}", IDLE) for i in range(3)) for text in (SMALL, LARGE)]
                print(f"| {name} | " + " | ".join(f"{ms:.0f}" for ms in (*loads, *typed)) + " |", flush=True)
            for path, ready in OTHER_PAGES.items():
                print(
                    f"| `{path}` | " + " | ".join(f"{opened(f'{url}/{path}', ready):.0f}" for _ in range(2)) + " | | |",
                    flush=True,
                )


def calls(folder):
    torch.set_num_threads(1)
    print(
        f"\nload: {in_python(vt.load, 'translator'):.0f} ms at first, then {in_python(vt.load, 'translator'):.0f} ms\n"
    )
    model, gpt = vt.load("translator"), vt.load("tiny-rope")
    traces, off = {text: model.trace(text) for text in (SMALL, LARGE)}, vt.WhatIf(positions=False)
    table = {text: b"zh,en\n" + f"{SMALL},Line\n".encode("gbk") * rows for text, rows in ((SMALL, 100), (LARGE, 10**6))}
    work = {
        "`translate`": model.translate,
        "`trace`": model.trace,
        "`trace`, tiny-rope": gpt.trace,
        "`trace` with a what-if": lambda text: model.trace(text, what_if=off),
        "`sweep`": lambda text: vt.sweep(model, text),
        "`head_scores`": lambda text: vt.head_scores(traces[text]),
        "`attention_map`, rollout": lambda text: vt.attention_map(
            traces[text], traces[text].head(2, 0, "encoder"), "rollout"
        ),
        "`compare().rank`": lambda text: vt.compare(traces[text], traces[text]).rank(),
        "`to_frame`": lambda text: traces[text].to_frame(),
        "`save_html`, one layer": lambda text: traces[text].save_html(folder / "x.html", layers=[2]),
        "Reading 100 or a million pairs": lambda text: read_bytes(table[text], "pairs.csv"),
    }
    print("| Call | First | Short | Long |\n" + "|---" * 4 + "|")
    for name, call in work.items():
        times = [in_python(call, SMALL), median(in_python(call, SMALL) for _ in range(5)), in_python(call, LARGE)]
        print(f"| {name} | " + " | ".join(f"{ms:.1f}" if ms < 10 else f"{ms:,.0f}" for ms in times) + " |", flush=True)


def commands(folder):
    (folder / "text.txt").write_text(PASSAGE.replace(". ", ".\n"), encoding="utf-8")
    train = ["train", "--like=tiny-gpt", "--sentences=text.txt", "--out=model"]
    lines = {
        "python -c 'import torch'": None,
        "--help": ["--help"],
        "export, short": ["export", SMALL, "-o", "a.html"],
        "export, long": ["export", LARGE, "-o", "b.html", "--layers=2"],
        "worksheet, 30 students": ["worksheet", "-o", "c.html"],
        "worksheet, 300 students": ["worksheet", "-o", "d.html", "--students=300", "--heads=2"],
        "train --dry-run": [*train, "--dry-run"],
        "train, 50 sentences": train,
    }
    print("\n| Command | Seconds |\n|---|---|")
    for name, words in lines.items():
        line = [*COMMAND, *words] if words else [sys.executable, "-c", "import torch"]
        ms = in_python(lambda line=line: subprocess.run(line, cwd=folder, check=True, capture_output=True))
        print(f"| `{name}` | {ms / 1000:.1f} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(VIZ_TRANSFORMER_HOME=scratch, PYTHONPATH=str(ROOT))
        for part in (pages, calls, commands):
            if part.__name__ in (sys.argv[1:] or [part.__name__]):
                part(Path(scratch))
