"""An upload, put on disk once, where the engine's readers can open it."""

from typing import Any

import streamlit as st

from linklens.engine.store.workspace import Upload


def file(label: str, key: str, **appearance: Any) -> Upload | None:
    received = st.file_uploader(label, key=key, **appearance)
    kept = f"{key}-on-disk"
    if received is None:
        st.session_state.pop(kept, None)
        return None
    if st.session_state.get(kept, [None])[0] != received.file_id:
        st.session_state[kept] = received.file_id, Upload(received.name, received.getvalue())
    return st.session_state[kept][1]
