"""A figure on the page."""

import streamlit as st

from ..figures.style import Figure


def chart(figure: Figure, key: str, height: int) -> None:
    import plotly.graph_objects as go  # slow to import, and the first screen does without

    st.plotly_chart(go.Figure(figure), key=key, height=height, config={"displayModeBar": False, "typesetMath": False})
