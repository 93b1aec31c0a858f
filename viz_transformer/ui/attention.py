"""The viewer, mounted in the page."""

from collections.abc import Callable
from dataclasses import asdict, fields
from typing import Any

import streamlit as st

from ..trace import Trace
from ..viewer.payload import payload
from ..viewer.view import View, as_text
from . import link
from .server import assets_url


@st.cache_resource(show_spinner=False)
def _component() -> Any:
    # Streamlit runs this from a blob, where only a whole address can be imported.
    address = f'location.origin + "{assets_url()}/streamlit.js"'
    loader = f"const viewer = await import({address});\nexport default viewer.default;"
    return st.components.v2.component("viewer", js=loader, isolate_styles=False)


def current_view(trace: Trace, near: object = None) -> View:
    """The link's view, which is put right if this trace does not have it."""
    view = View.within(trace, {**link.values(), "near": near})
    link.update(**_as_link(asdict(view)))
    return view


@st.fragment
def show(run: Callable[[], Trace]) -> None:
    """A click in the viewer reruns this function alone. It takes the way to a trace, so as to keep none alive."""
    trace = run()
    request = st.session_state.get("request", {})
    data = payload(trace, current_view(trace, request.get("near")), link.values()["lang"], request)
    st.session_state.request = {"receipt": request.get("receipt")}  # the rest was for this answer alone
    _component()(key="viewer", data=data, on_request_change=_requested)
    link.publish()


def _requested() -> None:
    if request := st.session_state.viewer.request:
        link.change(**_as_link(request["view"]))
        st.session_state.request = request | {"near": request["view"].get("near")}


def _as_link(view: dict[str, Any]) -> dict[str, str | None]:
    """Defaults stay out of the link, and so does the pointer's place."""
    kept = [field for field in fields(View) if field.name != "near"]
    return {f.name: None if view.get(f.name, f.default) == f.default else as_text(view[f.name]) for f in kept}
