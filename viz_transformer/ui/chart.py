"""Figures side by side on a page."""

from collections.abc import Sequence

import streamlit as st

from ..course.scene import plot
from ..figures.style import Figure
from ..trace import Trace
from . import board
from .link import words

ACROSS = 3


def charts(name: str, figures: Sequence[tuple[Figure, str, str]], trace: Trace) -> None:
    """Each has a title and a note."""
    altered = f" [{words('viewer.altered')}]" if trace.what_if else ""
    panels = [plot(figure, title + altered) | {"note": note} for figure, title, note in figures]
    with st.container(key="charts"):
        board.mount(name, [panels[first : first + ACROSS] for first in range(0, len(panels), ACROSS)])
