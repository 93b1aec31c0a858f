"""The position codes of this run, as curves and as a heatmap."""

import streamlit as st

from ..figures.positions import position_curves, position_heatmap
from ..trace import Trace
from . import link, markup
from .chart import chart
from .link import words


def show(trace: Trace) -> None:
    side = link.choice("side", tuple(trace.streams))
    stream, language = trace.streams[side], link.values()["lang"]
    width = stream.positions.shape[1]
    sides = {name: words(f"positions.{name}") for name in trace.streams}
    numbers = {str(dimension): dimension for dimension in range(width)}
    wished = link.values().get("dims", f"0,1,{width // 16 * 2},{width // 16 * 2 + 1}").split(",")
    dimensions = [numbers[text] for text in dict.fromkeys(wished) if text in numbers]

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.segmented_control(
            words("positions.side"), sides, format_func=sides.__getitem__, required=True, **link.bound("side", side)
        )
        st.multiselect(
            words("positions.dimensions"),
            range(width),
            placeholder=words("positions.choose"),
            **link.bound("dims", dimensions, lambda chosen: link.change(dims=",".join(map(str, chosen)))),
        )
    curves, heatmap = st.columns(2, gap="medium")
    with curves:
        st.html(markup.heading(words("positions.curves")) + markup.note(words("positions.curves_note")))
        chart(position_curves(stream, dimensions, language), "curves", height=420)
    with heatmap:
        st.html(markup.heading(words("positions.heatmap", width=width)) + markup.note(words("positions.heatmap_note")))
        chart(position_heatmap(stream, language), "codes", height=420)
