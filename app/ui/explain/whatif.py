"""Taking facts out and opening neighbours: what a click does, and the rank and score before and after."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import streamlit as st

from linklens.engine import Explanation
from linklens.engine.api.results import Fact

from ... import wording
from ..figures.figure import Click
from ..widgets import pickers, text, url
from .state import ExplainState
from .subgraphs import names_of


def act_on(shown: Explanation, click: Click) -> None:
    """A click says what it wants, and not just where it fell, so a second one does not undo it."""
    removed, opened = list(map(names_of, shown.removed)), [each.entity for each in shown.opened]
    match click:
        case {"remove": list(names)}:
            _put_removed_in_url([*map(list, url.triples("without")), names])
        case {"restore": names}:
            _put_removed_in_url(other for other in removed if other != names)
        case {"open": str(entity)}:
            url.update(around=list(dict.fromkeys([*url.get_all("around"), entity])))
        case {"close": entity}:
            url.update(around=[other for other in opened if other != entity])


def remove(shown: Explanation, facts: Iterable[Fact]) -> None:
    _put_removed_in_url(map(names_of, [*shown.removed, *facts]))


def strip(state: ExplainState, shown: Explanation) -> None:
    """Show the rank and score. It is one row high, so the figure does not jump from under the pointer."""
    before = state.intact().explain() if shown.removed else shown
    outcomes = {state.answer_in(shown).label: (before, shown)}
    if rival := url.get("rival"):
        brief = replace(state.for_rival(rival), top=1)
        label = state.answer_in(brief.explain()).label
        outcomes[f"Rival: {label}"] = (brief.intact().explain(), brief.explain())
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="what-if"):
        text.outcomes(
            {name: wording.before_and_after(*pair) for name, pair in outcomes.items()},
            f"without {wording.count(len(shown.removed), 'fact')}"
            if shown.removed
            else "Click a line to remove its fact, or a name to open its neighbours.",
        )
        facts = {tuple(names_of(edge)): edge for edge in sorted(shown.edges, key=lambda e: -(e.effect or 0))}
        pickers.select(
            "Remove a fact",
            list(facts),
            None,
            lambda names: wording.fact(facts[names]),
            lambda names: act_on(shown, {"remove": list(names)}),
            placeholder="Remove a fact…",
            label_visibility="collapsed",
            width=260,
        )
        untouched = not (shown.removed or shown.opened)
        st.button("Reset", disabled=untouched, on_click=url.update, kwargs={"without": None, "around": None})


def removed_facts(shown: Explanation) -> None:
    with st.container(gap=None):
        for fact in shown.removed:
            names = names_of(fact)
            with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"row-{names!r}"):
                text.line(f"Removed: {wording.fact(fact)}")
                arguments = [shown, {"restore": names}]
                st.button("Put back", key=f"back-{names!r}", type="tertiary", on_click=act_on, args=arguments)


def _put_removed_in_url(facts: Iterable[Sequence[str]]) -> None:
    url.update(without=[name for names in dict.fromkeys(map(tuple, facts)) for name in names])
