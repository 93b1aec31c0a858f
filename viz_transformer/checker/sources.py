"""Reading a learner's files. Editors on Chinese Windows save GBK, which Python itself refuses."""

import linecache
from importlib.machinery import SourceFileLoader
from importlib.util import decode_source
from pathlib import Path
from types import CodeType
from typing import Any

from ..capture.sites import is_users


def text_of(data: bytes) -> str:
    try:
        return decode_source(data)
    except SyntaxError, UnicodeDecodeError:
        encoding = "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "gb18030"
        return data.decode(encoding, errors="replace").replace("\r\n", "\n")


def code_of(text: str, file: str, mode: str = "exec") -> CodeType:
    """Its lines are kept too, for the report to quote."""
    linecache.cache[file] = len(text), None, [f"{line}\n" for line in text.split("\n")], file
    return compile(text, file, mode, dont_inherit=True)


def read_imports_alike() -> None:
    """For the rest of this process, also the user's own modules that a script imports."""
    usual = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> Any:
        return (
            code_of(text_of(Path(loader.path).read_bytes()), loader.path)
            if is_users(loader.path)
            else usual(loader, name)
        )

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]
