"""The Retrain tab."""

import streamlit as st

from linklens.engine.jobs import job as jobs
from linklens.engine.review.decided import NO_COUNTERPART

from ... import wording
from ...access import is_read_only
from .. import actions, job_cards, store, text
from .desk import Desk


def tab(desk: Desk) -> None:
    decided, summary = desk.board.decided, desk.entry.summary()
    counts = len(decided.accepted), len(decided.rejected), int((decided.status == NO_COUNTERPART).sum())
    text.line(
        f"Train a new model, with {wording.count(counts[0], 'accepted pair')} as seeds, "
        f"{wording.count(counts[1], 'rejected pair')} as negatives, and {wording.count(counts[2], 'source')} "
        "without a counterpart. This model and your decisions stay as they are."
    )
    text.line(
        f"This model took {wording.duration(summary.training_seconds)} to train. You can go on reviewing, or "
        "close the page.",
        "note",
    )
    order = jobs.Order(f"{summary.dataset}-curated", checkpoint=str(desk.entry.path))
    latest = [job for job in jobs.all_jobs() if job.order == order][:1]

    def start() -> None:
        store.require_writable()
        jobs.start(order)

    st.button(
        "Retrain with my decisions",
        type="primary",
        disabled=not any(counts) or any(job.is_alive() for job in latest) or is_read_only(),
        on_click=actions.reporting_at("retrain", start),
    )
    actions.show_refusal("retrain")
    if not is_read_only():
        job_cards.show(latest)
