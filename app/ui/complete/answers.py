"""The lists of answers: for one entity, for the relation between two, and over the whole graph."""

from dataclasses import replace

import streamlit as st

from linklens import engine
from linklens.engine.api.results import Completion
from linklens.engine.api.workspace.models import SavedModel

from ... import wording
from ..widgets import text
from . import ranked_list
from .state import CompleteState

DISCOVERED = 150
TRACKED = 200  # the answers fetched at once, so that a rise from far down can be measured


@st.cache_resource(max_entries=32, show_spinner=False)
def ranked(state: CompleteState, given: str, top: int = TRACKED) -> engine.Completions:
    return state.complete([given], top)


def listing(state: CompleteState, given: str) -> None:
    view = (state.saved, state.relation, state.for_heads, given)
    shown = ranked_list.length(view)
    result = ranked(state, given, TRACKED * (1 + shown // TRACKED))
    rows = result.completions[:shown]
    before = _ranks_before(state, view, result)
    text.notices([*result.notes, _what_moved(state, before, rows)] if before else result.notes)
    ranked_list.show(state, result, view, lambda row: row.label, lambda row: _movement(state, row, before))
    among, device = len(state.entities), state.saved.device
    notes = [f"Ranked by {wording.ranker(state.ranker)} among {among:,} entities, on the {device}."]
    if result.relation and not state.relation:
        shared = state.relations.label_of(result.relation)
        notes.append(f"“Known” refers to “{shared}”, which holds for all the references.")
    ranked_list.footnote(rows, *notes)


def relations(state: CompleteState, head: str, tail: str) -> None:
    result, view = _relations(state, head, tail), (state.saved, head, tail)
    text.notices(result.notes)
    ranked_list.show(state, result, view, lambda row: row.label)
    among = wording.count(len(state.relations), "relation")
    ranked_list.footnote(
        result.completions[: ranked_list.length(view)],
        f"Ranked by {wording.ranker(state.ranker)} among {among}.",
    )


def discoveries(state: CompleteState) -> None:
    assert state.relation
    result, view = _discover(state.saved, state.relation, state.ranker), (state.saved, state.relation)
    text.line(f"The likeliest missing “{state.relation_label}” facts of the whole graph.", "note")
    text.notices(result.notes)
    state = replace(state, for_heads=False)
    ranked_list.show(state, result, view, lambda row: state.in_words((row.head, row.tail)))
    ranked_list.footnote(
        result.completions[: ranked_list.length(view)], f"Ranked by {wording.ranker(state.ranker)}."
    )


@st.cache_resource(max_entries=32, show_spinner="Trying every relation…")
def _relations(state: CompleteState, head: str, tail: str) -> engine.Completions:
    return engine.complete(
        state.model, head=head, tail=tail, new_only=state.new_only, top=0, ranker=state.ranker
    )


@st.cache_resource(max_entries=32, show_spinner="Asking about every likely head…")
def _discover(saved: SavedModel, relation: str, ranker: str) -> engine.Completions:
    return engine.discover(saved.load(), relation=relation, top=DISCOVERED, ranker=ranker)


def _ranks_before(state: CompleteState, view: object, result: engine.Completions) -> dict[str, int]:
    """The ranks on screen before the examples last changed; none once anything else has changed."""
    ranks = {state.answer_of(row): row.rank for row in result.completions}
    last_view, last, last_ranks, before = st.session_state.get("last-list", (None, state, {}, {}))
    if (last_view, last) != (view, state):
        retaught = last_view == view and (last.references, last.wrong) != (state.references, state.wrong)
        before = last_ranks if retaught and set(last.references) & set(state.references) else {}
    st.session_state["last-list"] = (view, state, ranks, before)
    return before


def _what_moved(state: CompleteState, before: dict[str, int], rows: list[Completion]) -> str:
    now = {state.answer_of(row): row.rank for row in rows}
    moved = sum(before.get(answer) != rank for answer, rank in now.items())
    if not moved:
        return "Ranked again. None of these answers moved."
    left = [answer for answer, rank in before.items() if rank <= len(rows) and answer not in now]
    names = ", ".join(map(state.entities.label_of, left))
    words = f"Ranked again: {wording.count(moved, 'answer')} moved."
    return f"{words} Left the list: {names}." if left else words


def _movement(state: CompleteState, row: Completion, before: dict[str, int]) -> dict[str, text.Tone]:
    earlier = before.get(state.answer_of(row))
    if not before or earlier == row.rank:
        return {}
    if earlier is None:
        return {f"▲ from below {len(before)}": "good"}
    return {f"▲ from {earlier}": "good"} if earlier > row.rank else {f"▼ from {earlier}": "bad"}
