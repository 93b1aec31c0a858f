"""`viz-transformer export`"""

import argparse
from pathlib import Path

from .. import load
from ..locales import LANGUAGES

ABOUT = "save a sentence's heads and arithmetic as one HTML file that works offline"


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run=_export)
    parser.add_argument("text", help="the sentence")
    parser.add_argument("-o", "--out", type=Path, required=True, help="the HTML file to write")
    parser.add_argument("--model", default="translator", help="a sample, a folder or a Hugging Face id")
    parser.add_argument("--target", help="the text that an encoder-decoder's decoder must read")
    parser.add_argument("--pair", help="a second sentence, for an encoder such as BERT")
    parser.add_argument("--generate", type=int, default=0, metavar="N", help="let the model write up to N tokens")
    parser.add_argument("--kinds", nargs="+", choices=["encoder", "decoder", "cross"], help="keep only these")
    parser.add_argument("--layers", type=int, nargs="+", metavar="N", help="keep only these, counting from 0")
    parser.add_argument("--heads", type=int, nargs="+", metavar="N", help="keep only these, counting from 0")
    parser.add_argument("--lang", choices=list(LANGUAGES), default="en", help="of the file's interface")


def _export(options: argparse.Namespace) -> None:
    trace = load(options.model).trace(options.text, options.target, pair=options.pair, generate=options.generate)
    trace.save_html(options.out, language=options.lang, kinds=options.kinds, layers=options.layers, heads=options.heads)
    print(f"Saved {options.out} ({options.out.stat().st_size / 1e6:.1f} MB).")
