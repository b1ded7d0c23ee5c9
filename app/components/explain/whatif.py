"""Taking facts out and opening neighbours: what a click does, and the rank and score before and after."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import streamlit as st

from linklens.engine import Explanation
from linklens.engine.graph.graph import Fact

from ... import wording
from .. import link, pickers, text
from ..figures.figure import Click
from .inquiry import Inquiry
from .subgraphs import names_of


def act_on(shown: Explanation, click: Click) -> None:
    """A click says what it wants, and not just where it fell, so a second one does not undo it."""
    removed, opened = list(map(names_of, shown.removed)), [each.entity for each in shown.opened]
    match click:
        case {"remove": list(names)}:
            _link_removed([*map(list, link.triples("without")), names])
        case {"restore": names}:
            _link_removed(other for other in removed if other != names)
        case {"open": str(entity)}:
            link.update(around=list(dict.fromkeys([*link.get_all("around"), entity])))
        case {"close": entity}:
            link.update(around=[other for other in opened if other != entity])


def remove(shown: Explanation, facts: Iterable[Fact]) -> None:
    _link_removed(map(names_of, [*shown.removed, *facts]))


def strip(inquiry: Inquiry, shown: Explanation) -> None:
    """Always one row high, so that the figure under it does not jump from under the pointer."""
    before = inquiry.intact().explain() if shown.removed else shown
    outcomes = {inquiry.answer_in(shown).label: (before, shown)}
    if rival := link.get("rival"):
        brief = replace(inquiry.for_rival(rival), top=1)
        label = inquiry.answer_in(brief.explain()).label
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
        st.button("Reset", disabled=untouched, on_click=link.update, kwargs={"without": None, "around": None})


def removed_facts(shown: Explanation) -> None:
    with st.container(gap=None):
        for fact in shown.removed:
            names = names_of(fact)
            with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"row-{names!r}"):
                text.line(f"Removed: {wording.fact(fact)}")
                arguments = [shown, {"restore": names}]
                st.button("Put back", key=f"back-{names!r}", type="tertiary", on_click=act_on, args=arguments)


def _link_removed(facts: Iterable[Sequence[str]]) -> None:
    link.update(without=[name for names in dict.fromkeys(map(tuple, facts)) for name in names])
