"""The app's frame: its look, its navigation, and the one place where a user's mistake is shown."""

from pathlib import Path

import streamlit as st

from linklens.engine import LinkLensError

from .widgets import actions, url, visitor

STATIC = Path(__file__).parent / "static"
PAGES = ("Start", "Complete", "Explain", "Entity", "Review", "Align", "Models")


def show() -> None:
    # Set before navigation, or Streamlit fetches a page's Material icon from an outside host.
    st.set_page_config(page_title="LinkLens", page_icon=str(STATIC / "icon.svg"), layout="wide")
    st.logo(str(STATIC / "icon.svg"), size="large")
    st.html(STATIC / "style.css")
    st.html(STATIC / "rows.css")
    actions.ignore_double_clicks()
    url.keep_one_history_entry_for_each_action()
    pages = [st.Page(f"pages/{title.lower()}.py", title=title, default=title == "Start") for title in PAGES]
    page = st.navigation(pages, position="top")
    url.restore(page.title)
    try:
        visitor.badge()
        page.run()
    except LinkLensError as error:
        actions.show_failure(error)
        with st.container(horizontal=True):
            st.button("Try again")
            st.button("Reset this page", on_click=url.forget, args=[page.title])
    else:
        url.remember(page.title)
