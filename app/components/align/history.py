"""The History tab: who decided what, and undoing any one step."""

import streamlit as st

from linklens.engine.review.history import history_of
from linklens.engine.store.ledger import is_own

from ...access import is_read_only
from .. import actions, text
from .desk import Desk

STEPS_LISTED = 2000


def tab(desk: Desk) -> None:
    ledger = desk.board.ledger
    if not ledger.steps:
        text.line(
            "Nothing has been decided yet. Every decision, import and undo will be listed here.", "lead"
        )
        return
    history = history_of(desk.pair, ledger, STEPS_LISTED)
    titles = {
        "step": "Step",
        "time": "Time (UTC)",
        "curator": "Curator",
        "summary": "What",
        "note": "Note",
        "undone": "Undone",
    }
    # A selection is only a position, so a longer list gets a table of its own.
    rows = st.dataframe(
        history.to_frame(),
        column_order=list(titles),
        column_config=titles,
        hide_index=True,
        key=f"history-{len(ledger.steps)}",
        on_select="rerun",
        selection_mode="single-row",
    ).selection.rows
    with st.container(horizontal=True, vertical_alignment="center"):
        step = ledger.steps[-1 - rows[0]] if rows else None
        st.button(
            f"Undo step {step.number}" if step else "Undo a step",
            disabled=not (step and ledger.can_undo(step) and is_own(desk.curator, step.curator))
            or is_read_only(),
            on_click=actions.reporting_at("history", lambda number: desk.log().undo(desk.curator, number)),
            args=[step and step.number],
        )
        is_cut = len(ledger.steps) > STEPS_LISTED
        rest = f" These are the latest {STEPS_LISTED:,}; linklens decisions history lists all." * is_cut
        text.line(
            f"Tick a step of yours to undo it. Later steps stay, and so does its line here.{rest}", "note"
        )
    actions.show_refusal("history")
