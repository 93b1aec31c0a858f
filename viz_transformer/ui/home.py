"""The home page: type a sentence, see every head, read the arithmetic."""

from contextlib import nullcontext

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from .. import InputError
from ..viewer import reading
from . import (
    access,
    attention,
    compare,
    controls,
    download,
    findings,
    lanes,
    link,
    masks,
    positions,
    presenting,
    switches,
    tables,
    what_if,
)
from .link import words
from .runs import Run, model_named

TABS = {
    "attention": attention.show,
    "compare": compare.show,
    "what_if": what_if.show,
    "findings": findings.show,
    "positions": positions.show,
    "masks": masks.show,
    "tables": tables.show,
}


def page() -> None:
    link.follow()
    top = st.container(gap=None)
    status = top.container(key="status")
    model = None
    try:
        try:
            with status, st.spinner(words("home.opening")):
                model = model_named(link.values()["model"])
        finally:
            with top:
                controls.show(model)
        view = link.values()
        run = Run(view["model"], view["text"], controls.options_for(model), switches.from_link(view))
        tab = link.choice("tab", tuple(TABS))
        with lanes.floor() if tab == "attention" and run.is_quick else nullcontext():
            _show(run, tab, status)
    except InputError as error:
        if error.key == "not_downloaded" and access.is_owner():
            download.offer(str(error.details["name"]))
        else:
            link.show_error(error)
            if link.values().keys() & switches.NAMES:
                st.button(words("what_if.reset"), key="undo", on_click=link.change, kwargs=switches.NONE)
    presenting.show()
    link.publish()


def _show(run: Run, tab: str, status: DeltaGenerator) -> None:
    with status, st.spinner(words("home.running")):
        trace = run.trace()
    with st.container(gap=None):
        with st.container(horizontal=True, vertical_alignment="center", key="reading"):
            st.html(reading.as_html(trace, link.values()["lang"]))
            st.segmented_control(
                words("home.show"),
                required=True,
                label_visibility="collapsed",
                **link.labelled("tab", tab, {name: words(f"home.{name}") for name in TABS}),
            )
        findings.caption(run)
    TABS[tab](run)
