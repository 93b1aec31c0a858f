"""What Streamlit runs for each visit and each change."""

import streamlit as st

from viz_transformer.ui import course, frame, home

frame.set_up()
st.session_state.pages = {
    "home": st.Page(home.page, title="viz_transformer", default=True),
    "course": st.Page(course.page, title="viz_transformer", url_path="course"),
}
st.navigation(list(st.session_state.pages.values()), position="hidden").run()
