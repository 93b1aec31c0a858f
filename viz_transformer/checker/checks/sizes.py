"""Build each class again with one size changed. If nothing that it builds changes, it ignores that size.

An unused argument alone harms nothing. It is a fault when some size of the model also follows no argument.
"""

import dis
import inspect
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, cast

from torch import Tensor, nn

from ...capture.building import without_weights
from ...capture.sites import Site, users_code, users_signature
from ..pictures import label, pair
from ..report import Finding
from ..trial import Result, Trial, passed, places, unchecked
from .parameters import parts_of

SMALL = 4  # a fixed size up to this is rather a kernel or a number of classes than a width
type Form = dict[tuple[str, ...], Any]  # what a constructor built, by where it stands


def check(trial: Trial) -> Iterator[Result]:
    module = trial.subject.module if trial.subject else None
    firsts: dict[type, nn.Module] = {}
    for part in parts_of(module) if module is not None else ():
        if users_code(type(part).__init__):
            firsts.setdefault(type(part), part)
    heads = {sight.lead[-1] for sight in trial.run.sights if len(sight.lead) > 1}
    heads |= {s.slots // len(set(s.grouping[1].tolist())) for s in trial.run.sights if s.grouping}
    reported = set()
    for cls, part in reversed(firsts.items()):  # inner classes first, since the outer only pass a size on
        bound = _arguments(trial, part)
        for result in _rebuilt(cls, bound, heads) if bound else _never_read(cls):
            size = result.details.get("size") if isinstance(result, Finding) else None
            if size is None or size not in reported:
                reported.add(size)
                yield result
    yield unchecked("sizes", "no_arguments")


def _rebuilt(cls: type, bound: inspect.BoundArguments, heads: set[int]) -> Iterator[Result]:
    given = set(bound.arguments)
    bound.apply_defaults()
    sizes = {name: value for name, value in bound.arguments.items() if type(value) is int and value > 1}
    if not sizes or not (form := _built(cls, bound, {})):
        return
    ignored, fixed = _ignored(cls, bound, sizes, form, heads)
    used = {size for name, size in sizes.items() if name not in ignored}
    ready_made = any(isinstance(value, nn.Module) for value in bound.arguments.values())  # which brings its sizes along
    for name in ignored if fixed else ():
        if sizes[name] in fixed - used or fixed == {sizes[name]}:
            if not ready_made:
                yield _finding("size_coincides", cls, name, sizes[name], fixed)
        elif name in given:
            yield _finding("size_ignored", cls, name, sizes[name], fixed)
    yield passed("sizes")


def _never_read(cls: type) -> Iterator[Finding]:
    """With no values to build it from, all that can be seen is an argument that the constructor never touches."""
    constructor = inspect.unwrap(cls.__init__)  # type: ignore[misc]
    code = constructor.__code__
    read = {*code.co_cellvars}
    for step in dis.get_instructions(code):
        if "LOAD_FAST" in step.opname:
            read.update(step.argval if isinstance(step.argval, tuple) else [step.argval])
    for p in list(users_signature(constructor).parameters.values())[1:]:
        may_be_size = p.kind is p.POSITIONAL_OR_KEYWORD and (p.default is p.empty or type(p.default) is int)
        if may_be_size and p.name not in read and "locals" not in code.co_names:
            details = {"name": p.name, "cls": cls.__name__}
            yield Finding("size_unread", places(Site(code.co_filename, code.co_firstlineno)), details)


def _arguments(trial: Trial, part: nn.Module) -> inspect.BoundArguments | None:
    """As a script gave them. Otherwise as the module kept them, if it kept them all."""
    signature = users_signature(type(part).__init__)
    signature = signature.replace(parameters=list(signature.parameters.values())[1:])
    kept = {name: vars(part)[name] for name in signature.parameters if name in vars(part)}
    seen = trial.built.get(part) or trial.built.get(type(part))  # a deep copy was never built
    args, kwargs = seen or ((), kept)
    try:
        bound = signature.bind(*args, **kwargs)
    except TypeError:
        return None
    shapes = [weight.shape for weight in part.parameters()]
    if not seen and signature.parameters:
        with suppress(Exception), without_weights():
            return bound if [w.shape for w in type(part)(**kept).parameters()] == shapes else None
        return None
    return bound


def _built(cls: type, bound: inspect.BoundArguments, changes: Mapping[str, int]) -> Form | None:
    changed = inspect.BoundArguments(bound.signature, {**bound.arguments, **changes})
    with suppress(Exception), without_weights():  # the user's constructor may raise anything
        return _form(cls(*changed.args, **changed.kwargs))
    return None


def _form(module: nn.Module, path: str = "") -> Form:
    form: Form = {("parts", path): len(module._modules)}
    read = _attributes_read(cast(type, type(module)))
    for name, value in (vars(module) | module._parameters | module._buffers | module._modules).items():
        if isinstance(value, nn.Module):
            form |= _form(value, f"{path}.{name}")
        elif isinstance(value, nn.Parameter) and not nn.parameter.is_lazy(value):
            form |= {("weight", path, name, str(axis)): size for axis, size in enumerate(value.shape)}
        elif isinstance(value, Tensor) and not nn.parameter.is_lazy(value):
            form["table", path, name] = value.shape, value.flatten()[-4:].tolist()
        elif not name.startswith("_") and (read is None or name in read):
            form["number" if type(value) is int else "other", path, name] = _plain(value)
    return form


def _plain(value: object) -> object:
    """Anything that cannot be compared counts as changed."""
    if isinstance(value, list | tuple):
        return [_form(item) if isinstance(item, nn.Module) else _plain(item) for item in value]
    known = isinstance(value, int | float | str | None) or type(value).__module__ == "torch"
    return value if known or (inspect.isroutine(value) and not getattr(value, "__closure__", None)) else object()


@lru_cache(maxsize=256)
def _attributes_read(cls: type) -> set[str] | None:
    """A size that is only kept on `self` has had no effect. None for torch's own classes, which use all."""
    methods = [method for base in cls.__mro__ for name, method in vars(base).items() if name != "__init__"]
    codes = [code for method in methods for code in users_code(method)]
    if not codes or any(base.__module__.startswith("torch.") for base in cls.__mro__ if base is not nn.Module):
        return None
    return {step.argval for code in codes for step in dis.get_instructions(code) if step.opname == "LOAD_ATTR"}


def _ignored(
    cls: type, bound: inspect.BoundArguments, sizes: Mapping[str, int], form: Form, heads: set[int]
) -> tuple[list[str], set[int]]:
    """The ignored arguments, and the sizes that stand in the model whatever it is given."""
    fixed, ignored = dict(form), []
    for name, size in sizes.items():
        # Half may be refused for a width, and double for a number of heads. A refusal is no neglect.
        other = _built(cls, bound, {name: 2 * size}) or _built(cls, bound, {name: size // 2})
        if other == form:
            ignored.append(name)
        fixed = {place: value for place, value in fixed.items() if other is None or other.get(place) == value}
    standing = {
        value
        for (kind, path, *_), value in fixed.items()
        if (kind == "weight" and value > SMALL)
        or (kind == "number" and value in heads)
        or (kind == "parts" and _is_stack(form, path))
    } - {0, 1}
    return ignored, standing


def _is_stack(form: Form, path: str) -> bool:
    """Whether a part's own parts are numbered, and alike."""
    inner = [{(kind, *rest) for kind, where, *rest in form if where == f"{path}.{i}"} for i in (0, 1)]
    counts = [form.get(("parts", f"{path}.{i}")) for i in (0, 1)]
    return bool(counts[0]) and counts[0] == counts[1] and inner[0] == inner[1]


def _finding(case: str, cls: type, name: str, size: int, fixed: set[int]) -> Finding:
    code = users_code(cls.__init__)[0]  # type: ignore[misc]
    listed = ", ".join(map(str, sorted(fixed)[:4]))
    picture = pair(label("sizes"), [[label("no")]], [[label("yes")]], [f"{name} = {size}"], [label("used")])
    details = {"name": name, "cls": cls.__name__, "size": size, "fixed": listed}
    return Finding(case, places(Site(code.co_filename, code.co_firstlineno)), details, picture)
