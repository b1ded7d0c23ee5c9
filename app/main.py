"""The app's frame: its look, its navigation, and the one place where a user's mistake is shown."""

from pathlib import Path

import streamlit as st

from linklens.app.components import actions, link, visitor
from linklens.engine import LinkLensError

STATIC = Path(__file__).parent / "static"

# Set before navigation, or Streamlit fetches a page's Material icon from an outside host.
st.set_page_config(page_title="LinkLens", page_icon=str(STATIC / "icon.svg"), layout="wide")
st.logo(str(STATIC / "icon.svg"), size="large")
st.html(STATIC / "style.css")

page = st.navigation(
    [
        st.Page("pages/start.py", title="Start", default=True),
        st.Page("pages/complete.py", title="Complete"),
        st.Page("pages/explain.py", title="Explain"),
        st.Page("pages/align.py", title="Align"),
        st.Page("pages/models.py", title="Models"),
    ],
    position="top",
)
link.restore(page.title)
try:
    visitor.badge()
    page.run()
except LinkLensError as error:
    actions.show_failure(str(error))
    with st.container(horizontal=True):
        st.button("Try again")
        st.button("Reset this page", on_click=link.forget, args=[page.title])
else:
    link.remember(page.title)
