"""The controls above the answers: whom to ask about, what to ask for, and by which ranker."""

import streamlit as st

from linklens.engine.api import completion

from ..widgets import pickers, text, url
from .state import CompleteState


def bar(state: CompleteState) -> tuple[str, str | None]:
    """The given entity, and the tail too where the relation is asked for."""
    entities = state.entities
    if not url.get("given"):
        head, tail = completion.sample_pair(state.model, None if state.for_relations else state.taught)
        url.update(given=tail if state.for_heads else head)
    given, other = entities.identify(url.get("given") or ""), None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        pickers.item(
            "Tail" if state.for_heads else "Head", entities, given, lambda key: url.update(given=key)
        )
        if state.for_relations:
            other = entities.identify(url.get("other") or completion.sample_neighbour(state.model, given))
            url.update(other=other)
            pickers.item("Tail", entities, other, lambda key: url.update(other=key))
        _ask_for(state)
        pickers.ranker(state.saved)

    if other is not None:
        text.headline(entities.label_of(given), "→ ? →", entities.label_of(other))
    else:
        ends = (entities.label_of(given), "?")
        text.headline(ends[state.for_heads], f"→ {state.relation_label} →", ends[not state.for_heads])
    return given, other


def new_only_switch(state: CompleteState) -> None:
    st.session_state["new-only"] = state.new_only
    st.toggle(
        "Hide known facts",
        key="new-only",
        on_change=lambda: url.update(show="new" if st.session_state["new-only"] else None),
    )


def _ask_for(state: CompleteState) -> None:
    chosen = "relation" if state.for_relations else "heads" if state.for_heads else "tails"
    options = ["tails", "heads"] if state.few_shot else ["tails", "heads", "relation"]
    pickers.segments("Ask for", "ask", options, chosen, str.capitalize)
