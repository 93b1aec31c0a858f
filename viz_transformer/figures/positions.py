"""The position codes that a run added to its tokens."""

from collections.abc import Sequence

from ..locales import say
from ..trace import Stream
from .style import DIVERGING, SERIES, Figure, packed, page_layout, token_axis


def position_curves(stream: Stream, dimensions: Sequence[int], language: str) -> Figure:
    """A sine and its cosine share a colour, and the cosine is dashed."""
    pairs = sorted({dimension // 2 for dimension in dimensions})
    curves = [
        {
            "type": "scatter",
            "y": packed(stream.positions[:, dimension]),
            "name": say(language, "figure.dimension_n", n=dimension),
            "mode": "lines+markers",
            "marker": {"size": 9 if len(stream.tokens) < 40 else 4},
            "line": {
                "shape": "spline",
                "width": 3,
                "dash": "dot" if dimension % 2 else "solid",
                "color": SERIES[pairs.index(dimension // 2) % len(SERIES)],
            },
            "hovertemplate": "%{x}: %{y:.3f}",
        }
        for dimension in dimensions
    ]
    across = token_axis(_numbered(stream), say(language, "figure.position"), most=20)
    if max(map(len, stream.labels)) == 1:  # single characters stand upright, under their positions
        across.update(tickangle=0, ticktext=[text.replace(" ", "<br>", 1) for text in across["ticktext"]])
    layout = page_layout(
        xaxis=across,
        yaxis={"title": {"text": say(language, "figure.added_value")}},
        showlegend=True,
        legend={"orientation": "h", "yanchor": "bottom", "y": 1.01, "font": {"size": 15}},
    )
    return {"data": curves, "layout": layout}


def position_heatmap(stream: Stream, language: str) -> Figure:
    dimension = say(language, "figure.dimension")
    grid = {
        "type": "heatmap",
        "z": packed(stream.positions),
        "zmid": 0,
        "colorscale": DIVERGING,
        "colorbar": {"thickness": 12, "outlinewidth": 0, "tickfont": {"size": 15}},
        "hovertemplate": f"%{{y}}, {dimension} %{{x}}: %{{z:.3f}}<extra></extra>",
    }
    layout = page_layout(
        xaxis={"title": {"text": dimension}},
        yaxis=token_axis(_numbered(stream), say(language, "figure.position"), downwards=True, most=20),
    )
    return {"data": [grid], "layout": layout}


def _numbered(stream: Stream) -> list[str]:
    return [f"[{position}] {label}" for position, label in enumerate(stream.labels)]
