"""Callbacks that may refuse. The reason shows at a named place, and the page stays as it was."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from linklens.engine import LinkLensError
from linklens.engine.api import for_page

from . import text


def reporting_at(place: str, action: Callable[..., object]) -> Callable[..., None]:
    def attempt(*arguments: Any) -> None:
        try:
            action(*arguments)
        except LinkLensError as error:
            st.session_state[f"refusal-{place}"] = for_page(error)

    return attempt


def show_refusal(place: str) -> None:
    if message := st.session_state.pop(f"refusal-{place}", None):
        text.problem(message)


def show_failure(error: LinkLensError) -> None:
    """Show why a whole page failed, and the refusals whose places it did not reach."""
    keys = [key for key in st.session_state if str(key).startswith("refusal-")]
    refusals = [st.session_state.pop(key) for key in keys]
    for message in refusals:
        text.problem(message)
    if all(for_page(error) not in refusal for refusal in refusals):
        text.problem(error)
