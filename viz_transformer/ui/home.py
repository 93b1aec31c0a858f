"""The home page: type a sentence, see every head, read the arithmetic."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from .. import InputError
from ..loading import Model
from ..viewer import markup, reading
from . import attention, controls, download, link, masks, positions, tables
from .link import words
from .runs import model_named, trace_of

TABS = {"positions": positions.show, "masks": masks.show, "tables": tables.show}


def page() -> None:
    link.follow()
    name = link.values()["model"]
    top = st.container(gap=None)
    status = top.container(key="status")
    model = None
    try:
        try:
            with status, st.spinner(words("home.opening")):
                model = model_named(name)
        finally:
            with top:
                controls.show(model)
        _run(model, status)
    except InputError as error:
        if error.key == "not_downloaded":
            download.offer(name)
        else:
            st.html(markup.message(error.message(link.values()["lang"]), role="alert"))
    link.publish()


def _run(model: Model, status: DeltaGenerator) -> None:
    view = link.values()
    run = partial(trace_of, view["model"], view["text"], **controls.options_for(model))
    with status, st.spinner(words("home.running")):
        trace = run()
    labels = {name: words(f"home.{name}") for name in ("attention", *TABS)}
    tab = link.choice("tab", tuple(labels))
    with st.container(horizontal=True, vertical_alignment="center", key="reading"):
        st.html(reading.as_html(trace, view["lang"]))
        st.segmented_control(
            words("home.show"),
            required=True,
            label_visibility="collapsed",
            **link.labelled("tab", tab, labels),
        )
    if tab in TABS:
        TABS[tab](trace)
    else:
        attention.show(run)
