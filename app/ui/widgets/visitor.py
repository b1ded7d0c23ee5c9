"""Who is at this browser. With a password, the name that they signed in with; else one that they may type."""

from html import escape
from importlib.resources import files
from urllib.parse import unquote

import streamlit as st

from linklens.engine import LinkLensError

from ...server.auth import PASS_ID, SIGN_OUT, configured_password
from ...server.passes import Pass, base_path, signed_pass

NAME_COOKIE = "linklens-curator"  # not in the URL, or a shared one would sign for its sender


def name() -> str:
    if not configured_password():
        # The field first, which a click on a card may only just have changed.
        return st.session_state.get("curator-field", _typed())
    return _pass().name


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
    if not configured_password():
        return
    shown, base = _pass(), escape(base_path())
    st.html(
        f'<p class="ll-visitor" data-pass="{shown.id}" data-check="{base}{PASS_ID}">'
        f'<bdi>{escape(shown.name)}</bdi> <a href="{base}{SIGN_OUT}" target="_self">Sign out</a></p>'
        f"<script>{(files(__package__) / 'visitor.js').read_text('utf-8')}</script>",
        unsafe_allow_javascript=True,
    )


def _pass() -> Pass:
    """The gate has checked it in full, before it let this click in."""
    if (shown := signed_pass(st.context.cookies, configured_password(), base_path())) is None:
        raise LinkLensError("Your sign-in has run out.", "Reload the page.")
    return shown


def _typed() -> str:
    return st.session_state.get("curator", unquote(st.context.cookies.get(NAME_COOKIE, "")))
