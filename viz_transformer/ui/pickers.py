"""Controls that the tabs share."""

import streamlit as st

from ..figures.pooling import SIDE
from ..head import Head
from ..trace import Trace
from . import link
from .attention import current_view
from .link import words


def head(trace: Trace) -> Head:
    """The same head as in the viewer."""
    view = current_view(trace)
    layers = trace.layers(view.kind)
    if len(trace.kinds) > 1:
        kinds = {kind: words(f"kinds.{kind}") for kind in trace.kinds}
        st.selectbox(words("tables.kind"), **link.labelled("kind", view.kind, kinds))
    st.selectbox(words("tables.layer"), range(len(layers)), width=110, **link.bound("layer", view.layer))
    st.selectbox(words("tables.head"), range(len(layers[view.layer])), width=110, **link.bound("head", view.head))
    return view.of(trace)


def rows(count: int) -> slice:
    """Which rows to send, where all of them would be megabytes."""
    spans = {str(first): f"{first}–{min(first + SIDE, count) - 1}" for first in range(0, count, SIDE)}
    first = link.choice("rows", tuple(spans))
    if len(spans) > 1:
        st.selectbox(words("tables.rows"), width=140, **link.labelled("rows", first, spans))
    return slice(int(first), int(first) + SIDE)
