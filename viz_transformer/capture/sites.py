"""Which line of the user's code is running."""

import dis
import inspect
import linecache
import sys
import sysconfig
from annotationlib import Format
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, NamedTuple

_PACKAGE = Path(__file__).parents[1]
_WATCHERS = (str(_PACKAGE / "capture"), str(_PACKAGE / "checker"))
_INSTALLED = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})


class Site(NamedTuple):
    file: str
    line: int

    @property
    def code(self) -> str:
        return linecache.getline(self.file, self.line).strip()


@cache
def is_users(file: str) -> bool:
    installed = file.startswith((*_INSTALLED, "<frozen")) or "site-packages" in file
    return not installed and not file.startswith(_WATCHERS)


def users_code(method: Any) -> list[CodeType]:
    """The code of a method or property and of all that is nested in it, if the user wrote it."""
    method = getattr(method, "fget", method)
    code = getattr(inspect.unwrap(method), "__code__", None) if callable(method) else None
    codes = [code] if code and is_users(code.co_filename) else []
    for each in codes:
        codes += [constant for constant in each.co_consts if inspect.iscode(constant)]
    return codes


def users_signature(function: Callable[..., Any]) -> inspect.Signature:
    """Annotations stay unevaluated, as when Python runs the code: one may name what was never imported."""
    return inspect.signature(function, annotation_format=Format.STRING)


def here() -> Site | None:
    """The innermost line of the model: the user's own, or else a library's that is not torch."""
    frame = blamed(_outwards(sys._getframe(1)))
    return frame and Site(frame.f_code.co_filename, frame.f_lineno)


def stack() -> tuple[Site, ...]:
    """The user's running lines, outermost first."""
    sites = (Site(frame.f_code.co_filename, frame.f_lineno) for frame in _outwards(sys._getframe(1)))
    return tuple(site for site in sites if is_users(site.file))[::-1]


def assigned_at(cls: type, attribute: str) -> Site | None:
    """Where a class's constructor sets one of its attributes."""
    for base in cls.__mro__:
        if code := getattr(inspect.unwrap(vars(base).get("__init__", object)), "__code__", None):
            for step in dis.get_instructions(code):
                if step.opname == "STORE_ATTR" and step.argval == attribute and step.positions:
                    return Site(code.co_filename, step.positions.lineno or code.co_firstlineno)
    return None


def blamed(frames: Iterable[FrameType]) -> FrameType | None:
    """`frames` run from the innermost outwards."""
    library = None
    for frame in frames:
        file = frame.f_code.co_filename
        if is_users(file):
            return frame
        if library is None and not file.startswith(_WATCHERS) and frame.f_globals.get("__name__", "")[:6] != "torch.":
            library = frame
    return library


def _outwards(frame: FrameType | None) -> Iterator[FrameType]:
    """As far as `enter`, since whoever asked for the check is not part of the model."""
    while frame and frame.f_code is not enter.__code__:
        yield frame
        frame = frame.f_back


def enter(call: object, /, *args: object, **kwargs: object) -> object:
    """Call the user's code."""
    return call(*args, **kwargs)  # type: ignore[operator]
