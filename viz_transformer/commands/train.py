"""`viz-transformer train`"""

import argparse
import os
import sys
from dataclasses import fields, replace
from pathlib import Path

from .. import InputError, load
from ..corpus import read_pairs, read_sentences
from ..training.recipes import RECIPES
from ..training.settings import Settings

ABOUT = "train a model like one of the samples; run the same line again to resume"


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run=_train)
    parser.add_argument(
        "--like", choices=list(RECIPES), default="translator", help="sets the task, design and defaults"
    )
    parser.add_argument("--pairs", type=Path, nargs="+", default=[], help="Chinese and English: TXT, CSV, TSV or xlsx")
    parser.add_argument(
        "--sentences", type=Path, nargs="+", default=[], help="plain text; a translator back-translates it"
    )
    parser.add_argument("--dev", type=Path, help="pairs to report BLEU or the loss on, after each epoch")
    parser.add_argument("--out", type=Path, required=True, help="the model folder to make")
    parser.add_argument("--start-from", metavar="MODEL", help="a language model of the same design, to train further")
    parser.add_argument("--hide", type=float, nargs="+", metavar="SHARE", help="for BERT and T5: a share, or a range")
    parser.add_argument("--repeat-chinese", type=int, default=1, metavar="N", help="in a language model's epoch")
    parser.add_argument("--dry-run", action="store_true", help="show what was read, and stop")
    parser.add_argument("--device", choices=["cpu", "cuda"], help="default: cuda if there is a GPU, else cpu")
    for setting in fields(Settings):
        flag, meaning = (
            "--" + setting.name.replace("_", "-"),
            f"{setting.metadata['help']} (translator: {setting.default})",
        )
        parser.add_argument(flag, type=type(setting.default), help=meaning, metavar="N")


def _train(options: argparse.Namespace) -> None:
    recipe = RECIPES[options.like]
    given = {field.name: value for field in fields(Settings) if (value := getattr(options, field.name)) is not None}
    more = {"hide": tuple(options.hide or recipe.hide), "repeat_chinese": options.repeat_chinese}
    recipe = replace(recipe, settings=replace(recipe.settings, **given), **more)
    pairs = [pair for path in options.pairs for pair in read_pairs(path)]
    sentences = [sentence for path in options.sentences for sentence in read_sentences(path)]
    if not (pairs or (sentences and recipe.task != "translate")):
        raise InputError("no_text_given")
    dev = read_pairs(options.dev) if options.dev else []
    if "epochs" not in given:
        recipe = recipe.for_text_of(sum(map(len, sentences)) + sum(len(zh) + len(en) for zh, en in pairs))
    for name, rows in {"pairs": [" | ".join(pair) for pair in pairs], "sentences": sentences}.items():
        if rows:
            shown = rows if len(rows) < 6 else [*rows[:3], "…", rows[-1]]
            print(f"Read {len(rows):,} {name}:", *(row[:200] for row in shown), sep="\n  ", flush=True)
    if options.dry_run:
        return

    # On a CPU, torch keeps a kernel and its buffers for each batch shape: gigabytes, for no gain in speed.
    for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(cache, "64")
    from ..training.run import train

    start = getattr(load(options.start_from, download=False), "stored", None) if options.start_from else None
    if options.start_from and not start:
        raise InputError("other_design")
    try:
        train(pairs, options.out, recipe, sentences=sentences, dev=dev, device=options.device, start=start)
    except KeyboardInterrupt:
        sys.exit("Stopped. Run the same command again to go on from the last finished epoch.")
    print(f"Saved the model in {options.out}.")
