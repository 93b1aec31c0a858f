"""Starts the app: `streamlit run app.py`."""

import streamlit as st

from viz_transformer.ui import server

app = st.App(server.SCRIPT, routes=server.routes(), middleware=server.middleware(), lifespan=server.lifespan)
