"""Asking the teacher of a relation about a likely pair whose answer the examples lack."""

import streamlit as st

from linklens.engine.api import completion

from ..widgets import actions, text
from . import accepted
from .state import CompleteState, PairIds


def question(state: CompleteState) -> None:
    skipped: list[PairIds] = st.session_state.setdefault("skipped", {}).setdefault(state.saved.stored, [])
    if not state.references or (pair := _next_pair(state, tuple(skipped))) is None:
        return
    with st.container(border=True, gap="xsmall", key="next-pair"):
        st.markdown("**Is this pair right?**", help="Your verdict becomes one more example.")
        text.entry(state.linked(pair), "")
        with st.container(horizontal=True, gap="xsmall"):
            for label, judge in (
                ("Yes", lambda: state.teach([pair])),
                ("No", lambda: accepted.mark_wrong(state, pair)),
                ("Skip", lambda: skipped.append(pair)),
            ):
                # The key names the pair, so that a late press cannot judge the one that took its place.
                st.button(label, f"next-{label}-{pair!r}", on_click=actions.reporting_at("references", judge))


@st.cache_resource(max_entries=32, show_spinner=False)
def _next_pair(state: CompleteState, skipped: tuple[PairIds, ...]) -> PairIds | None:
    return completion.next_pair(state.model, state.taught, state.for_heads, skipped)
