"""A derived map, in the form of one head's data, with what the panel needs to write its derivation out."""

from typing import Any

import numpy as np

from ..analysis.maps import attention_map
from ..figures.attention import stage_style
from ..trace import Trace
from .packing import Rows
from .tiles import strongest_cell, tile, without_first
from .view import DERIVED_SIDE, View, stages_of


def derived_data(trace: Trace, view: View) -> dict[str, Any]:
    head = view.of(trace)
    found = attention_map(trace, head, view.map, merge_words=bool(view.words), hide_special=bool(view.typed))
    values = np.where(found.visible, found.values, -np.inf)
    offered, suggested = stages_of(head, derived=True), strongest_cell(found.values)
    rows, columns, picture = range(len(values)), range(values.shape[1]), None
    if max(head.weights.shape) > DERIVED_SIDE:
        rows, columns, picture = tile(values, view, suggested)
    # The positions behind those rows and columns.
    queries = range(found.query_groups[rows[0]][0], found.query_groups[rows[-1]][-1] + 1)
    keys = range(found.key_groups[columns[0]][0], found.key_groups[columns[-1]][-1] + 1)
    spans = {"norms": range(1), "before": keys}
    labels = found.query_tokens
    if view.map == "entropy":
        bits = [found.parts["totals"][list(group)].mean() for group in found.query_groups]
        labels = [f"{label} · {total:.2f}" for label, total in zip(labels, bits, strict=True)]
    return {
        **{name: getattr(view, name) for name in ("kind", "layer", "head", "map", "words", "typed")},
        "queries": [(label, label, None) for label in found.query_tokens],
        "keys": [(label, label, None) for label in found.key_tokens],
        "rowLabels": labels,
        "predicts": head.queries.writes,
        "predictions": [],
        "suggested": suggested,
        "offered": offered,
        "styles": {"weights": stage_style("weights", values) | {"zmax": float(found.values.max()) or 1}},
        "withoutFirst": None if view.map == "entropy" else without_first(found.values),
        "picture": picture,
        "stages": {"weights": Rows(np.where(found.visible, found.values, np.nan), rows)},
        "derived": {
            "columns": [columns[0], columns[-1]],
            "hiddenShare": found.hidden_share,
            "hidden": sorted(set(range(len(head.k))).difference(*found.key_groups)),
            "groups": [found.query_groups, found.key_groups],
            "pieces": [head.query_tokens, head.key_tokens],
            "byToken": Rows(found.by_token, queries),
            **{name: Rows(array, spans.get(name, queries)) for name, array in found.parts.items()},
        },
    }
