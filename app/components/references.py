"""Editing the examples that teach a relation, and seeing how well each reference fits the others."""

from collections.abc import Callable

import streamlit as st

from linklens.engine.completion.fsrl import references as analysis
from linklens.engine.io.pasted import pasted_pairs

from . import actions, pickers, text
from .asking import Asking, Pair

ODD_RANK = 10  # a reference is marked if it ranks below this, and ODD_RATIO times lower than the middle one
ODD_RATIO = 5


def editor(asking: Asking) -> Callable[[], None]:
    """Returns a call that fills in the held-out ranks. They take a ranking each, so the answers go first."""
    assert asking.few_shot
    with st.container(border=True, gap="xsmall", key="references"):
        st.markdown(
            "**Reference pairs**",
            help="β is a pair's weight in FSRL. Its rank is where it comes when only the other pairs teach.",
        )
        places = [_row(asking, pair) for pair in asking.references]
        if asking.wrong:
            st.markdown("**Wrong examples**")
            for pair in asking.wrong:
                _row(asking, pair).html(text.example(asking.in_words(pair), "", wrong=True))
        _adding(asking)
        actions.show_refusal("references")
    weights = analysis.weights(asking.few_shot, asking.topic, asking.for_heads) if places else []
    for place, pair, weight in zip(places, asking.references, weights, strict=True):
        place.html(text.example(asking.in_words(pair), f"β {weight:.0%}"))

    def fill_in_ranks() -> None:
        if len(places) < 2:
            return
        ranks = [_held_out_rank(asking, at) for at in range(len(places))]
        limit = max(ODD_RANK, ODD_RATIO * sorted(ranks)[(len(ranks) - 1) // 2])
        for place, pair, weight, rank in zip(places, asking.references, weights, ranks, strict=True):
            fit = f"β {weight:.0%} · rank {rank:,} when held out"
            place.html(text.example(asking.in_words(pair), fit, odd=rank > limit))

    return fill_in_ranks


@st.cache_resource(max_entries=1000, show_spinner=False)
def _held_out_rank(asking: Asking, at: int) -> int:
    assert asking.few_shot
    return analysis.held_out_rank(asking.few_shot, asking.topic, at, asking.for_heads, asking.ranker)


def _row(asking: Asking, pair: Pair) -> st.delta_generator.DeltaGenerator:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        place = st.empty()
        st.button(
            "Remove", key=f"remove-{pair!r}", type="tertiary", on_click=asking.teach, args=[(), (), [pair]]
        )
    return place


def _adding(asking: Asking) -> None:
    entities = asking.graph.entities
    draft = st.session_state.setdefault("new-pair", {})
    for column, end in zip(st.columns(2, gap="xsmall"), ("head", "tail"), strict=True):
        if draft.get(end) not in entities.number_of:
            draft[end] = None
        with column:
            pickers.item(
                f"New {end}",
                entities,
                draft[end],
                lambda entity, end=end: draft.update({end: entity}),  # type: ignore[misc]
                placeholder=end.capitalize(),
                label_visibility="collapsed",
            )

    def add(pairs: list[Pair]) -> None:
        asking.teach(pairs)
        if repeated := [pair for at, pair in enumerate(pairs) if pair in (*asking.references, *pairs[:at])]:
            st.session_state["repeated"] = (
                f"{asking.in_words(repeated[0])} was there already, and counts once."
            )

    def add_chosen(pair: Pair) -> None:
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
            "A pair on each line", key="pasted", placeholder="head → tail, or two spreadsheet columns"
        )
        st.form_submit_button("Add these", on_click=actions.reporting_at("references", add_pasted))
    if repeated := st.session_state.pop("repeated", None):
        text.line(repeated, "note")
