"""Writing a file so that a reader, a kill or a full disk never meets half of it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """The file to write, which takes the place of `path` once it is whole."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        if partial.parent.is_dir():
            partial.unlink(missing_ok=True)


def save_bytes(path: str | os.PathLike[str], data: bytes) -> None:
    """To a place that the user chose."""
    try:
        with replacing(Path(path)) as partial:
            partial.write_bytes(data)
    except OSError as error:
        raise InputError("unwritable_folder", folder=path, cause=error.strerror) from error
