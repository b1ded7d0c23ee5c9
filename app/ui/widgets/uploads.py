"""An upload, put on disk once, where the engine's readers can open it."""

import streamlit as st

from linklens.engine.api.results import Upload
from linklens.engine.api.workspace import graphs

from . import actions, text


def file(label: str, key: str) -> Upload | None:
    """It outlasts a visit to another tab, which empties Streamlit's own widget."""
    kept: dict[str, Upload] = st.session_state.setdefault("uploads-on-disk", {})
    widget = f"{key}-{st.session_state.get('uploads-forgotten', 0)}"  # only a new key empties an uploader

    def take() -> None:
        kept.pop(key, None)
        if received := st.session_state.get(widget):
            kept[key] = graphs.upload(received.name, received.getvalue())

    if key in kept and not st.session_state.get(widget):
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            text.entry(kept[key].path.name, label)
            st.button("Remove", key=f"remove-{key}", on_click=take)
    else:
        st.file_uploader(label, key=widget, on_change=actions.reporting_at(key, take))
        actions.show_refusal(key)
    return kept.get(key)


def has(key: str) -> bool:
    return key in st.session_state.get("uploads-on-disk", {})


def forget() -> None:
    st.session_state.pop("uploads-on-disk", None)
    st.session_state["uploads-forgotten"] = st.session_state.get("uploads-forgotten", 0) + 1
