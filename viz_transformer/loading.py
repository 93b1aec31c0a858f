"""From a name or a folder to a model that can be traced."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from .errors import InputError
from .paths import SAMPLES

if TYPE_CHECKING:
    from .translator import Translator


def samples() -> list[str]:
    """The names of the trained models that come with the package."""
    return sorted(config.parent.name for config in SAMPLES.glob("*/config.json"))


def load(name: str | os.PathLike[str]) -> "Translator":
    """Open a sample by its name, or a folder that `viz-transformer train` wrote."""
    folder = SAMPLES / name if name in samples() else Path(os.path.expanduser(name))
    if not os.fspath(name) or not os.path.isdir(folder):
        raise InputError("unknown_model", name=os.fspath(name)[:200], samples=", ".join(samples()))
    # torch takes a second to import, which `import viz_transformer` and `--help` need not wait for.
    from .folder import read_folder
    from .translator import Translator

    return Translator(read_folder(folder))
