"""The `viz-transformer` command."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path

from . import __version__, load
from .errors import InputError
from .limits import check_options
from .locales import LANGUAGES
from .training.recipes import RECIPES
from .training.settings import Settings


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a log file on Windows may have no Chinese, and no arrows
        sys.stdout.reconfigure(errors="backslashreplace")
    options = _parser().parse_args(arguments)
    try:
        options.run(options)
    except InputError as error:
        print(f"viz-transformer: {error}", file=sys.stderr)
        return 2
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="viz-transformer", description="With no command, start the app.")
    parser.add_argument("--version", action="version", version=__version__)
    parser.add_argument("--port", type=_port, help="where the app listens (default: 8501, or the next free port)")
    parser.set_defaults(run=_serve)

    commands = parser.add_subparsers(title="commands")
    for name, about, describe in [
        ("export", "save a sentence's heads and arithmetic as one HTML file that works offline", _export_options),
        ("train", "train a model like one of the samples; run the same line again to resume", _train_options),
    ]:
        describe(commands.add_parser(name, help=about, description=about))
    return parser


def _export_options(export: argparse.ArgumentParser) -> None:
    export.set_defaults(run=_export)
    export.add_argument("text", help="the sentence")
    export.add_argument("-o", "--out", type=Path, required=True, help="the HTML file to write")
    export.add_argument("--model", default="translator", help="a sample, a folder or a Hugging Face id")
    export.add_argument("--target", help="the text that an encoder-decoder's decoder must read")
    export.add_argument("--pair", help="a second sentence, for an encoder such as BERT")
    export.add_argument("--generate", type=int, metavar="N", help="let the model write up to N tokens")
    export.add_argument("--kinds", nargs="+", choices=["encoder", "decoder", "cross"], help="keep only these")
    export.add_argument("--layers", type=int, nargs="+", metavar="N", help="keep only these, counting from 0")
    export.add_argument("--heads", type=int, nargs="+", metavar="N", help="keep only these, counting from 0")
    export.add_argument("--lang", choices=list(LANGUAGES), default="en", help="of the file's interface")


def _train_options(train: argparse.ArgumentParser) -> None:
    train.set_defaults(run=_train)
    train.add_argument("--like", choices=list(RECIPES), default="translator", help="sets the task and the defaults")
    train.add_argument("--pairs", type=Path, nargs="+", default=[], help="Chinese and English: TXT, CSV, TSV or xlsx")
    train.add_argument("--out", type=Path, required=True, help="the model folder to make")
    train.add_argument("--sentences", type=Path, nargs="+", default=[], help="unpaired text, to back-translate")
    train.add_argument("--dev", type=Path, help="pairs to report BLEU on after each epoch")
    train.add_argument("--device", choices=["cpu", "cuda"], help="default: cuda if there is a GPU, else cpu")
    for setting in fields(Settings):
        flag, meaning = "--" + setting.name.replace("_", "-"), setting.metadata["help"] + f" (translator: {setting.default})"
        train.add_argument(flag, type=type(setting.default), help=meaning, metavar="N")


def _port(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 2**16):
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 1 to 65535")
    return int(text)


def _serve(options: argparse.Namespace) -> None:
    from .ui.server import serve

    serve(options.port)


def _export(options: argparse.Namespace) -> None:
    model = load(options.model)
    given = {name: value for name in ("target", "pair", "generate") if (value := getattr(options, name))}
    check_options(given, model.options)
    trace = model.trace(options.text, **given)
    trace.save_html(options.out, language=options.lang, kinds=options.kinds, layers=options.layers, heads=options.heads)
    print(f"Saved {options.out} ({options.out.stat().st_size / 1e6:.1f} MB).")


def _train(options: argparse.Namespace) -> None:
    from .corpus import read_pairs, read_sentences

    recipe = RECIPES[options.like]
    given = {field.name: value for field in fields(Settings) if (value := getattr(options, field.name)) is not None}
    recipe = replace(recipe, settings=replace(recipe.settings, **given))
    pairs = [pair for path in options.pairs for pair in read_pairs(path)]
    sentences = [sentence for path in options.sentences for sentence in read_sentences(path)]
    dev = read_pairs(options.dev) if options.dev else []
    print(f"Read {len(pairs):,} pairs and {len(sentences):,} sentences.")

    # On a CPU, torch keeps a kernel and its buffers for each batch shape: gigabytes, for no gain in speed.
    for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(cache, "64")
    from .training.run import train

    try:
        train(pairs, options.out, recipe, sentences=sentences, dev=dev, device=options.device)
    except KeyboardInterrupt:
        sys.exit("Stopped. Run the same command again to go on from the last finished epoch.")
    print(f"Saved the model in {options.out}.")
