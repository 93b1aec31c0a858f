"""The least that Streamlit can do: send a field's text to Python and draw it."""

import streamlit as st

st.text(st.text_input("text", key="text"))
