"""Trainings as cards: waiting, running with a live curve, or ended with a result or a cause."""

from collections.abc import Sequence
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from linklens.engine.api import for_page
from linklens.engine.api.results import Validation
from linklens.engine.api.workspace import jobs, models
from linklens.engine.api.workspace.jobs import JobStatus
from linklens.engine.api.workspace.models import SavedModel

from ... import wording
from .. import goals
from ..figures import charts
from . import actions, pickers, quality, text

SECONDS_BETWEEN_LOOKS = 1


def show(listed: Sequence[JobStatus]) -> None:
    if alive := {job.id for job in listed if job.is_alive}:
        _follow(alive)
    actions.show_refusal("jobs")
    for job in listed:
        if not job.is_alive:
            with _card(job):
                if job.state == "done":
                    _result(job)
                else:
                    _unfinished(job)


def model_of(job: JobStatus) -> SavedModel | None:
    """The model that a finished job made, whatever its name is now."""
    return next((each for each in models.listed()[0].values() if each.modified == job.written_at), None)


def _card(job: JobStatus) -> DeltaGenerator:
    card, order = st.container(border=True, gap="xsmall", key=f"job-{job.id}"), job.order
    what = "NMN, with decisions"
    if order.graph:
        what = f"{order.plan['model'].upper()} on {order.graph}, {order.plan['preset']}"
    if goal := goals.GOALS.get(order.goal or ""):
        what = f"{goal.title} · {what}"
    with card:
        text.entry(order.name, what)
    return card


@st.fragment(run_every=SECONDS_BETWEEN_LOOKS)
def _follow(ids: set[str]) -> None:
    if len(alive := [job for job in jobs.alive() if job.id in ids]) < len(ids):
        st.rerun()
    for job in alive:
        with _card(job):
            if job.state == "running":
                _progress(job)
            elif job.ahead:
                text.line(f"Waiting its turn, behind {wording.count(job.ahead, 'job')}.")
            else:
                text.line("Starting.")
            with st.container(horizontal=True):
                _button(job, "Cancel", "cancel")
                if job.state == "running" and job.progress.curve and not job.is_stopping:
                    _button(job, "Stop, and keep the best so far", "stop")


def _progress(job: JobStatus) -> None:
    progress = job.progress
    counts = f": {progress.done:,} of {progress.steps:,}" if progress.steps else ""
    words = f"{progress.task}{counts}."
    if progress.seconds_left is not None:
        words += f" {wording.time_left(progress.seconds_left)} in all."
    elif progress.task_seconds_left is not None:
        words += f" {wording.time_left(progress.task_seconds_left)} of this stage."
    text.line(words)
    st.progress(progress.done / progress.steps if progress.steps else 0.0)
    if progress.losses and not job.order.goal:  # who only wants answers has no use for the curves
        left, right = st.columns(2)
        with left:
            charts.losses(progress.loss_of, progress.losses, f"losses-{job.id}")
        with right:
            if progress.curve:
                curve = [Validation(**point) for point in progress.curve]
                charts.learning_curve(curve, 200, f"curve-{job.id}")
            else:
                text.line("The validation curve starts after the first check.", "note")


def _result(job: JobStatus) -> None:
    if (saved := model_of(job)) is None:
        text.line("It is done. Its model has since been deleted.", "note")
    else:
        if saved.name != job.order.name:
            text.line(f"Kept as {saved.name}.")
        quality.show(saved.summary)
        if job.order.checkpoint:
            text.line(
                "Its test leaves out the pairs that became seeds, "
                "so its figures do not compare with the old model's.",
                "note",
            )
    with st.container(horizontal=True):
        if saved:
            onward = {"queue": "disagreements"} if job.order.checkpoint else {}
            pickers.opener(saved, f"open-{job.id}", job.order.goal, **onward)
        _button(job, "Dismiss", "dismiss")


def _unfinished(job: JobStatus) -> None:
    if job.state == "failed":
        text.problem(f"It failed. {job.detail}")
        with st.expander("Log"):
            st.code(for_page(job.log[-5000:]), language=None, wrap_lines=True)
    else:
        text.line("Cancelled.")
    with st.container(horizontal=True):
        _button(job, "Resume", "resume")
        question = f"Discard the training of “{job.order.name}”? It can then no longer be resumed."
        actions.destructive("Discard", question, job.id, partial(jobs.control, job.id, "dismiss"), "jobs")


def _button(job: JobStatus, label: str, action: jobs.Control) -> None:
    control = actions.reporting_at("jobs", jobs.control)
    st.button(label, key=f"{label}-{job.id}", on_click=control, args=[job.id, action])
