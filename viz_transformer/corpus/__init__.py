"""Training text as people save it: `files` gets at the rows, and `columns` finds the sentences in them."""

import gc
from pathlib import Path

from ..errors import InputError
from .columns import Corpus, corpus_of
from .files import MAX_BYTES, check_size, rows_of

__all__ = ["MAX_BYTES", "Corpus", "read_bytes", "read_file", "read_pairs", "read_sentences"]


def read_bytes(data: bytes, name: str, limit: int = MAX_BYTES) -> Corpus:
    # Millions of new rows, none of them garbage, would set the collector off again and again.
    collecting = gc.isenabled()
    gc.disable()
    try:
        return corpus_of(rows_of(data, name, limit), name)
    finally:
        if collecting:
            gc.enable()


def read_file(path: Path) -> Corpus:
    try:
        check_size(path.stat().st_size, str(path), MAX_BYTES)
        return read_bytes(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError("unreadable_file", path=path, cause=error.strerror) from error


def read_pairs(path: Path) -> list[tuple[str, str]]:
    """(Chinese, English)"""
    if pairs := read_file(path).pairs:
        return pairs
    raise InputError("no_pair_columns", path=path)


def read_sentences(path: Path) -> list[str]:
    """Both sides of a file of pairs count as sentences."""
    return read_file(path).texts
