"""How a run told its tokens where they stand: a table with a row for each position, or a bias."""

from collections.abc import Sequence

import numpy as np

from ..arithmetic import Array
from ..head import Head
from ..locales import say
from .attention import drawn, query_key_layout, stage_style
from .style import Figure, legend_above, page_layout, series_line, token_axis

_COLOUR_BAR = {"showscale": True, "colorbar": {"thickness": 12, "outlinewidth": 0, "tickfont": {"size": 15}}}


def curves(lines: dict[str, Array], labels: Sequence[str], value: str, language: str) -> Figure:
    """A curve over the positions for each entry of `lines`."""
    data = [
        {
            "type": "scatter",
            "y": np.array(line),
            "name": name,
            "mode": "lines+markers",
            "marker": {"size": 9 if len(labels) < 40 else 3},
            "line": series_line(i) | {"shape": "spline"},
            "hovertemplate": "%{x}: %{y:.3f}",
        }
        for i, (name, line) in enumerate(lines.items())
    ]
    across = token_axis(labels, say(language, "figure.position"))
    if all(len(label.partition(" ")[2]) == 1 for label in labels):  # characters stand upright, under their positions
        across.update(tickangle=0, ticktext=[text.replace(" ", "<br>", 1) for text in across["ticktext"]])
    return {
        "data": data,
        "layout": page_layout(xaxis=across, yaxis={"title": {"text": value}}, **legend_above(font={"size": 15})),
    }


def table_heatmap(table: Array, labels: Sequence[str], language: str) -> Figure:
    dimension = say(language, "figure.dimension")
    hover = f"%{{y}}, {dimension} %{{x}}: %{{z:.3f}}<extra></extra>"
    grid = stage_style("positions", table) | _COLOUR_BAR | {"z": np.array(table), "hovertemplate": hover}
    down = token_axis(labels, say(language, "figure.position"), downwards=True)
    return {"data": [grid], "layout": page_layout(xaxis={"title": {"text": dimension}}, yaxis=down)}


def bias_heatmap(head: Head, bias: Array, language: str) -> Figure:
    values = np.where(head.visible, bias, -np.inf)
    hover = {"hovertemplate": "%{y} → %{x}: %{z:.3f}<extra></extra>", "hoverongaps": False}
    return {
        "data": [stage_style("bias", values) | drawn(values) | _COLOUR_BAR | hover],
        "layout": query_key_layout(head, language),
    }
