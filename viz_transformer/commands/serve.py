"""`viz-transformer`, with no command."""

import argparse
import json
import os
from pathlib import Path

from .. import InputError, load, samples
from ..paths import HOME

ABOUT = "With no command, start the app."


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run=_serve)
    parser.add_argument("--port", type=_port, help="where the app listens (default: 8501, or the next free port)")
    parser.add_argument(
        "--share", action="store_true", help="serve the local network, and show its address and QR code"
    )
    parser.add_argument(
        "--models", nargs="+", metavar="MODEL", help="all that visitors may open (default: the samples)"
    )
    parser.add_argument("--base-path", metavar="PATH", help="the sub-path that a proxy serves the app under")


def _port(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 2**16):
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 1 to 65535")
    return int(text)


def _serve(options: argparse.Namespace) -> None:
    from ..ui import access, server, sharing

    if options.models:
        names = [
            name if name in samples() or not os.path.isdir(name) else str(Path(name).resolve())
            for name in options.models
        ]
        for name in names:
            load(name)  # visitors cannot download it, and the teacher should hear of a mistake now
        os.environ[access.MODELS] = json.dumps(list(dict.fromkeys(names)))
        if lost := set(names) - set(access.offered().values()):
            raise InputError("same_model_name", name=Path(lost.pop()).name)
    settings = {"server.port": options.port, "server.baseUrlPath": options.base_path}
    if options.share:  # Streamlit's own welcome would ask a site on the internet for this machine's address
        settings |= {"server.address": sharing.EVERY_INTERFACE, "logger.hideWelcomeMessage": "true"}
    server.serve(HOME / "app.py", {name: str(value) for name, value in settings.items() if value})
