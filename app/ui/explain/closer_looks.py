"""The tabs under the Explain page's figure."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from linklens.engine import Explanation

from ... import wording
from ..widgets import pickers, text, url
from . import fact_charts, whatif
from .state import ExplainState, layers_and_heads, seen_through

FACTS_COMPARED = 12


def tabs(state: ExplainState, shown: Explanation) -> None:
    layers, heads = layers_and_heads(shown)
    views: dict[str, tuple[str, Callable[[ExplainState, Explanation], None], object]] = {
        "facts": ("Fact by fact", _fact_by_fact, True),
        "against": ("Attention against effect", _attention_against_effect, heads),
        "heads": ("Layers" if shown.attention_flows else "Attention heads", _heads, layers * heads > 1),
        "pairs": ("Neighbour by neighbour", _neighbour_by_neighbour, shown.neighbour_pairs),
        "test": ("Test it", _trials, True),
        "rival": ("Beside another answer", _beside_a_rival, shown.rivals),
    }
    view, place = pickers.tab({name: title for name, (title, _, applies) in views.items() if applies})
    with place:
        views[view][1](state, shown)


def _fact_by_fact(state: ExplainState, shown: Explanation) -> None:
    _for_each_entity(shown, "{}", fact_charts.fact_by_fact)
    if shown.references:
        with st.columns(2, gap="large")[0]:
            text.line("The weight that FSRL gives each reference", "heading")
            fact_charts.references(shown)
    text.line(wording.EFFECT, "note")


def _attention_against_effect(state: ExplainState, shown: Explanation) -> None:
    text.line(wording.agreement(shown))
    fact_charts.attention_against_effect(shown)
    if shown.attention_flows:
        caveat = "Even a heavily attended one can have little effect, if another path can take its place."
    else:
        caveat = (
            "An entity's attention over its neighbours is the same whatever it is asked, "
            "so a heavily attended fact can have no effect here."
        )
    text.line(f"Each point is a fact. {caveat}", "note")


def _heads(state: ExplainState, shown: Explanation) -> None:
    _for_each_entity(shown, "{}", fact_charts.heads)
    whole = "The layers together add" if shown.attention_flows else "Each column adds"
    text.line(f"{whole} up to 100% over all the entity's edges, of which these are a few.", "note")


def _neighbour_by_neighbour(state: ExplainState, shown: Explanation) -> None:
    _for_each_entity(shown, "Where the neighbours of {} look", fact_charts.neighbour_by_neighbour)
    text.line("Each row adds up to 100%, so a neighbour with no counterpart still looks somewhere.", "note")


def _trials(state: ExplainState, shown: Explanation) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Does attention beat chance?", anchor=False)
        if not layers_and_heads(shown)[1]:
            text.line("There is no attention here to test.")
        elif _asked_for(
            "test", "Test this explanation", "Removes the most attended facts, then as many at random."
        ):
            with st.spinner("Removing facts at random…"):
                test = replace(state, test=True).explain().test
            assert test is not None
            text.line(wording.attention_test(test), "notice")
            fact_charts.removals(test)
            text.line(f"Most attended: {'; '.join(map(wording.fact, test.facts))}.", "note")
    with right:
        st.subheader("What does its rank hang on?", anchor=False)
        if _asked_for(
            "decisive", "Find the decisive facts", "Looks for a few facts without which it is overtaken."
        ):
            with st.spinner("Searching…"):
                found = replace(state, decisive=True).explain().decisive
            assert found is not None
            text.line(wording.decisive(found), "notice")
            with st.container(gap="xsmall"):
                for fact in found.facts:
                    text.line(wording.fact(fact))

            def remove() -> None:
                whatif.remove(shown, found.facts)
                url.update(decisive=None)

            if found.facts:
                st.button("Remove and re-rank", on_click=remove)


def _asked_for(flag: str, label: str, what_it_does: str) -> bool:
    if not url.get(flag):
        text.line(what_it_does)
        st.button(label, type="primary", on_click=url.update, kwargs={flag: "1"})
    return bool(url.get(flag))


def _for_each_entity(shown: Explanation, heading: str, chart: Callable[[Explanation, int], None]) -> None:
    for at, column in enumerate(st.columns(2, gap="large")):
        with column:
            text.line(heading.format(shown.sides[at].label), "heading")
            chart(shown, at)


def _beside_a_rival(state: ExplainState, shown: Explanation) -> None:
    side, pinned = state.answer_side, url.get("rival")
    other = seen_through(state.for_rival(pinned).explain()) if pinned else None
    options = {each.entity: f"#{each.rank:,} {each.label}" for each in shown.rivals}
    if other:
        pinned = state.answer_in(other).entity
        options.setdefault(pinned, f"#{other.rank:,} {state.answer_in(other).label}")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        pickers.select(
            "Compare with",
            list(options),
            pinned,
            options.__getitem__,
            lambda e: url.update(rival=e),
            width=340,
        )
        if other:
            swapped = {side: pinned, "rival": state.answer_in(shown).entity, "around": None}
            st.button("Explain that one instead", on_click=url.update, kwargs=swapped)
            st.button("Stop comparing", type="tertiary", on_click=url.update, kwargs={"rival": None})
    if other is None:
        text.line(
            "The other answer's rank and score will also stand above the figure, as you remove facts.", "note"
        )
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
            for each, measured, note in zip(both, effects, ("", " (compared)"), strict=True)
        }
        fact_charts.effects_on_each([facts[names] for names in differing], by_candidate)
        text.line("A fact is measured only for a candidate whose explanation shows it.", "note")
