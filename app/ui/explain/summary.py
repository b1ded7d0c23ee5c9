"""What the Explain page opens on: the answer's reason, and the few facts that move its score most."""

from dataclasses import replace
from html import escape

import streamlit as st

from linklens.engine.api import reasons
from linklens.engine.api.results import SavedRelation

from ... import wording
from .state import ExplainState, seen_through

FACTS_LISTED = 3


def show(state: ExplainState) -> None:
    """It leaves the user's removals out, so that the figure does not move from under the pointer."""
    state = replace(state.unsupposed().intact(), attention=None)
    facts = "".join(
        f"<li><bdi>{escape(wording.fact(edge))}</bdi> "
        f'<span class="ll-detail">{wording.effect(edge.effect or 0)}</span></li>'
        for edge in wording.most_telling(seen_through(state.explain()))[:FACTS_LISTED]
    )
    parts = {"Reason": escape(_reason(state)), "Facts that matter most": f"<ul>{facts}</ul>" if facts else ""}
    if items := "".join(f"<div><dt>{term}</dt><dd>{html}</dd></div>" for term, html in parts.items() if html):
        st.html(f'<dl class="ll-summary">{items}</dl>')


@st.cache_resource(max_entries=64, show_spinner=False)
def _reason(state: ExplainState) -> str:
    if state.head is None or state.tail is None:  # a match
        return ""
    taught = SavedRelation(state.relation, list(state.references), list(state.wrong))
    return reasons.reason_for(
        state.saved.load(), taught, state.head, state.tail, state.for_heads, state.ranker
    )
