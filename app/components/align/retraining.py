"""The Retrain tab."""

import streamlit as st

from linklens.engine import jobs
from linklens.engine.curation.decided import NO_COUNTERPART

from ... import wording
from ...server import is_read_only
from .. import actions, catalogue, text
from .desk import Desk

SECONDS_BETWEEN_LOOKS = 2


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
    job = jobs.latest_job(desk.entry.path)
    state, detail = job.state() if job else (None, "")
    st.button(
        "Retrain with my decisions",
        type="primary",
        disabled=not any(counts) or state == "running" or is_read_only(),
        on_click=actions.reporting_at("retrain", jobs.start_retraining),
        args=[desk.entry.path, f"{summary.dataset}-curated"],
    )
    actions.show_refusal("retrain")
    if job and state == "running":
        _progress(job)
    elif state == "failed":
        text.problem(f"Retraining failed. {detail}")
    elif state == "done" and (entry := catalogue.entries()[0].get(detail)):
        text.line(f"{entry.name} is ready. {wording.verdict(entry.summary())}", "notice")
        text.line(
            "Its test leaves out the pairs that became seeds, so its figures do not compare with this "
            "model's.",
            "note",
        )
        onward = {"model": entry.name, "queue": "disagreements"}
        st.button("Open it, and see where it disagrees", on_click=st.query_params.from_dict, args=[onward])


@st.fragment(run_every=SECONDS_BETWEEN_LOOKS)
def _progress(job: jobs.Job) -> None:
    state, detail = job.state()
    if state != "running":
        st.rerun()
    text.line(f"Retraining. {detail}", "notice")
