"""Editing the examples that teach a relation, and seeing how well each reference fits the others."""

from collections.abc import Callable

import streamlit as st

from linklens.engine.api import completion
from linklens.engine.api.data import pasted_pairs

from ..widgets import actions, pickers, text
from .state import CompleteState, PairIds

ODD_RANK = 10  # a reference is marked if it ranks below this, and ODD_RATIO times lower than the middle one
ODD_RATIO = 5


def editor(state: CompleteState) -> Callable[[], None]:
    """Returns a call that fills in the held-out ranks. They take a ranking each, so the answers go first."""
    with st.container(border=True, gap="xsmall", key="references"):
        st.markdown(
            "**Reference pairs**",
            help="A pair's weight is FSRL's attention to it. For its rank, we left the pair out and asked "
            "for it. Rank 1 means that it fits the others.",
        )
        places = [_row(state, pair) for pair in state.references]
        if state.wrong:
            st.markdown("**Wrong examples**")
            for pair in state.wrong:
                _row(state, pair).html(text.example(state.linked(pair), "", wrong=True))
        _adding(state)
        actions.show_refusal("references")
    weights = completion.example_weights(state.model, state.taught, state.for_heads) if places else []
    for place, pair, weight in zip(places, state.references, weights, strict=True):
        place.html(text.example(state.linked(pair), f"Weight {weight:.0%}"))

    def fill_in_ranks() -> None:
        if len(places) < 2:
            return
        ranks = [_held_out_rank(state, at) for at in range(len(places))]
        limit = max(ODD_RANK, ODD_RATIO * sorted(ranks)[(len(ranks) - 1) // 2])
        for place, pair, weight, rank in zip(places, state.references, weights, ranks, strict=True):
            fit = f"Weight {weight:.0%} · rank {rank:,} when held out"
            place.html(text.example(state.linked(pair), fit, odd=rank > limit))

    return fill_in_ranks


@st.cache_resource(max_entries=1000, show_spinner=False)
def _held_out_rank(state: CompleteState, at: int) -> int:
    return completion.held_out_rank(state.model, state.taught, at, state.for_heads, state.ranker)


def _row(state: CompleteState, pair: PairIds) -> st.delta_generator.DeltaGenerator:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        place = st.empty()
        st.button(
            "Remove", key=f"remove-{pair!r}", type="tertiary", on_click=state.teach, args=[(), (), [pair]]
        )
    return place


def _adding(state: CompleteState) -> None:
    entities = state.entities
    draft = st.session_state.setdefault("new-pair", {})
    titles = {"head": "subject", "tail": "object"}
    for column, end in zip(st.columns(2, gap="xsmall"), titles, strict=True):
        if draft.get(end) not in entities.number_of:
            draft[end] = None
        with column:
            pickers.item(
                f"New {titles[end]}",
                entities,
                draft[end],
                lambda entity, end=end: draft.update({end: entity}),  # type: ignore[misc]
                placeholder=titles[end].capitalize(),
                label_visibility="collapsed",
            )

    def add(pairs: list[PairIds]) -> None:
        state.teach(pairs)
        if repeated := [pair for at, pair in enumerate(pairs) if pair in (*state.references, *pairs[:at])]:
            st.session_state["repeated"] = (
                f"{state.in_words(repeated[0])} was there already, and counts once."
            )

    def add_chosen(pair: PairIds) -> None:
        add([pair])
        draft.clear()

    def add_pasted() -> None:
        add(pasted_pairs(st.session_state["pasted"], entities))
        st.session_state["pasted"] = ""

    new = (draft["head"], draft["tail"])
    add_button = actions.reporting_at("references", add_chosen)
    st.button("Add pair", on_click=add_button, args=[new], disabled=None in new, width="stretch")
    with st.expander("Paste pairs"), st.form("paste", border=False):
        st.text_area(
            "A pair on each line", key="pasted", placeholder="subject → object, or two spreadsheet columns"
        )
        st.form_submit_button("Add these", on_click=actions.reporting_at("references", add_pasted))
    if repeated := st.session_state.pop("repeated", None):
        text.line(repeated, "note")
