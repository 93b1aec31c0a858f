"""Presentation mode: no controls but the lesson's, larger type, and the arrow keys."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from ..viewer.packing import pack
from . import components, link
from .link import words

_STYLE = f"<style>{(Path(__file__).parent / 'presenting.css').read_text(encoding='utf-8')}</style>"


def is_on() -> bool:
    return link.values().get("present") == "1"


def show(move: Callable[[int], None] = lambda by: None) -> None:
    """`move` gets 1 or -1 when a key is pressed and nothing on the page has a step left in that direction."""
    if is_on():
        st.html(_STYLE)
        with st.container(key="presenter"):
            data = pack({"leave": words("pages.leave")})
            components.mount(
                "presenter", "keys", data, lambda to: move(to["move"]) if "move" in to else link.change(present=None)
            )
