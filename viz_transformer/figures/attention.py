"""One head as a heatmap, and its mask."""

import numpy as np

from ..arithmetic import Array
from ..head import Head
from ..locales import say
from .pooling import SIDE, block_for, pooled
from .style import DIVERGING, HIDDEN, LABELS, ROLES, SEQUENTIAL, Figure, page_layout, token_axis


def stage_style(stage: str, values: Array) -> Figure:
    """A heatmap trace without its numbers: weights from 0 to 1, and signed values evenly about 0."""
    if stage == "weights":
        return _heatmap(SEQUENTIAL, 0, 1)
    reach = float(np.abs(values).max(where=np.isfinite(values), initial=0)) or 1.0
    return _heatmap(DIVERGING, -reach, reach)


def drawn(values: Array, first_query: int = 0, first_key: int = 0, side: int = SIDE) -> Figure:
    """A heatmap's numbers and their place, pooled if they are too many. −∞ becomes a gap, not a colour."""
    block = block_for(values.shape, side)
    z = pooled(values, block, block)
    middle = (block - 1) / 2
    place = {"x0": first_key + middle, "dx": block, "y0": first_query + middle, "dy": block}
    return {"z": np.where(z == -np.inf, np.nan, z).astype(np.float32), **place}


def mask_figure(head: Head, language: str) -> Figure:
    grid = _heatmap([[0, HIDDEN], [1, SEQUENTIAL[-2][1]]], 0, 1) | drawn(head.visible) | {"hoverinfo": "x+y"}
    if max(head.visible.shape) <= LABELS:
        marks = np.where(
            head.visible, '<span style="color:#fff">✓</span>', '<span style="color:#8a8a99">✕</span>'
        ).tolist()
        grid.update(xgap=2, ygap=2, text=marks, texttemplate="%{text}", textfont={"size": 13})
    layout = query_key_layout(head, language)
    layout["margin"].update(l=60, t=100)  # so that masks side by side start at one height
    layout["xaxis"]["constrain"] = layout["yaxis"]["constrain"] = "domain"
    layout["yaxis"].update(scaleanchor="x", constraintoward="top")
    return {"data": [grid], "layout": layout}


def query_key_layout(head: Head, language: str) -> Figure:
    """Keys run along the top and queries down the side, row 0 first, as in the matrix."""
    across = token_axis(head.key_tokens, say(language, "viewer.key_axis"))
    across["side"] = "top"
    down = token_axis(head.query_tokens, say(language, "viewer.query_axis"), downwards=True)
    across["title"]["font"], down["title"]["font"] = {"color": ROLES["k"]}, {"color": ROLES["q"]}
    return page_layout(xaxis=across, yaxis=down)


def _heatmap(colours: list[list[object]], low: float, high: float) -> Figure:
    return {"type": "heatmap", "zmin": low, "zmax": high, "colorscale": colours, "showscale": False}
