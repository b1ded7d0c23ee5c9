"""The answers for one entity, and what has moved since the examples changed."""

import streamlit as st

from linklens import engine
from linklens.engine.device import describe
from linklens.engine.results import Completion

from .. import wording
from . import ranked_list, text
from .asking import Asking

TRACKED = 200  # the answers fetched at once, so that a rise from far down can be measured


@st.cache_resource(max_entries=32, show_spinner=False)
def ranked(asking: Asking, given: str, top: int = TRACKED) -> engine.Completions:
    return asking.complete([given], top)


def listing(asking: Asking, given: str) -> None:
    view = (asking.entry, asking.relation, asking.for_heads, given)
    shown = ranked_list.length(view)
    result = ranked(asking, given, TRACKED * (1 + shown // TRACKED))
    rows = result.completions[:shown]
    before = _ranks_before(asking, view, result)
    for note in [*result.notes, *[_what_moved(asking, before, rows)] * bool(before)]:
        text.line(note, "notice")
    ranked_list.show(asking, result, view, lambda row: row.label, lambda row: _movement(asking, row, before))
    among, device = len(asking.graph.entities), describe(asking.predictor.device)
    notes = [f"Ranked by {wording.ranker(asking.ranker)} among {among:,} entities, on the {device}."]
    if result.relation and not asking.relation:
        shared = asking.graph.relations.label_of(result.relation)
        notes.append(f"“Known” refers to “{shared}”, which holds for all the references.")
    ranked_list.footnote(rows, *notes)


def _ranks_before(asking: Asking, view: object, result: engine.Completions) -> dict[str, int]:
    """The ranks on screen before the examples last changed; none once anything else has changed."""
    ranks = {asking.answer_of(row): row.rank for row in result.completions}
    last_view, last, last_ranks, before = st.session_state.get("last-list", (None, asking, {}, {}))
    if (last_view, last) != (view, asking):
        retaught = last_view == view and (last.references, last.wrong) != (asking.references, asking.wrong)
        before = last_ranks if retaught and set(last.references) & set(asking.references) else {}
    st.session_state["last-list"] = (view, asking, ranks, before)
    return before


def _what_moved(asking: Asking, before: dict[str, int], rows: list[Completion]) -> str:
    now = {asking.answer_of(row): row.rank for row in rows}
    moved = sum(before.get(answer) != rank for answer, rank in now.items())
    if not moved:
        return "Ranked again. None of these answers moved."
    left = [answer for answer, rank in before.items() if rank <= len(rows) and answer not in now]
    names = ", ".join(map(asking.graph.entities.label_of, left))
    return f"Ranked again: {wording.count(moved, 'answer')} moved." + f" Left the list: {names}." * bool(left)


def _movement(asking: Asking, row: Completion, before: dict[str, int]) -> dict[str, text.Tone]:
    earlier = before.get(asking.answer_of(row))
    if not before or earlier == row.rank:
        return {}
    if earlier is None:
        return {f"▲ from below {len(before)}": "good"}
    return {f"▲ from {earlier}": "good"} if earlier > row.rank else {f"▼ from {earlier}": "bad"}
