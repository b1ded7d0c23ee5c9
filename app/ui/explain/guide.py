"""The tour's banner on the Explain page."""

from dataclasses import replace
from typing import Any

import streamlit as st

from ..tour import STOPS, parameters_of
from ..widgets import text, url
from .state import USUAL_FACTS_SHOWN, ExplainState

# Some stops invite a change of the relation or the candidate, so those are not among these.
_QUESTION = ("model", "head", "source", "target", "ref_head", "ref_tail", "ask")


def banner(state: ExplainState) -> bool:
    """Whether the URL is at a stop. The story is of the view as prepared, whatever the visitor tries."""
    if not (number := url.one_of("tour", range(1, len(STOPS) + 1), 0)):
        return False
    stop = STOPS[number - 1]
    prepared = {name: [value] if isinstance(value, str) else value for name, value in stop.parameters.items()}
    if any(url.get_all(name) != prepared.get(name, []) for name in _QUESTION):
        return False
    asked: dict[str, Any] = {name: stop.parameters.get(name) for name in ("relation", "tail", "ranker")}
    asked |= {name: name in prepared for name in ("test", "decisive")}
    result = replace(
        state.intact(), saved=state.saved.stored, top=USUAL_FACTS_SHOWN, wrong=[], attention=None, **asked
    ).explain()
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="tour"):
        with st.container(gap="xxsmall"):
            text.line(f"{number} of {len(STOPS)} · {stop.title}", "heading")
            text.line(stop.story(result))
        st.button("Back", disabled=number == 1, on_click=_go_to, args=[number - 1])
        if number < len(STOPS):
            st.button("Next", type="primary", on_click=_go_to, args=[number + 1])
        elif st.button("Finish", type="primary"):
            url.forget("Explain")
            st.switch_page("pages/start.py")
    return True


def _go_to(number: int) -> None:
    st.query_params.from_dict(parameters_of(number))
