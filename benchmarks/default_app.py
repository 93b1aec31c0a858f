"""The same pages with Streamlit's and torch's defaults: every visitor's run starts at once, on all cores."""

import streamlit as st

from viz_transformer.ui import lanes, server

lanes.Lane.run = lambda self, work, all_cores=False: work()
app = st.App(server.SCRIPT, routes=server.routes(), middleware=server.middleware())
