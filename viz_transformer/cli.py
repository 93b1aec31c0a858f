"""The `viz-transformer` command."""

import argparse
import io
import sys
from collections.abc import Sequence

from . import __version__
from .commands import check, export, serve, train, worksheet
from .errors import InputError

COMMANDS = {"export": export, "check": check, "worksheet": worksheet, "train": train}


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a log file on Windows may have no Chinese, and no arrows
        sys.stdout.reconfigure(errors="backslashreplace")
    options = _parser().parse_args(arguments)
    try:
        return options.run(options) or 0
    except InputError as error:
        print(f"viz-transformer: {error}", file=sys.stderr)
        return 2


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="viz-transformer", description=serve.ABOUT)
    parser.add_argument("--version", action="version", version=__version__)
    serve.add_options(parser)
    commands = parser.add_subparsers(title="commands")
    for name, command in COMMANDS.items():
        command.add_options(commands.add_parser(name, help=command.ABOUT, description=command.ABOUT))
    return parser
