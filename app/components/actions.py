"""Callbacks that may refuse. The reason shows at a named place, and the page stays as it was."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from linklens.engine import LinkLensError

from . import text


def reporting_at(place: str, action: Callable[..., object]) -> Callable[..., None]:
    def attempt(*arguments: Any) -> None:
        try:
            action(*arguments)
        except LinkLensError as error:
            st.session_state[f"refusal-{place}"] = str(error)

    return attempt


def show_refusal(place: str) -> None:
    if message := st.session_state.pop(f"refusal-{place}", None):
        text.problem(message)


def show_failure(cause: str) -> None:
    """Of a whole page, with the refusals whose places it did not come to."""
    refusals = [
        st.session_state.pop(key) for key in list(st.session_state) if str(key).startswith("refusal-")
    ]
    for message in refusals + [cause] * all(cause not in refusal for refusal in refusals):
        text.problem(message)
