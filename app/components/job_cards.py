"""Trainings as cards: waiting, running with a live curve, or ended with a result or a cause."""

from collections.abc import Callable, Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from linklens.engine.checkpoint.measurements import Validation
from linklens.engine.jobs.job import Job

from .. import wording
from . import actions, catalogue, charts, text

SECONDS_BETWEEN_LOOKS = 1


def show(jobs: Sequence[Job]) -> None:
    states = [job.state() for job in jobs]
    if alive := [
        job for job, (state, _) in zip(jobs, states, strict=True) if state in ("waiting", "running")
    ]:
        _follow(alive[::-1])
    actions.show_refusal("jobs")
    for job, (state, detail) in zip(jobs, states, strict=True):
        if job not in alive:
            with _card(job):
                if state == "done":
                    _result(job, is_latest=job == jobs[0])
                else:
                    _unfinished(job, detail)


def _card(job: Job) -> DeltaGenerator:
    card, order = st.container(border=True, gap="xsmall", key=f"job-{job.folder.name}"), job.order
    what = (
        f"{order.plan['model'].upper()} on {order.graph}, {order.plan['preset']}"
        if order.graph
        else "NMN, with decisions"
    )
    with card:
        text.entry(order.name, what)
    return card


@st.fragment(run_every=SECONDS_BETWEEN_LOOKS)
def _follow(jobs: Sequence[Job]) -> None:
    for job in jobs:
        if (state := job.state()[0]) not in ("waiting", "running"):
            st.rerun()
        with _card(job):
            if state == "running":
                _progress(job)
            else:
                ahead = len(job.ahead())
                text.line(
                    f"Waiting its turn, behind {wording.count(ahead, 'job')}." if ahead else "Starting."
                )
            with st.container(horizontal=True):
                _button(job, "Cancel", job.mark, "cancel")
                if state == "running" and job.progress.curve and not job.has("stop"):
                    _button(job, "Stop, and keep the best so far", job.mark, "stop")


def _progress(job: Job) -> None:
    progress = job.progress
    words = progress.task + f": {progress.done:,} of {progress.steps:,}" * bool(progress.steps) + "."
    if progress.seconds_left is not None:
        words += f" {wording.time_left(progress.seconds_left)} in all."
    elif progress.task_seconds_left is not None:
        words += f" {wording.time_left(progress.task_seconds_left)} of this stage."
    text.line(words)
    st.progress(progress.done / progress.steps if progress.steps else 0.0)
    if progress.losses:
        left, right = st.columns(2)
        with left:
            charts.losses(progress.loss_of, progress.losses, f"losses-{job.folder.name}")
        with right:
            if progress.curve:
                charts.learning_curve(
                    [Validation(**point) for point in progress.curve], 200, f"curve-{job.folder.name}"
                )
            else:
                text.line("The validation curve starts after the first check.", "note")


def _result(job: Job, is_latest: bool) -> None:
    entry = next((each for each in catalogue.entries()[0].values() if each.modified == job.written_at), None)
    if entry is None:
        text.line("It is done. Its model has since been deleted.", "note")
    else:
        summary = entry.summary()
        if entry.name != job.order.name:
            text.line(f"Kept as {entry.name}.")
        text.verdict(summary)
        if job.order.checkpoint:
            text.line(
                "Its test leaves out the pairs that became seeds, "
                "so its figures do not compare with the old model's.",
                "note",
            )
        if is_latest and summary.evaluation:
            charts.metrics(summary.evaluation, f"metrics-{job.folder.name}", 220)
    with st.container(horizontal=True):
        if entry:
            onward = {"queue": "disagreements"} if job.order.checkpoint else {}
            catalogue.opener(entry, f"open-{job.folder.name}", **onward)
        _button(job, "Dismiss", job.remove)


def _unfinished(job: Job, cause: str) -> None:
    if cause:
        text.problem(f"It failed. {cause}")
        with st.expander("Log"):
            st.code(wording.for_page(job.log[-5000:]), language=None, wrap_lines=True)
    else:
        text.line("Cancelled.")
    with st.container(horizontal=True):
        _button(job, "Resume", job.launch)
        _button(job, "Dismiss", job.remove)


def _button(job: Job, label: str, action: Callable[..., None], *arguments: str) -> None:
    st.button(
        label, key=f"{label}-{job.folder.name}", on_click=actions.reporting_at("jobs", action), args=arguments
    )
