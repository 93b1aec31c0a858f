"""Mounting the browser code of `viewer/static` in a page."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from .server import assets_url


@st.cache_resource(show_spinner=False)
def _component(name: str) -> Any:
    # Streamlit runs this from a blob, where only a whole address can be imported.
    address = f'location.origin + "{assets_url()}/streamlit.js"'
    loader = f"const components = await import({address});\nexport default components.{name};"
    return st.components.v2.component(name, js=loader, isolate_styles=False)


def mount(name: str, key: str, data: bytes, on_request: Callable[[dict[str, Any]], None]) -> None:
    def requested() -> None:
        if request := st.session_state[key].request:
            on_request(request)

    _component(name)(key=key, data=data, on_request_change=requested)
