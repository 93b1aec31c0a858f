"""The file that lets a killed run go on."""

import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from ..errors import InputError
from ..whole_files import replacing

CHECKPOINT = "checkpoint.pt"


def write_checkpoint(path: Path, state: Mapping[str, Any]) -> None:
    with replacing(path) as partial:
        torch.save(state, partial)


def read_checkpoint(path: Path, device: torch.device | None = None) -> dict[str, Any]:
    try:
        return torch.load(path, map_location=device, weights_only=True)
    except (RuntimeError, EOFError, OSError, pickle.UnpicklingError) as error:
        raise InputError("damaged_checkpoint", path=path) from error
