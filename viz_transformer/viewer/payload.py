"""Every number and word that the browser shows. It looks them up, and only multiplies what it writes out."""

import uuid
from dataclasses import asdict
from typing import Any
from weakref import WeakKeyDictionary

from ..figures.attention import axes, stage_maps
from ..figures.style import ROLES, SEQUENTIAL, packed
from ..figures.thumbnails import thumbnails
from ..locales import wording
from ..trace import Head, Trace
from .view import View

_overviews: WeakKeyDictionary[Trace, dict[str, Any]] = WeakKeyDictionary()


def payload(trace: Trace, view: View, language: str) -> dict[str, Any]:
    head = view.of(trace)
    return {
        "language": language,
        "words": wording(language)["viewer"] | wording(language)["kinds"],
        "colours": ROLES,
        "view": asdict(view),
        "overview": _overview(trace),
        "head": {
            "kind": head.kind,
            "layer": head.layer,
            "head": head.head,
            "queries": [vars(token) for token in head.queries.tokens],
            "keys": [vars(token) for token in head.keys.tokens],
            "predictions": [[p.token.label, p.probability, p.likeliest.label] for p in head.queries.predictions],
            "layout": axes(head, language),
            "maps": stage_maps(head),
            "suggested": _suggested(head),
            "sums": _sums(head) if head.explained else None,
            "origins": _origins(head) if view.origin else None,
        },
    }


def _overview(trace: Trace) -> dict[str, Any]:
    """Made once for a trace. Its `id` tells the browser when there is nothing to redraw."""
    if trace not in _overviews:
        groups = [(kind, trace.heads(kind)) for kind in trace.kinds]
        _overviews[trace] = {
            "id": uuid.uuid4().hex,
            "text": trace.text,
            "colorscale": SEQUENTIAL,
            "groups": [
                {"kind": kind, "heads": [[h.layer, h.head] for h in heads], "levels": packed(thumbnails(heads), "u1")}
                for kind, heads in groups
            ],
        }
    return _overviews[trace]


def _suggested(head: Head) -> dict[str, int]:
    """The cell to work through until the user points at one: the strongest of the middle row."""
    query = len(head.weights) // 2
    return {"query": query, "key": int(head.weights[query].argmax())}


def _sums(head: Head) -> dict[str, Any]:
    steps = head.steps
    vectors = {"q": head.q, "k": head.k, "v": head.v, "output": head.output}
    softmax = {"peaks": steps.peaks, "powers": steps.powers, "totals": steps.totals}
    return {"scale": head.scale, **{name: packed(array) for name, array in (vectors | softmax).items()}}


def _origins(head: Head) -> dict[str, Any]:
    return {
        name: {part: packed(array) for part, array in vars(made).items()} for name, made in head.projections.items()
    }
