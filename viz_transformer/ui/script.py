"""What Streamlit runs for each visit and each change."""

import streamlit as st

from viz_transformer.ui import frame, home

frame.set_up()
st.navigation([st.Page(home.page, title="viz_transformer", default=True)], position="hidden").run()
