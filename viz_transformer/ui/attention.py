"""The viewer, mounted in the page."""

from dataclasses import asdict, fields
from typing import Any

import streamlit as st

from ..trace import Trace
from ..viewer import View, payload
from . import link
from .server import assets_url


@st.cache_resource(show_spinner=False)
def _component() -> Any:
    # Streamlit runs this from a blob, where only a whole address can be imported.
    loader = (
        f'const viewer = await import(location.origin + "{assets_url()}/streamlit.js");\nexport default viewer.default;'
    )
    return st.components.v2.component("viewer", js=loader, isolate_styles=False)


def current_view(trace: Trace) -> View:
    """The link's view, which is put right if this trace does not have it."""
    view = View.within(trace, link.values())
    link.update(**asdict(view) | {"stage": None if view.stage == View.stage else view.stage})
    return view


@st.fragment
def show(trace: Trace) -> None:
    """A click in the viewer reruns this function alone."""
    data = payload(trace, current_view(trace), link.values()["lang"])
    _component()(key="viewer", data=data | {"receipt": st.session_state.get("receipt")}, on_view_change=_changed)
    link.publish()


def _changed() -> None:
    if report := st.session_state.viewer.view:
        link.change(**{field.name: report["view"].get(field.name) for field in fields(View)})
        st.session_state.receipt = report["receipt"]
