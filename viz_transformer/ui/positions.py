"""How this run knew the order of its tokens: added codes, rotation, or a bias."""

from collections.abc import Iterator

import numpy as np
import streamlit as st

from ..arithmetic import Array
from ..figures.positions import bias_heatmap, curves, table_heatmap
from ..figures.style import Figure
from ..head import Head
from ..tables import numbered
from ..trace import Trace
from ..viewer import markup
from . import link, pickers
from .chart import chart
from .link import words
from .runs import Run

MAX_COLUMNS = 1536  # of a table's heatmap


def show(run: Run) -> None:
    trace = run.trace()
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        side = link.choice("side", tuple(trace.streams))
        _switch("side", side, {name: words(f"positions.{name}") for name in trace.streams})
        ways = dict(_ways(trace, side))
        way = link.choice("way", tuple(ways)) if ways else None
        _switch("way", way, {name: words(f"positions.{name}") for name in ways})
        if way:
            layer = ways[way]
            figures = _bias(layer) if way == "bias" else _table(layer[0], way)
    if not way:
        st.html(markup.message(words("positions.none")))
        return
    for column, part, figure in zip(st.columns(2, gap="medium"), ("curves", "heatmap"), figures, strict=True):
        with column:
            title, note = (words(f"positions.{way}_{part}{end}", layer=layer[0].layer) for end in ("", "_note"))
            st.html(markup.heading(title) + markup.note(note))
            chart(figure, part, height=410)


def _switch(name: str, value: str | None, labels: dict[str, str]) -> None:
    if len(labels) > 1:
        label = words(f"positions.{name}")
        st.segmented_control(label, required=True, **link.labelled(name, value, labels))


def _ways(trace: Trace, side: str) -> Iterator[tuple[str, list[Head]]]:
    """Each way that this side uses, with the first layer that does."""
    for way in ("codes", "rotary", "bias"):
        for layer in trace.layers(side) if side in trace.kinds else []:
            if _numbers(layer[0], way) is not None:
                yield way, layer
                break


def _numbers(head: Head, way: str) -> Array | None:
    if way == "rotary":
        origin = head.origin("q") if "q" in head.sources and "rotated" in head.sources["q"].stages else None
        return origin.cosines if origin else None
    return head.queries.positions if way == "codes" else head.bias


def _table(head: Head, way: str) -> tuple[Figure, Figure]:
    table, language = _numbers(head, way), link.values()["lang"]
    assert table is not None
    rows = pickers.rows(len(table))
    table, labels = table[rows, :MAX_COLUMNS], numbered(head.query_tokens)[rows]
    slower = table.shape[1] // 16 * 2
    dimensions = _several("dims", table.shape[1], [0, 1, slower, slower + 1])
    lines = {words("figure.dimension_n", n=dimension): table[:, dimension] for dimension in dimensions}
    return curves(lines, labels, words(f"positions.{way}_value"), language), table_heatmap(table, labels, language)


def _bias(layer: list[Head]) -> tuple[Figure, Figure]:
    language = link.values()["lang"]
    heads = [layer[number] for number in _several("heads", len(layer), [0, 1, 2])]
    lines = {
        words("figure.head_n", n=head.head): np.where(head.visible[-1], head.bias[-1], np.nan)
        for head in heads
        if head.bias is not None
    }
    first = (heads or layer)[0]
    assert first.bias is not None
    along = curves(lines, numbered(first.key_tokens), words("positions.bias_value"), language)
    return along, bias_heatmap(first, first.bias, language)


def _several(name: str, count: int, default: list[int]) -> list[int]:
    numbers = {str(number): number for number in range(count)}
    wished = link.values()[name].split(",") if name in link.values() else map(str, default)
    chosen = [numbers[text] for text in dict.fromkeys(wished) if text in numbers]
    st.multiselect(
        words(f"positions.{name}"),
        range(count),
        placeholder=words("positions.choose"),
        **link.bound(name, chosen, lambda new: link.change(**{name: ",".join(map(str, new))})),
    )
    return chosen
