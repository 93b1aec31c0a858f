"""The colours and axes that all figures share."""

import html
from collections.abc import Sequence
from typing import Any

type Figure = dict[str, Any]

# Okabe and Ito's hues, which colour-blind readers can tell apart.
ROLES = {"q": "#0a7cc4", "k": "#d55e00", "v": "#009468"}
SERIES = ["#6d4aff", "#d99000", "#cc79a7", "#3aa5dd", "#808090"]

# The scales fade into the page, not into white, so that they suit a light and a dark one alike.
SEQUENTIAL = [[at, f"rgba(101,66,250,{alpha})"] for at, alpha in [(0, 0.05), (0.1, 0.25), (0.4, 0.62), (1, 1)]]
DIVERGING = [
    [0, "rgba(184,112,0,1)"],
    [0.5, "rgba(184,112,0,0.03)"],
    [0.5, "rgba(101,66,250,0.03)"],
    [1, "rgba(101,66,250,1)"],
]
HIDDEN = "rgba(128,128,144,0.3)"

LABELS = 18  # on an axis, at most


def verbatim(text: str) -> str:
    """Plotly reads tags and entities in any text."""
    return html.escape(text, quote=False)


def token_axis(labels: Sequence[str], title: str, *, downwards: bool = False) -> Figure:
    """One place for each position. As categories, equal tokens would merge and numbers would be sorted."""
    stride = -(-len(labels) // LABELS)
    ends = [-0.5, len(labels) - 0.5]
    return {
        "type": "linear",
        "range": ends[::-1] if downwards else ends,
        "tickmode": "array",
        "tickvals": list(range(0, len(labels), stride)),
        "ticktext": [verbatim(label) for label in labels[::stride]],
        "title": {"text": title, "standoff": 8},
        "showgrid": False,
        "zeroline": False,
        "ticks": "",
        # Chinese is hard to read on its side, and one character always fits.
        **({"tickangle": 0} if max(map(len, labels)) == 1 else {}),
    }


def series_line(index: int) -> Figure:
    """The dashes tell curves apart where the colours do not."""
    return {"width": 3, "color": SERIES[index % len(SERIES)], "dash": "dot" if index % 2 else "solid"}


def legend_above(**more: Any) -> Figure:
    return {"showlegend": True, "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.01, **more}}


def page_layout(**layout: Any) -> Figure:
    """For a figure that stands on a page by itself, in type that a back row can read."""
    for name in ("xaxis", "yaxis"):
        axis = layout[name]
        axis.update(automargin=True, tickfont={"size": 15})
        axis["title"].setdefault("font", {})["size"] = 15
    return {"margin": {"l": 10, "r": 10, "t": 10, "b": 10}, "hoverlabel": {"font": {"size": 15}}, **layout}
