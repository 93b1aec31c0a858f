"""Every number and word that the browser shows. It looks them up, and only multiplies what it writes out."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import groupby
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ..arithmetic import Steps, stage_names
from ..figures.attention import drawn, stage_style
from ..figures.style import ROLES, SEQUENTIAL
from ..figures.thumbnails import thumbnails
from ..head import Head
from ..locales import wording
from ..tokens import Stream
from ..trace import Trace
from .packing import Rows, pack
from .view import View, is_long, stages_of

TILE = 32  # rows of exact numbers that are sent at a time for a long text
SWAMPED = 0.5  # of a head's weight
AHEAD = 400_000  # bytes of heads that are sent before they are chosen

_overviews: WeakKeyDictionary[Trace, dict[str, Any]] = WeakKeyDictionary()


def payload(trace: Trace, view: View, language: str, request: Mapping[str, Any] | None = None) -> bytes:
    """All that one view needs. `request` is the browser's, if this answers one."""
    request = request or {}
    if trace not in _overviews:
        _overviews[trace] = overview(trace, trace.heads())
    head = view.of(trace)
    data = head_data(trace, head, origins=bool(view.origin), tiled_for=view if is_long(head) else None)
    ahead = _ahead(trace, View.within(trace, request["ahead"]), bool(view.origin)) if request.get("ahead") else []
    answer = {"overview": _overviews[trace], "head": data, "ahead": ahead, "receipt": request.get("receipt")}
    return pack(frame(view, language) | answer)


def _ahead(trace: Trace, pointed: View, origins: bool) -> list[dict[str, Any]]:
    """The head under the pointer and its nearest neighbours, so that a click on one need not wait."""
    head = pointed.of(trace)
    if origins or is_long(head):
        return []
    nearest = sorted(trace.layers(head.kind)[head.layer], key=lambda other: abs(other.head - head.head))
    count = max(1, AHEAD // (4 * (head.weights.nbytes + head.k.nbytes)))
    return [head_data(trace, other, origins=False) for other in nearest[:count]]


def frame(view: View, language: str) -> dict[str, Any]:
    words = wording(language)["viewer"] | wording(language)["kinds"]
    return {"language": language, "words": words, "colours": ROLES, "view": asdict(view)}


def overview(trace: Trace, heads: Sequence[Head]) -> dict[str, Any]:
    """Its `id` tells the browser when there is nothing to redraw."""
    layers = [(place, list(layer)) for place, layer in groupby(heads, lambda head: (head.kind, head.layer))]
    return {
        "id": uuid.uuid4().hex,
        "text": trace.text,
        "colorscale": SEQUENTIAL,
        "layers": [
            {"kind": kind, "layer": number, "heads": [head.head for head in layer], "levels": thumbnails(layer)}
            for (kind, number), layer in layers
        ],
    }


def head_data(trace: Trace, head: Head, *, origins: bool, tiled_for: View | None = None) -> dict[str, Any]:
    """One head whole or, for the view `tiled_for`, a picture of it and the exact rows near the pointer."""
    suggested = _suggested(head)
    queries, keys = range(len(head.q)), range(len(head.k))
    steps = head.steps if head.explained else None
    stages = (steps.stages if steps else {}) | {"weights": np.where(head.visible, head.weights, -np.inf)}
    picture = None
    if view := tiled_for:
        pinned = (view.query, view.key) if view.query is not None and view.key is not None else None
        query, key = (at // TILE * TILE for at in view.near or pinned or suggested)
        queries, keys = queries[query : query + TILE], keys[key : key + TILE]
        top, bottom, left, right = view.zoom or (0, len(head.q), 0, len(head.k))
        picture = drawn(stages[view.stage][top : bottom + 1, left : right + 1], top, left)
        picture.update(stage=view.stage, zoom=view.zoom)

    styles = {stage: stage_style(stage, values) for stage, values in stages.items()}
    if steps:
        # Masking changes no visible number, so that stage keeps the colours and the numbers of the one before.
        del stages["masked"]
        styles["masked"] = styles[list(stages)[-2]]
    stages["weights"] = np.where(head.visible, head.weights, np.nan)
    shared, sharers = trace.sharing(head)
    return {
        "kind": head.kind,
        "layer": head.layer,
        "head": head.head,
        "queries": _tokens(head.queries),
        "keys": _tokens(head.keys),
        "rowLabels": head.queries.row_labels if head.queries.writes else None,
        "predictions": [[p.token.label, p.probability, p.likeliest.label] for p in head.queries.predictions],
        "suggested": suggested,
        "offered": stages_of(head),
        "styles": styles,
        "withoutFirst": _without_first(head),
        "picture": picture,
        "stages": {stage: Rows(values, queries) for stage, values in stages.items()},
        "sums": steps and _sums(head, steps, queries),
        "shared": [shared, sharers] if len(sharers) > 1 else None,
        "made": {role: source.stages for role, source in head.sources.items()},
        "origins": {role: _origin(head, role, queries if role == "q" else keys) for role in "qkv"} if origins else None,
    }


def _tokens(stream: Stream) -> list[tuple[str, str, int | None]]:
    return [(token.label, token.raw, token.id) for token in stream.tokens]


def _suggested(head: Head) -> tuple[int, int]:
    """The cell to work through until the user points at one: the strongest of the middle row."""
    query = len(head.weights) // 2
    return query, int(head.weights[query].argmax())


def _without_first(head: Head) -> dict[str, float] | None:
    """Where the first key swamps the map: its mean weight, and the top of a colour scale for the others."""
    share, largest = float(head.weights[:, 0].mean()), float(head.weights[:, 1:].max(initial=0))
    return {"share": share, "zmax": largest} if share > SWAMPED and len(head.k) > 2 and largest > 0 else None


def _sums(head: Head, steps: Steps, queries: range) -> dict[str, Any]:
    by_query = {"q": head.q, "output": head.output, "powers": steps.powers, "peaks": steps.peaks}
    by_query |= {"totals": steps.totals, "sinkPowers": steps.sink_powers}
    adjustments = [
        {"kind": step.kind, "stage": stage, "value": Rows(step.value, queries) if step.kind == "bias" else step.value}
        for step, stage in zip(head.adjustments, stage_names(head.adjustments), strict=True)
    ]
    rows = {name: Rows(array, queries) for name, array in by_query.items()}
    return rows | {"k": head.k, "v": head.v, "sink": head.sink, "adjustments": adjustments}


def _origin(head: Head, role: str, tokens: range) -> dict[str, Any] | None:
    if not (origin := head.origin(role)):
        return None
    made = origin.projection
    return {
        "stages": {name: Rows(values, tokens) for name, values in origin.stages.items()},
        "projection": made and {"x": Rows(made.x, tokens), "weight": made.weight, "bias": made.bias},
    }
