"""One head as a heatmap, at each stage of its arithmetic, and its mask."""

import numpy as np

from ..locales import say
from ..trace import Array, Head
from .style import DIVERGING, HIDDEN, ROLES, SEQUENTIAL, Figure, packed, page_layout, token_axis

MARKED_CELLS = 18  # a side; past that a tick or a cross no longer fits in a cell


def axes(head: Head, language: str) -> Figure:
    """A decoder's row names both the token that it reads and the one that it predicts."""
    if not head.predicted_tokens:
        return _axes(head, head.query_tokens, "figure.query", language)
    rows = [f"{read} → {predicted}" for read, predicted in zip(head.query_tokens, head.predicted_tokens, strict=True)]
    return _axes(head, rows, "figure.query_predicts", language)


def _axes(head: Head, rows: list[str], title: str, language: str, most: int | None = None) -> Figure:
    """Keys run along the top and queries down the side, row 0 first, as in the matrix."""
    across = token_axis(head.key_tokens, say(language, "figure.key"), most=most) | {"side": "top"}
    down = token_axis(rows, say(language, title), downwards=True, most=most)
    across["title"]["font"], down["title"]["font"] = {"color": ROLES["k"]}, {"color": ROLES["q"]}
    return {"xaxis": across, "yaxis": down}


def stage_maps(head: Head) -> dict[str, Figure]:
    """A heatmap trace for each stage that can be shown. Masked cells are gaps, not small numbers."""
    weights = _heatmap(np.where(head.visible, head.weights, np.nan), SEQUENTIAL, 0, 1)
    if not head.explained:
        return {"weights": weights}
    steps = head.steps
    reach = float(np.abs(steps.scores).max()) or 1.0
    scaled_reach = reach * abs(head.scale)
    return {
        "scores": _heatmap(steps.scores, DIVERGING, -reach, reach),
        "scaled": _heatmap(steps.scaled, DIVERGING, -scaled_reach, scaled_reach),
        "masked": _heatmap(np.where(head.visible, steps.masked, np.nan), DIVERGING, -scaled_reach, scaled_reach),
        "weights": weights,
    }


def mask_figure(head: Head, language: str) -> Figure:
    grid = _heatmap(head.visible, [[0, HIDDEN], [1, SEQUENTIAL[-2][1]]], 0, 1)
    grid.update(hoverinfo="x+y")
    if max(head.visible.shape) <= MARKED_CELLS:
        marks = np.where(head.visible, "✓", "✕").tolist()
        grid.update(xgap=2, ygap=2, text=marks, texttemplate="%{text}", textfont={"size": 13})
    layout = page_layout(**_axes(head, head.query_tokens, "figure.query", language, most=MARKED_CELLS))
    layout["margin"].update(l=60, t=100)  # so that masks side by side start at one height
    return {"data": [grid], "layout": layout}


def _heatmap(values: Array, colours: list[list[object]], low: float, high: float) -> Figure:
    return {
        "type": "heatmap",
        "z": packed(values),
        "zmin": low,
        "zmax": high,
        "colorscale": colours,
        "showscale": False,
        "hoverinfo": "skip",
    }
