"""The course's own charts."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from ..arithmetic import Array
from .attention import stage_style
from .style import ROLES, SERIES, Figure, legend_above, page_layout, series_line, token_axis, verbatim


def _titled(text: str, **axis: object) -> Figure:
    return {"title": {"text": text, "standoff": 6}, "zeroline": False, **axis}


def paths(labels: Sequence[str], links: Sequence[tuple[int, int]], route: Sequence[tuple[int, int]]) -> Figure:
    """Tokens in a row, an arc for each link between two, and one route over those arcs."""
    turn = np.append(np.linspace(0, np.pi, 13), np.nan)

    def arcs(pairs: Sequence[tuple[int, int]], colour: str, width: float) -> Figure:
        one, other = np.array(pairs, float).reshape(-1, 2).T[:, :, None]
        x = (one + other) / 2 + (other - one) / 2 * np.cos(turn)
        y = np.sqrt(np.abs(other - one)) * np.sin(turn)
        return {
            "x": x.ravel(),
            "y": y.ravel(),
            "mode": "lines",
            "line": {"color": colour, "width": width, "shape": "spline"},
        }

    ends = {route[0][0]: ROLES["k"], route[-1][1]: ROLES["q"]} if route else {}
    colours = [ends.get(i, "#9090a0") for i in range(len(labels))]
    dots = {
        "y": [0] * len(labels),
        "mode": "markers",
        "marker": {"size": [16 if i in ends else 8 for i in range(len(labels))], "color": colours},
    }
    across = token_axis(labels, "") | {"tickvals": list(range(len(labels))), "ticktext": list(map(verbatim, labels))}
    down = _titled("", visible=False, range=[-0.4, np.sqrt(len(labels)) * 1.05])
    layout = page_layout(xaxis=across, yaxis=down, showlegend=False, hovermode=False)
    return {
        "data": [
            arcs(links, f"rgba(128,128,144,{0.6 if len(links) < 50 else 0.15})", 1.3),
            arcs(route, SERIES[0], 4),
            dots,
        ],
        "layout": layout,
    }


def lines(
    x: Sequence[float] | Array, series: Mapping[str, Array], across: str, down: str, *, log: bool = False
) -> Figure:
    data = [
        {
            "x": np.array(x),
            "y": y,
            "name": name,
            "mode": "lines",
            "line": series_line(i),
        }
        for i, (name, y) in enumerate(series.items())
    ]
    ticks = {"type": "log", "tickvals": list(x)} if log else {}
    return {"data": data, "layout": page_layout(xaxis=_titled(across, **ticks), yaxis=_titled(down), **legend_above())}


def dial(arrows: Mapping[str, Sequence[Sequence[float]]]) -> Figure:
    """For "q" and "k", a pair of numbers before it is turned and after."""
    reach = 1.25 * max(math.hypot(*pair) for pairs in arrows.values() for pair in pairs)
    data = []
    for role, pairs in arrows.items():
        for turned, (x, y) in enumerate(pairs):
            line = {"color": ROLES[role], "width": 4 if turned else 2, "dash": "solid" if turned else "dot"}
            look = {
                "marker": {"size": [0, 10 * turned]},
                "textposition": "top center",
                "cliponaxis": False,
                "textfont": {"color": ROLES[role], "size": 17},
            }
            data.append(
                {
                    "x": [0, x],
                    "y": [0, y],
                    "mode": "lines+markers+text",
                    "text": ["", role * turned],
                    "line": line,
                    **look,
                }
            )
    across, down = (
        _titled("", range=[-reach, reach], showticklabels=False, showgrid=False, constrain="domain") for _ in "xy"
    )
    for axis in (across, down):
        axis.update(zeroline=True, zerolinecolor="rgba(128,128,144,0.4)")
    return {
        "data": data,
        "layout": page_layout(xaxis=across, yaxis=down | {"scaleanchor": "x"}, showlegend=False, hovermode=False),
    }


def histograms(series: Mapping[str, Array], across: str, down: str) -> Figure:
    """Of values from 0 to 1, as shares of each series."""
    edges = np.linspace(0, 1, 26)
    data = [
        {
            "type": "bar",
            "x": edges[:-1] + 0.02,
            "y": np.histogram(values, edges)[0] / len(values),
            "name": name,
            "marker": {"color": SERIES[i]},
            "opacity": 0.75,
        }
        for i, (name, values) in enumerate(series.items())
    ]
    layout = page_layout(
        xaxis=_titled(across), yaxis=_titled(down, tickformat=".0%"), barmode="overlay", **legend_above()
    )
    return {"data": data, "layout": layout}


def heat(values: Array, across: str, down: str, hover: str = "%{z:.3f}", *, signed: bool = True) -> Figure:
    style = (
        stage_style("signed", values)
        if signed
        else stage_style("weights", values) | {"zmin": float(values.min()), "zmax": float(values.max())}
    )
    bar = {"showscale": True, "colorbar": {"thickness": 10, "outlinewidth": 0}}
    grid = style | bar | {"z": values, "hovertemplate": f"{down} %{{y}}, {across} %{{x}}: {hover}<extra></extra>"}
    layout = page_layout(
        xaxis=_titled(across, showgrid=False), yaxis=_titled(down, autorange="reversed", showgrid=False)
    )
    return {"data": [grid], "layout": layout}


def bars(labels: Sequence[str], values: Sequence[float], texts: Sequence[str], most: float) -> Figure:
    """Lying bars, the first on top."""
    bar: Figure = {"type": "bar", "orientation": "h", "x": list(values), "text": list(texts), "textposition": "outside"}
    bar |= {"marker": {"color": SERIES[0]}, "cliponaxis": False, "hoverinfo": "skip"}
    across = _titled("", visible=False, range=[0, 1.3 * most])
    down = token_axis(labels, "", downwards=True) | {"ticklabelstandoff": 10}
    return {"data": [bar], "layout": page_layout(xaxis=across, yaxis=down)}
