"""The History tab, for matches and for facts: what has been decided, and undoing a step."""

import streamlit as st

from linklens.engine.api.review import Reviewer

from ... import wording
from . import actions, text

STEPS_LISTED = 2000


def tab(review: Reviewer) -> None:
    if not review.steps:
        text.line(
            "Nothing has been decided yet. Every decision, import and undo will be listed here.", "lead"
        )
        return
    titles = {
        "step": "Step",
        "time": "Time (UTC)",
        "curator": "Curator",
        "summary": "What",
        "note": "Note",
        "undone": "Undone",
    }
    # A tick is only a position. So while there is one, the table leaves out what colleagues add.
    drawn = f"history-{review.saved.name}"
    listed = st.session_state.get(drawn, 0)
    if not (listed <= review.steps and _has_tick(f"{drawn}-{listed}")):
        listed = st.session_state[drawn] = review.steps
    rows = st.dataframe(
        review.history(STEPS_LISTED, listed).to_frame(),
        column_order=list(titles),
        column_config=titles,
        hide_index=True,
        key=f"{drawn}-{listed}",
        on_select="rerun",
        selection_mode="single-row",
    ).selection.rows

    def undo(step: int) -> None:
        review.undo(step)
        st.session_state.pop(drawn, None)

    with st.container(horizontal=True, vertical_alignment="center"):
        step = listed - rows[0] if rows else None
        st.button(
            f"Undo step {step}" if step else "Undo a step",
            disabled=not (step and review.can_undo(step)),
            on_click=actions.reporting_at("history", undo),
            args=[step],
        )
        words = "Tick a step of yours to undo it. Later steps stay, and so does its line here."
        if newer := review.steps - listed:
            words += f" Clear the tick to see {wording.count(newer, 'newer step')}."
        if review.steps > STEPS_LISTED:
            words += f" These are the latest {STEPS_LISTED:,}; linklens decisions history lists all."
        text.line(words, "note")
    actions.show_refusal("history")


def _has_tick(table: str) -> bool:
    return table in st.session_state and bool(st.session_state[table]["selection"]["rows"])
