"""What Streamlit runs for each visit and each change."""

from collections.abc import Callable
from importlib import import_module

import streamlit as st

from viz_transformer.ui import frame


def _page(name: str) -> Callable[[], None]:
    """A page's code is imported when it is first visited, so that the first picture waits for no other."""
    return lambda: import_module(f"viz_transformer.ui.{name}").page()


frame.set_up()
st.session_state.pages = {
    name: st.Page(_page(name), title="viz_transformer", url_path=name, default=name == "home") for name in frame.PAGES
}
st.navigation(list(st.session_state.pages.values()), position="hidden").run()
