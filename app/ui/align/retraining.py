"""The Retrain tab: learning from what has been decided."""

import streamlit as st

from linklens.engine.api.results import ACCEPTED, IN_BULK, NO_COUNTERPART, Order
from linklens.engine.api.review import Review
from linklens.engine.api.workspace import is_read_only, jobs

from ... import wording
from ..widgets import actions, job_cards, text


def tab(review: Review) -> None:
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
