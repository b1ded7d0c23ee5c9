"""Running a relation for many entities at once, then accepting or downloading the answers."""

from dataclasses import replace
from urllib.parse import quote

import pandas as pd
import streamlit as st

from linklens.engine import LinkLensError
from linklens.engine.api import completion
from linklens.engine.api.data import pasted_entities
from linklens.engine.api.results import Completion
from linklens.engine.api.workspace import is_read_only

from ... import wording
from ..widgets import actions, text, url
from . import accepted, ranked_list
from .state import CompleteState

ENTITIES_PER_UPDATE = 4
MAX_ANSWERS = 50
MAX_IN_URL = 3000  # characters


def runner(state: CompleteState) -> None:
    likely = completion.likely_subjects(state.model, state.taught, state.for_heads) if state.few_shot else []
    st.session_state["many"] = url.get("many") or st.session_state.get("too-many", "")
    typed = st.text_area(
        "Entities to ask about, one on each line",
        key="many",
        placeholder="Leave empty to ask about the entities that are like your references" if likely else None,
        on_change=_keep_typed,
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        top = st.number_input("Answers for each", 1, MAX_ANSWERS, 3, width=150)
        if likely:
            label = f"Likely entities, of {len(likely):,}"
            likely = likely[: st.number_input(label, 1, len(likely), len(likely), width=190)]
        # A press straight after typing may still bring the old link, which would empty the box.
        pressed = st.button("Run", type="primary", on_click=_keep_typed)
    given, problems = pasted_entities(typed, state.entities)
    if problems:
        more = f", with {wording.count(len(problems) - 1, 'other')}" if len(problems) > 1 else ""
        text.line(f"{problems[0]} That line is left out{more}.", "notice")
    if pressed:
        try:
            _run(state, given if typed.strip() else likely, top)
        except LinkLensError as error:
            text.problem(error)
    asked, rows, wanted = st.session_state.get("last-run", (None, [], 0))
    if asked == _question(state) and rows:
        _results(state, rows, wanted)


def _keep_typed() -> None:
    """In the page's link, unless that would grow too long for a server to take."""
    typed = st.session_state["many"]
    fits = len(quote(typed)) <= MAX_IN_URL
    url.update(many=typed if fits else None)
    st.session_state["too-many"] = "" if fits else typed


def _question(state: CompleteState) -> CompleteState:
    """A run stays on screen while its answers are accepted."""
    return replace(state, saved=state.saved.stored)


def _run(state: CompleteState, given: list[str], top: int) -> None:
    """Any press ends a script's run, so the answers are kept as they come."""
    if not given:
        raise LinkLensError("There is nothing to run.", "Name an entity on each line.")
    rows: list[Completion] = []
    st.session_state["last-run"] = (_question(state), rows, len(given))
    place = st.empty()
    with place.container(horizontal=True, vertical_alignment="center", wrap=False):
        bar = st.progress(0.0)
        st.button("Stop")
    for start in range(0, len(given), ENTITIES_PER_UPDATE):
        bar.progress(start / len(given), f"{start:,} of {len(given):,}")
        rows += state.complete(given[start : start + ENTITIES_PER_UPDATE], top).completions
    place.empty()


def _results(state: CompleteState, rows: list[Completion], wanted: int) -> None:
    chosen = set(accepted.facts(state))
    table = pd.DataFrame(
        {
            "Asked about": row.tail_label if state.for_heads else row.head_label,
            "Answer": row.label,
            "Confidence": row.confidence,
            "Status": "accepted" if state.fact_of(row) in chosen else wording.status(row),
            "Reason": row.reason,
            "Rank": row.rank,
            "Score": round(row.score, 2),
        }
        for row in rows
    )
    # A selection is only a position, so each different list gets a table of its own.
    key = f"run-{hash(tuple((row.head, row.tail) for row in rows))}"
    selection = st.dataframe(
        table.dropna(axis="columns", how="all"),
        column_config={"Confidence": st.column_config.NumberColumn(format="percent", step=0.01)},
        hide_index=True,
        placeholder="",
        key=key,
        on_select="rerun",
    )
    selected = [rows[at] for at in selection["selection"]["rows"]]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Accept selected",
            disabled=not selected or is_read_only(),
            on_click=actions.reporting_at("run", accepted.decide),
            args=[state, [row for row in selected if state.is_new(row)], "accepted"],
        )
        ranked_list.download_buttons(state, rows, lambda: rows)
        done = len({row.tail if state.for_heads else row.head for row in rows})
        text.line(f"{wording.count(len(rows), 'answer')} for {done:,} of {wanted:,} asked about.", "note")
    actions.show_refusal("run")
