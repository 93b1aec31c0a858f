"""Models, which all visitors share, and traces, which each keeps to themselves."""

from typing import TYPE_CHECKING

import streamlit as st

from .. import InputError, Trace, load

if TYPE_CHECKING:
    from ..translator import Translator


@st.cache_resource(max_entries=4, show_spinner=False)
def model_named(name: str) -> "Translator":
    # Even looking at a network share signs in to it on Windows, and the name may come from a link.
    if name.replace("\\", "/").startswith(("//", "/??/")):
        raise InputError("network_path")
    import torch

    # With the browser busy on another core, two threads are several times slower than one.
    torch.set_num_threads(1)
    return load(name)


def trace_of(model: str, text: str, target: str) -> Trace:
    """The model runs only when one of the three has changed."""
    asked, trace = st.session_state.get("run", (None, None))
    if asked != (model, text, target):
        trace = model_named(model).trace(text, target)
        st.session_state.run = (model, text, target), trace
    return trace
