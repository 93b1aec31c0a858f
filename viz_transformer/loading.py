"""From a name, a folder or a Hugging Face id to a model that can be traced.

The imports are inside the functions: torch takes a second, and `transformers` several, which
`--help` and the samples need not wait for.
"""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from .errors import InputError
from .paths import SAMPLES
from .trace import Trace


class Model(Protocol):
    module: Any  # the torch module
    family: str  # "translator", "encoder", "decoder" or "encoder-decoder"
    options: tuple[str, ...]  # what `trace` takes beside the text
    max_tokens: int

    @property
    def trace(self) -> Callable[..., Trace]: ...


def samples() -> list[str]:
    """The names of the trained models that come with the package."""
    return sorted(config.parent.name for config in SAMPLES.glob("*/config.json"))


def load(name: str | os.PathLike[str], *, download: bool = True) -> Model:
    """Open a sample, a model folder or a Hugging Face id. An id in the cache needs no network."""
    is_sample = name in samples()  # a Path is always a folder, whatever it is called
    name = os.fspath(name)
    folder = SAMPLES / name if is_sample else Path(os.path.expanduser(name))
    if not (name and os.path.isdir(folder)):
        from .pretrained import hub

        if not hub.is_id(name):
            raise InputError("unknown_model", name=name[:200], samples=", ".join(samples()))
        if not (cached := hub.cached(name)) and not download:
            raise InputError("not_downloaded", name=name)
        folder = cached or hub.download(name)

    if _is_pretrained(folder):
        from .pretrained.opening import open_folder

        return open_folder(folder, name)

    from .folder import read_folder
    from .translator import Translator

    return Translator(read_folder(folder))


def _is_pretrained(folder: Path) -> bool:
    try:
        return "model_type" in json.loads((folder / "config.json").read_bytes())
    except (OSError, ValueError, TypeError):
        return False  # `read_folder` says what is wrong with it
