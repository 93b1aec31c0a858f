"""The models that the user has saved from the lab."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import regex

from .errors import InputError
from .paths import SAMPLES, data_folder

_NAME = regex.compile(r"\w(?:[\w .-]{0,48}\w)?")


def saved_models() -> dict[str, Path]:
    configs = sorted((data_folder() / "models").glob("[!.]*/config.json"))
    return {config.parent.name: config.parent for config in configs}


def save_as(name: str, write: Callable[[Path], None]) -> Path:
    """`write` fills a folder, which then appears under `name` all at once, unless that is taken."""
    if not _NAME.fullmatch(name):
        raise InputError("bad_model_name")
    home = data_folder() / "models"
    if name.casefold() in {other.casefold() for other in (*saved_models(), *(path.name for path in SAMPLES.iterdir()))}:
        raise InputError("name_taken", name=name)
    try:
        home.mkdir(parents=True, exist_ok=True)
        partial = Path(tempfile.mkdtemp(prefix=".", dir=home))
        try:
            write(partial)
            return partial.rename(home / name)  # which fails, rather than replace a folder that has files
        finally:
            shutil.rmtree(partial, ignore_errors=True)
    except OSError as error:
        if name in saved_models():
            raise InputError("name_taken", name=name) from error
        raise InputError("unwritable_folder", folder=home, cause=error.strerror) from error
