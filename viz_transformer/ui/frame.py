"""What every page has around it: the icon, the style sheet and the name."""

from pathlib import Path

import streamlit as st

from ..figures.style import ROLES
from ..viewer.assets import text_of

PAGES = ("home", "course", "lab", "gallery", "worksheet")  # each is the module of that name
_OWN_STYLE = (Path(__file__).parent / "frame.css").read_text(encoding="utf-8")
_STYLE = f"<style>{text_of('reading.css')}{_OWN_STYLE}</style>"
_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 30 30">'
    + "".join(
        f'<rect x="{10 * i}" y="{10 * i}" width="10" height="10" rx="2" fill="{colour}"/>'
        for i, colour in enumerate(ROLES.values())
    )
    + "</svg>"
)


def set_up() -> None:
    st.set_page_config(page_title="viz_transformer", page_icon=_ICON, layout="wide")
    st.html(_STYLE)


def name() -> None:
    st.html('<h1 class="vt-name">viz<span>_</span>transformer</h1>', width="content")
