"""Every number and word that the browser shows. It looks them up, and only multiplies what it writes out."""

import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from itertools import compress, groupby
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ..analysis.maps import maps_of, sides
from ..analysis.scores import labels, pattern_scores
from ..arithmetic import Steps, stage_names
from ..figures.attention import stage_style
from ..figures.style import ROLES, SEQUENTIAL
from ..figures.thumbnails import thumbnails
from ..head import Head
from ..locales import wording
from ..tokens import Stream
from ..trace import Trace
from .derived import derived_data
from .packing import Rows, pack
from .tiles import strongest_cell, tile, without_first
from .view import ORDERS, View, is_long, stages_of

AHEAD = 400_000  # bytes of heads that are sent before they are chosen

_overviews: WeakKeyDictionary[Trace, dict[str, Any]] = WeakKeyDictionary()
_scores: WeakKeyDictionary[Trace, dict[str, Any]] = WeakKeyDictionary()


def payload(
    trace: Trace,
    view: View,
    language: str,
    request: Mapping[str, Any] | None = None,
    repeats: Callable[[], Trace | None] | None = None,
) -> bytes:
    """All that one view needs. `request` is the browser's, if this answers one. `repeats` is for `pattern_scores`."""
    request = request or {}
    if trace not in _overviews:
        _overviews[trace] = overview(trace, trace.heads())
    head, ahead = view.of(trace), []
    if view.is_derived:
        data = derived_data(trace, view)
    else:
        data = head_data(trace, head, origins=bool(view.origin), tiled_for=view if is_long(head) else None)
        if request.get("ahead"):
            ahead = _ahead(trace, View.within(trace, request["ahead"]), bool(view.origin))
    answer = {"overview": _overviews[trace], "head": data, "ahead": ahead, "receipt": request.get("receipt")}
    offers: dict[str, Any] = {
        "orders": ORDERS,
        "maps": maps_of(head),
        "altered": trace.what_if and trace.what_if.describe(language),
    }
    if view.order != "layers":
        if trace not in _scores:
            _scores[trace] = scores_data(trace, trace.heads(), repeats() if repeats else None)
        offers["scores"] = _scores[trace] | (_linking(trace, view, data) if view.order == "link" else {})
    return pack(frame(view, language) | answer | offers)


def scores_data(trace: Trace, heads: Sequence[Head], repeats: Trace | None = None) -> dict[str, Any]:
    scores, kept = pattern_scores(trace, repeats), np.isin(list(map(id, trace.heads())), list(map(id, heads)))
    lists = {name: np.where(np.isnan(values), None, values)[kept].tolist() for name, values in scores.items()}  # type: ignore[call-overload]
    return lists | {"label": list(compress(labels(scores), kept)), "probed": repeats is not None}


def _linking(trace: Trace, view: View, data: Mapping[str, Any]) -> dict[str, Any]:
    """Each head's weight on the chosen cell, which may stand for several pieces."""
    query, key = view.pinned or data["suggested"]
    queries, keys = sides(view.of(trace), bool(view.words), bool(view.typed))
    cells = np.ix_(queries[query], keys[key])
    weights = [float(h.weights[cells].sum(axis=1).mean()) if h.kind == view.kind else None for h in trace.heads()]
    return {"link": weights, "pair": {"query": data["queries"][query][0], "key": data["keys"][key][0]}}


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
    words |= {f"short_{kind}": name for kind, name in wording(language)["short_kinds"].items()}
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
    suggested = strongest_cell(head.weights)
    queries, keys = range(len(head.q)), range(len(head.k))
    steps = head.steps if head.explained else None
    stages = (steps.stages if steps else {}) | {"weights": np.where(head.visible, head.weights, -np.inf)}
    picture = None
    if view := tiled_for:
        queries, keys, picture = tile(stages[view.stage], view, suggested)

    styles = {stage: stage_style(stage, values) for stage, values in stages.items()}
    if steps:
        # Masking changes no visible number, so that stage keeps the colours and the numbers of the one before.
        del stages["masked"]
        styles["masked"] = styles[list(stages)[-2]]
    stages["weights"] = np.where(head.visible, head.weights, np.nan)  # a gap, where pooling needed a low number
    shared, sharers = trace.sharing(head)
    return {
        "kind": head.kind,
        "layer": head.layer,
        "head": head.head,
        "queries": token_list(head.queries),
        "keys": token_list(head.keys),
        "rowLabels": head.queries.row_labels,
        "predicts": head.queries.writes,
        "off": head.is_off,
        "predictions": [[p.token.label, p.probability, p.likeliest.label] for p in head.queries.predictions],
        "suggested": suggested,
        "offered": stages_of(head),
        "styles": styles,
        "withoutFirst": without_first(head.weights),
        "picture": picture,
        "stages": {stage: Rows(values, queries) for stage, values in stages.items()},
        "sums": steps and _sums(head, steps, queries),
        "shared": [shared, sharers] if len(sharers) > 1 else None,
        "made": {role: source.stages for role, source in head.sources.items()},
        "origins": {role: _origin(head, role, queries if role == "q" else keys) for role in "qkv"} if origins else None,
    }


def token_list(stream: Stream) -> list[tuple[str, str, int | None]]:
    return [(token.label, token.raw, token.id) for token in stream.tokens]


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
