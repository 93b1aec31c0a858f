"""A crash as a finding: the user's own error, the shapes on that line, and a hint for the usual slips."""

import ast
import difflib
import linecache
import re
import traceback
from collections.abc import Iterator, Sequence
from contextlib import suppress
from types import FrameType

from torch import Tensor, nn

from ..capture.sites import Site, blamed, is_users
from .report import Finding, Phrase
from .trial import places

LONGEST = 600  # characters of the error's text

# What an error's text says, and the hint for it. The first that fits is given.
_HINTS = {
    r"'NoneType' object|not NoneType|got \(NoneType|NoneType' and|and 'NoneType": "none",
    r"missing the required \"forward\"": "no_forward",
    r"before Module.__init__|no attribute '_(modules|parameters|backward_hooks)'": "no_super",
    r"must be Tensor, not (float|int)|not numpy\.(float|int)": "number_for_tensor",
    r"'float' object cannot be interpreted|must be (a )?tuple of ints|got float|type float|\(float, ": "float_for_size",
    r"mat1 and mat2 shapes|normalized_shape|embedding dimension": "widths",
    r"view size is not compatible": "contiguous",
    r"is invalid for input of size": "reshape",
    r"boolean masks|Mask tensor can take|on integer and Boolean|bitwise.* not implemented": "bool_mask",
    r"match the size of tensor|match the broadcast|batch2 tensor|expanded size|shape of the .*mask": "broadcast",
    r"index out of range in self": "embedding",
    r"argument #1 'indices'|must have the same dtype": "dtype",
    r"not tuple|'tuple' object|too many values to unpack|not enough values to unpack": "tuple",
    r"positional argument|unexpected keyword": "arguments",
    r"No module named": "module",
    r"No such file": "file",
    r"invalid character|U\+FF": "full_width",
}


def crash(error: BaseException, silent: Sequence[nn.Module] = ()) -> Finding:
    """`silent` are the modules that had returned None."""
    lines = dict(reversed(list(traceback.walk_tb(error.__traceback__))))
    frame = blamed(lines)
    sites = [Site(f.f_code.co_filename, line) for f, line in lines.items() if is_users(f.f_code.co_filename)]
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        frame, sites = None, [Site(error.filename, error.lineno), *sites]
    elif frame and not sites:
        sites = [Site(frame.f_code.co_filename, lines[frame])]
    text = f"{type(error).__name__}: {error.msg if isinstance(error, SyntaxError) else error}"[:LONGEST]
    statement = _statement(sites[0]) if sites else None
    shapes = ", ".join(dict.fromkeys(_shapes(frame, statement))) if frame and statement else ""
    details = {
        "error": text,
        "shapes": Phrase("check_hints.shapes", {"shapes": shapes}) if shapes else Phrase("check_hints.no_shapes"),
        "hint": _hint(error, text, frame, statement, silent),
    }
    return Finding("crash", places(*sites)[:3], details)


def _statement(site: Site) -> ast.AST | None:
    """The smallest statements that cover the line."""
    with suppress(SyntaxError, ValueError):
        nodes = ast.walk(ast.parse("".join(linecache.getlines(site.file))))
        covering = [n for n in nodes if isinstance(n, ast.stmt) and n.lineno <= site.line <= (n.end_lineno or 0)]
        inner = [n for n in covering if not any(m is not n and m in covering for m in ast.walk(n))]
        return ast.Module(inner, []) if inner else None
    return None


def _value(frame: FrameType, node: ast.AST) -> object:
    """Of a name, or of a module's attribute. Nothing of the user's is run for it."""
    if isinstance(node, ast.Name):
        return frame.f_locals.get(node.id, frame.f_globals.get(node.id))
    if isinstance(node, ast.Attribute) and isinstance(owner := _value(frame, node.value), nn.Module):
        own = vars(owner)
        boxes = [own, *(own.get(name, {}) for name in ("_parameters", "_buffers", "_modules"))]
        return next((box[node.attr] for box in boxes if node.attr in box), None)
    return None


def _shapes(frame: FrameType, statement: ast.AST) -> Iterator[str]:
    nodes = [n for n in ast.walk(statement) if isinstance(n, ast.Name | ast.Attribute) and type(n.ctx) is ast.Load]
    for node in sorted(nodes, key=lambda node: (node.lineno, node.col_offset))[:40]:
        match _value(frame, node):
            case Tensor() as tensor:
                yield f"{ast.unparse(node)} {tuple(tensor.shape)}"
            case nn.Linear() as layer:
                yield f"{ast.unparse(node)} {layer.in_features} → {layer.out_features}"
            case nn.Embedding() as table:
                yield f"{ast.unparse(node)} {tuple(table.weight.shape)}"
            case int() | float() as number:
                yield f"{ast.unparse(node)} = {number}"


def _hint(
    error: BaseException, text: str, frame: FrameType | None, statement: ast.AST | None, silent: Sequence[nn.Module]
) -> Phrase:
    if silent and "NoneType" in text:
        return Phrase("check_hints.silent", {"cls": type(silent[0]).__name__})
    if frame and isinstance(error, NameError | AttributeError) and (name := _missing_name(error)):
        if isinstance(error, AttributeError) and statement and (joined := _full_stop(frame, statement, name)):
            return Phrase("check_hints.full_stop", {"joined": joined, "name": name})
        if close := difflib.get_close_matches(name, _known_names(error, frame, statement, name), 1, 0.65):
            return Phrase("check_hints.misspelt", {"name": name, "close": close[0]})
    hint = next((hint for pattern, hint in _HINTS.items() if re.search(pattern, text)), None)
    undefined = isinstance(error, NameError | AttributeError)
    fallback = "undefined" if undefined else "syntax" if isinstance(error, SyntaxError) else "other"
    return Phrase(f"check_hints.{hint or fallback}")


def _missing_name(error: NameError | AttributeError) -> str | None:
    found = re.search(r"(?:name|attribute) '(\w+)'", str(error))
    return found[1] if found else None


def _full_stop(frame: FrameType, statement: ast.AST, name: str) -> str | None:
    """In f(a. b), b is looked up on a. It shows in that b is also a variable, or is `self`."""
    if name not in frame.f_locals and name not in frame.f_globals:
        return None
    arguments = [n for call in ast.walk(statement) if isinstance(call, ast.Call) for n in call.args]
    for node in (inner for argument in arguments for inner in ast.walk(argument)):
        on_self = isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id == "self"
        if isinstance(node, ast.Attribute) and node.attr == name and not on_self:
            return ast.unparse(node.value)
    return None


def _known_names(error: Exception, frame: FrameType, statement: ast.AST | None, name: str) -> list[str]:
    if isinstance(error, NameError):
        return [*frame.f_locals, *frame.f_globals, *frame.f_builtins]
    nodes = ast.walk(statement) if statement else ()
    owners = [_value(frame, node.value) for node in nodes if isinstance(node, ast.Attribute) and node.attr == name]
    owner = next((found for found in (getattr(error, "obj", None), *owners) if found is not None), None)
    with suppress(Exception):  # a module that was never set up cannot list its attributes
        return dir(owner) if owner is not None else []
    return []
