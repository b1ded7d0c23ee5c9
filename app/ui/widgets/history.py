"""The History tab, for matches and for facts: what has been decided, and undoing a step."""

import streamlit as st

from linklens.engine.api.review import Reviewer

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
    # A selection is only a position, so a longer list gets a table of its own.
    rows = st.dataframe(
        review.history(STEPS_LISTED).to_frame(),
        column_order=list(titles),
        column_config=titles,
        hide_index=True,
        key=f"history-{review.steps}",
        on_select="rerun",
        selection_mode="single-row",
    ).selection.rows
    with st.container(horizontal=True, vertical_alignment="center"):
        step = review.steps - rows[0] if rows else None
        st.button(
            f"Undo step {step}" if step else "Undo a step",
            disabled=not (step and review.can_undo(step)),
            on_click=actions.reporting_at("history", review.undo),
            args=[step],
        )
        words = "Tick a step of yours to undo it. Later steps stay, and so does its line here."
        if review.steps > STEPS_LISTED:
            words += f" These are the latest {STEPS_LISTED:,}; linklens decisions history lists all."
        text.line(words, "note")
    actions.show_refusal("history")
