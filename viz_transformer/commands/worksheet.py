"""`viz-transformer worksheet`"""

import argparse
from pathlib import Path

from .. import InputError
from ..locales import LANGUAGES
from ..worksheet.exercise import exercises, sentence_for
from ..worksheet.sheet import document

ABOUT = "write printable exercises in attention by hand, and their answer keys"


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run=_write)
    parser.add_argument("text", nargs="?", help="2 to 6 words or characters (default: chosen by the seed)")
    parser.add_argument("-o", "--out", type=Path, required=True, help="the HTML file; the keys go to NAME-keys.html")
    parser.add_argument("--students", type=int, default=30, metavar="N", help="different sheets (default: 30)")
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="the same seed gives the same sheets")
    parser.add_argument("--heads", type=int, choices=[1, 2], default=1)
    parser.add_argument("--mask", action="store_true", help="add the causal mask")
    parser.add_argument("--lang", choices=list(LANGUAGES), default="en")


def _write(options: argparse.Namespace) -> None:
    text = options.text or sentence_for(options.seed, options.lang)
    made = list(exercises(text, seed=options.seed, students=options.students, heads=options.heads, masked=options.mask))
    paths = {False: options.out, True: options.out.parent / f"{options.out.stem}-keys{options.out.suffix}"}
    if taken := next((path for path in paths.values() if path.exists()), None):
        raise InputError("file_exists", path=taken)
    for key, path in paths.items():
        try:
            path.write_text(document(made, options.lang, key=key, seed=options.seed), "utf-8", errors="replace")
        except OSError as error:
            raise InputError("unwritable_folder", folder=path, cause=error.strerror) from error
    print(f"Saved {len(made)} sheets in {paths[False]}, and their keys in {paths[True]}.")
