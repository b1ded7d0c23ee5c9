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
