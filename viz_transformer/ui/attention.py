"""The viewer, mounted in a page. `prefix` goes before its values in the link, to keep two viewers' apart."""

from collections.abc import Callable
from dataclasses import asdict, fields
from typing import Any

import streamlit as st

from ..trace import Trace
from ..viewer.payload import payload
from ..viewer.view import View, as_text
from . import components, link
from .runs import Run


def current_view(trace: Trace, near: object = None, prefix: str = "") -> View:
    """The link's view, which is put right if this trace does not have it."""
    wish = {field.name: link.values().get(prefix + field.name) for field in fields(View)}
    view = View.within(trace, {**wish, "near": near})
    link.update(**_as_link(asdict(view), prefix))
    return view


def plain_view(trace: Trace) -> View:
    """For tabs that count in tokens, where the viewer may have been counting in words."""
    if link.values().keys() & {"words", "typed"}:
        link.update(words=None, typed=None, query=None, key=None, zoom=None)
    return current_view(trace)


@st.fragment
def show(run: Run) -> None:
    """A click in the viewer reruns this function alone. It takes the way to a trace, so as to keep none alive."""
    mount(run.trace(), repeats=run.repeats)
    link.publish()


def mount(trace: Trace, prefix: str = "", repeats: Callable[[], Trace | None] | None = None) -> None:
    def requested(request: dict[str, Any]) -> None:
        link.change(**_as_link(request["view"], prefix))
        st.session_state.request = request | {"near": request["view"].get("near")}

    request = st.session_state.get("request", {})
    data = payload(trace, current_view(trace, request.get("near"), prefix), link.values()["lang"], request, repeats)
    st.session_state.request = {"receipt": request.get("receipt")}  # the rest was for this answer alone
    components.mount("viewer", f"{prefix}viewer", data, requested)


def _as_link(view: dict[str, Any], prefix: str) -> dict[str, str | None]:
    """Defaults stay out of the link, and so does the pointer's place."""
    kept = [field for field in fields(View) if field.name != "near"]
    return {prefix + f.name: None if view.get(f.name, f.default) == f.default else as_text(view[f.name]) for f in kept}
