"""What the browser needs to show two runs side by side."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..analysis.comparing import Comparison
from ..arithmetic import Array
from ..figures.attention import drawn, stage_style
from ..figures.pooling import SIDE
from ..head import Head
from .packing import pack
from .payload import frame, token_list
from .tiles import strongest_cell
from .view import View

LISTED = 40  # heads


def comparison_payload(
    comparison: Comparison,
    view: View,
    other: Head,
    changes: Sequence[tuple[Head, Mapping[str, float]]],
    language: str,
    **more: Any,
) -> bytes:
    head = view.of(comparison.first)
    queries, keys = comparison.align(head.queries, other.queries), comparison.align(head.keys, other.keys)
    difference = np.nan_to_num(comparison.difference(head, other), nan=-np.inf)
    # Differences below the last digit on screen would otherwise fill the colour scale with rounding noise.
    reach = max(0.01, float(np.abs(difference).max(where=np.isfinite(difference), initial=0)))
    sides = [
        _side(each, np.where(each.visible, each.weights, -np.inf), "weights", stage_style("weights", each.weights))
        for each in (head, other)
    ]
    tree = {
        "sides": [*sides, _side(head, difference, "scores", stage_style("scores", np.array([reach])))],
        "aligned": [list(queries.items()), list(keys.items())],
        "ranking": [[*each.place, None if np.isnan(n["change"]) else n["change"]] for each, n in changes[:LISTED]],
        "text": comparison.second.text,
    }
    return pack(frame(view, language) | tree | more)


def _side(head: Head, values: Array, stage: str, style: Mapping[str, Any]) -> dict[str, Any]:
    long = max(values.shape) > SIDE
    # Pooling keeps the largest value, and so would lose every fall in weight.
    shown = np.where(values == -np.inf, values, np.abs(values)) if long else values
    return {
        **dict(zip(("kind", "layer", "head"), head.place, strict=True)),
        "queries": token_list(head.queries),
        "keys": token_list(head.keys),
        "rowLabels": head.queries.row_labels,
        "predicts": head.queries.writes,
        "suggested": strongest_cell(head.weights),
        "styles": {stage: style},
        "picture": drawn(shown) | {"stage": stage, "zoom": None} if long else None,
        "stages": {} if long else {stage: drawn(values)["z"]},
        "fixed": True,
    }
