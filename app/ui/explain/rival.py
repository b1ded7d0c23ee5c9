"""The answer beside a rival candidate for the same question."""

import streamlit as st

from linklens.engine import Explanation

from ... import wording
from ..widgets import pickers, text, url
from . import fact_charts
from .state import ExplainState

FACTS_COMPARED = 12


def comparison(state: ExplainState, shown: Explanation) -> None:
    side, pinned = state.answer_side, url.get("rival")
    other = state.for_rival(pinned).explain() if pinned else None
    options = {each.entity: f"#{each.rank:,} {each.label}" for each in shown.rivals}
    if other:
        pinned = state.answer_in(other).entity
        options.setdefault(pinned, f"#{other.rank:,} {state.answer_in(other).label}")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        pickers.select(
            "Pin a rival",
            list(options),
            pinned,
            options.__getitem__,
            lambda e: url.update(rival=e),
            width=340,
        )
        if other:
            swapped = {side: pinned, "rival": state.answer_in(shown).entity, "around": None}
            st.button("Explain the rival instead", on_click=url.update, kwargs=swapped)
            st.button("Unpin", type="tertiary", on_click=url.update, kwargs={"rival": None})
    if other is None:
        text.line("A pinned rival's rank and score also stand above the figure, as you remove facts.", "note")
        return

    both = shown, other
    for column, each in zip(st.columns(2, border=True), both, strict=True):
        with column, st.container(gap="xsmall"):
            text.line(state.answer_in(each).label, "heading")
            text.line(wording.standing(each))
            for path in each.paths:
                text.line(path.words, "notice")
    effects = [{(e.head, e.relation, e.tail): e.effect or 0 for e in each.edges} for each in both]
    facts = {(e.head, e.relation, e.tail): wording.fact(e) for each in both for e in each.edges}
    gaps = {names: abs(effects[0].get(names, 0) - effects[1].get(names, 0)) for names in facts}
    if differing := sorted(filter(gaps.get, gaps), key=lambda names: -gaps[names])[:FACTS_COMPARED]:
        text.line("The facts that set them apart", "heading")
        by_candidate = {
            f"#{each.rank:,} {state.answer_in(each).label}{note}": list(map(measured.get, differing))
            for each, measured, note in zip(both, effects, ("", " (rival)"), strict=True)
        }
        fact_charts.effects_on_each([facts[names] for names in differing], by_candidate)
        text.line("A fact is measured only for a candidate whose explanation shows it.", "note")
