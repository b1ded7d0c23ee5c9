"""Taking facts or attributes away and opening neighbours, with the rank and score before and after."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from linklens.engine import Explanation
from linklens.engine.api.results import Fact

from ... import wording
from ..figures.figure import Click
from ..widgets import pickers, supposing, text, url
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
    taken_away = wording.taken_away(shown)
    added = len(state.saved.supposed) - len(state.unsupposed().saved.supposed)
    changes = [f"with {wording.count(added, 'added fact')}"] if added else []
    changes += [f"without {taken_away}"] if taken_away else []

    def before(asked: ExplainState) -> Explanation | None:
        return asked.unsupposed().intact().explain() if changes else None

    outcomes = {state.answer_in(shown).label: (before(state), shown)}
    if rival := url.get("rival"):
        brief = replace(state.for_rival(rival), top=1)
        outcomes[f"Compared with: {state.answer_in(brief.explain()).label}"] = (
            before(brief),
            brief.explain(),
        )
    with st.container(horizontal=True, vertical_alignment="center", key="what-if"):
        if changes:
            remark = " and ".join(changes)
        elif shown.fields:
            remark = "See what happens without an attribute."
        else:
            remark = "Click a line to remove its fact, or a name to open its neighbours."
        text.outcomes({name: wording.before_and_after(*pair) for name, pair in outcomes.items()}, remark)
        if attributes := [field.name for field in shown.fields if field.is_attribute]:
            pickers.select(
                "Remove an attribute",
                attributes,
                None,
                str,
                lambda name: url.update(without_attribute=[*shown.removed_attributes, name]),
                placeholder="Remove an attribute…",
                label_visibility="collapsed",
                width=260,
            )
        facts = {tuple(names_of(edge)): edge for edge in sorted(shown.edges, key=lambda e: -(e.effect or 0))}
        if facts or not shown.fields:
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
        if not state.target:
            with st.popover("Add a fact"):
                supposing.form(state.saved, shown.sides[state.for_heads].entity)
        cleared = dict.fromkeys(
            ["without", "without_attribute", "around", *(["with", "new"] if added else [])]
        )
        st.button("Reset", disabled=not (changes or shown.opened), on_click=url.update, kwargs=cleared)


def removed(shown: Explanation) -> None:
    with st.container(gap=None):
        for name in shown.removed_attributes:
            others = [other for other in shown.removed_attributes if other != name]
            _removed_row(name, repr(name), partial(url.update, without_attribute=others))
        for fact in shown.removed:
            names = names_of(fact)
            _removed_row(wording.fact(fact), repr(names), partial(act_on, shown, {"restore": names}))


def _removed_row(words: str, key: str, put_back: Callable[[], None]) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"row-{key}"):
        text.line(f"Removed: {words}")
        st.button("Put back", key=f"back-{key}", type="tertiary", on_click=put_back)


def _put_removed_in_url(facts: Iterable[Sequence[str]]) -> None:
    url.update(without=[name for names in dict.fromkeys(map(tuple, facts)) for name in names])
