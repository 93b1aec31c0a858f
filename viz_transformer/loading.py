"""From a name, a folder or a Hugging Face id to a model that can be traced.

The imports are inside the functions: torch takes a second, and `transformers` several, which
`--help` and the samples need not wait for.
"""

import json
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .errors import InputError
from .paths import SAMPLES
from .saved import saved_models

if TYPE_CHECKING:
    from .running.model import Model
    from .running.sweep import Sweep

_LADDER = ("translator", "tiny-bert", "tiny-t5", "tiny-gpt", "tiny-rope", "tiny-gqa", "tiny-mla", "tiny-moe")


def samples() -> list[str]:
    """The names of the trained models that come with the package."""
    return list(_samples())


@cache
def _samples() -> list[str]:
    found = {config.parent.name for config in SAMPLES.glob("*/config.json")}
    return [*(name for name in _LADDER if name in found), *sorted(found.difference(_LADDER))]


def load(name: str | os.PathLike[str], *, download: bool = True) -> "Model":
    """Open a sample, a model folder, a model saved from the lab, or a Hugging Face id."""
    is_sample = name in samples()  # a Path is always a folder, whatever it is called
    name = os.fspath(name)
    folder = SAMPLES / name if is_sample else Path(os.path.expanduser(name))
    if not os.path.isfile(folder / "config.json"):
        folder = saved_models().get(name, folder)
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
    from .trained.model import ready

    return ready(read_folder(folder))


def sweep(
    model: "Model", text: str, *, progress: Callable[[int, int], object] | None = None, **options: Any
) -> "Sweep":
    """Turn off each head in turn, and score the model's output again. `options` are those of `model.trace`.

    `progress(done, total)` is called after each batch. If it returns False, the heads so far are the result.
    """
    from .running.sweep import sweep

    return sweep(model, text, progress, **options)


def _is_pretrained(folder: Path) -> bool:
    try:
        return "model_type" in json.loads((folder / "config.json").read_bytes())
    except OSError, ValueError, TypeError:
        return False  # `read_folder` says what is wrong with it
