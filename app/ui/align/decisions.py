"""The History and Retrain tabs: what has been decided, undoing a step, and learning from it all."""

import streamlit as st

from linklens.engine.api.results import ACCEPTED, IN_BULK, NO_COUNTERPART, Order
from linklens.engine.api.review import Review
from linklens.engine.api.workspace import is_read_only, jobs

from ... import wording
from ..widgets import actions, job_cards, text

STEPS_LISTED = 2000


def history_tab(review: Review) -> None:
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


def retrain_tab(review: Review) -> None:
    (statuses, rejected), summary = review.counts(), review.saved.summary
    counts = statuses[ACCEPTED] + statuses[IN_BULK], rejected, statuses[NO_COUNTERPART]
    text.line(
        f"Train a new model, with {wording.count(counts[0], 'accepted pair')} as seeds, "
        f"{wording.count(counts[1], 'rejected pair')} as negatives, and {wording.count(counts[2], 'source')} "
        "without a counterpart. This model and your decisions stay as they are."
    )
    took = f"This model took {wording.duration(summary.training_seconds)} to train."
    text.line(f"{took} You can go on reviewing, or close the page.", "note")
    order = Order(f"{summary.dataset}-curated", checkpoint=str(review.saved.path))
    latest = jobs.latest(1, order)
    start = actions.reporting_at("retrain", lambda: jobs.start(order))
    is_barred = not any(counts) or any(job.is_alive for job in latest) or is_read_only()
    st.button("Retrain with my decisions", type="primary", disabled=is_barred, on_click=start)
    actions.show_refusal("retrain")
    if not is_read_only():
        job_cards.show(latest)
