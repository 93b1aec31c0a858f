"""The loaded model as a diagram whose parts open."""

from collections.abc import Mapping
from typing import Any
from weakref import WeakKeyDictionary

from torch import nn

from ...capture.modules import Glimpse, glimpse, watch_modules
from ...locales import wording
from ...trace import Trace
from ..bench import Bench
from ..grids import Grid
from ..questions import among
from ..scene import Panel, Scene, source

type Calls = dict[str, list[Glimpse | None]]

_calls: WeakKeyDictionary[Trace, Calls] = WeakKeyDictionary()


def parameters(module: nn.Module) -> int:
    return sum(weight.numel() for weight in module.parameters())


def _children(path: str, calls: Calls) -> list[str]:
    """Those that ran, or hold one that did, in running order."""
    start = f"{path}." if path else ""
    below = (other.removeprefix(start) for other in calls if other and other.startswith(start))
    return list(dict.fromkeys(start + rest.partition(".")[0] for rest in below))


def _box(model: nn.Module, path: str, calls: Calls, chosen: str, glosses: Mapping[str, str]) -> Panel:
    """Open on the way to a stack of layers, at one of its layers, and on the way to the chosen part."""
    module, children = model.get_submodule(path), _children(path, calls)
    box: Panel = {"path": path, "name": path.rpartition(".")[2], "chosen": path == chosen, "children": []}
    box["gloss"] = glosses.get(type(module).__name__)
    box["stack"] = any(isinstance(part, nn.ModuleList) for part in module.modules())
    if isinstance(module, nn.ModuleList):
        current = next((child for child in children if f"{chosen}.".startswith(f"{child}.")), children[0])
        box["layers"] = [
            {"path": child, "name": child.rpartition(".")[2], "open": child == current, "chosen": child == chosen}
            for child in children
        ]
        children = _children(current, calls)
    elif not (box["stack"] or f"{chosen}.".startswith(f"{path}.")):
        children = []
    box["children"] = [
        _box(model, child, calls, chosen, glosses)
        for child in children
        if not isinstance(model.get_submodule(child), nn.Dropout | nn.Identity)
    ]
    return box


def scene(bench: Bench) -> Scene:
    model, trace = bench.model, bench.trace
    if trace not in _calls:
        with watch_modules(model.module) as seen:
            model.trace(bench.text)
        _calls[trace] = seen
    calls, root = _calls[trace], model.module
    paths = {".".join(path.split(".")[:depth]) for path in calls for depth in range(path.count(".") + 2)}
    stored = bench.stored("path")
    chosen = stored if stored is not None and stored in paths else next(path for path in calls if path)
    module: Any = root.get_submodule(chosen)

    tree = _box(root, "", calls, chosen, wording(bench.language)["modules"]) | {"name": type(root).__name__}
    inside = (
        [calls[chosen]] if chosen in calls else [calls[child] for child in _children(chosen, calls) if child in calls]
    )
    tensors = {"input": inside[0][0], "output": inside[-1][-1]} if inside else {}
    tensors["weight"] = glimpse(getattr(module, "weight", None))
    grids = [
        Grid(bench.say(name), seen.corner[:3, :4], look="signed", shape=seen.shape).panel()
        for name, seen in tensors.items()
        if seen
    ]
    rows: list[list[Panel]] = [
        [{"type": "diagram", "key": bench.key("path"), "tree": tree}, {"type": "column", "panels": grids}]
    ]

    total, own = parameters(root), parameters(module)
    finding = bench.say(
        "finding", name=chosen or tree["name"], kind=type(module).__name__, count=own, share=own / total
    )
    question = among(bench, [total // 2, 2 * total], total, tokens=len(trace.tokens))
    layer = module[0] if isinstance(module, nn.ModuleList) else module
    return Scene(rows, question, source(type(layer).forward), finding)
