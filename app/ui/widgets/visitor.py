"""Who is at this browser. With a password, the name that they signed in with; else one that they may type."""

from urllib.parse import unquote

import streamlit as st

from linklens.engine import LinkLensError

from ...server.auth import configured_password, pass_holder
from . import text

NAME_COOKIE = "linklens-curator"  # not in the URL, or a shared one would sign for its sender


def name() -> str:
    if not configured_password():
        # The field first, which a click on a card may only just have changed.
        return st.session_state.get("curator-field", _typed())
    if (holder := pass_holder(st.context.cookies, configured_password())) is None:
        raise LinkLensError("Your sign-in has run out.", "Reload the page.")
    return holder


def name_field() -> None:
    if configured_password():
        return
    st.session_state["curator-field"] = _typed()
    st.text_input(
        "Your name",
        key="curator-field",
        placeholder="Optional",
        width=150,
        on_change=lambda: st.session_state.update(curator=st.session_state["curator-field"]),
    )


def badge() -> None:
    if configured_password():
        text.signed_in(name())


def _typed() -> str:
    return st.session_state.get("curator", unquote(st.context.cookies.get(NAME_COOKIE, "")))
