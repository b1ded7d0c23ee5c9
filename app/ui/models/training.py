"""The Train tab: order a training, and follow the jobs."""

from functools import partial
from typing import Any

import streamlit as st

from linklens.engine.api.results import NAME_LENGTH, ImportedGraph, Order
from linklens.engine.api.training import can_compare_meanings, devices
from linklens.engine.api.workspace import graphs, jobs, logs

from ... import wording
from ..goals import GOALS
from ..widgets import actions, job_cards, pickers, text, url

DONE_JOBS_SHOWN = 12
PRESETS = {
    "quick": "A first look.",
    "default": "The best results. About five times as long.",
    "paper": "The paper's own recipe, for comparison. Slow without a GPU.",
}
NAMES = {"auto": "Spelling", "multilingual": "Meaning, in any language", "none": "Ignore names"}
PARTNERS = {
    "one-to-one": "Each entity has one partner at most",
    "one-to-many": "An entity of the first graph may have several",
    "many-to-one": "An entity of the second graph may have several",
    "many-to-many": "Any entity may have several",
}


def start_for(goal: str, graph: str) -> str:
    """Start the quick training that serves a goal, and return the job's id."""
    model = GOALS[goal].model
    return jobs.start(Order(_usual_name(graph, model), graph, {"model": model, "preset": "quick"}, goal=goal))


def tab() -> None:
    if awaited := jobs.find(url.get("job") or ""):
        _awaiting(awaited)
        return
    ordering, following = st.columns([2, 3], gap="large")
    with ordering:
        if names := graphs.names():
            chosen = name if (name := url.get("graph")) in names else names[0]
            pickers.select("Graph", names, chosen, str, lambda name: url.update(graph=name))
            _form(graph := graphs.find(chosen))
            actions.show_refusal("train")
            _deleting(graph)
        else:
            text.line("There is no graph to train on yet.", "lead")
            st.button("Import a graph", type="primary", on_click=url.update, kwargs={"view": "import"})
    with following:
        if listed := jobs.listed(DONE_JOBS_SHOWN):
            job_cards.show(listed)
        elif names:
            text.line(
                "A training shows here as it runs. It goes on if you close the page or the app.", "lead"
            )


def _awaiting(job: jobs.JobStatus) -> None:
    """One training, which gives way to its answers. A model that loses to the baseline says so first."""
    if job.state == "done" and (saved := job_cards.model_of(job)):
        verdict = saved.summary.verdict
        if st.session_state.pop("awaited", None) == job.id and not (verdict and verdict.loses):
            pickers.open_answers(saved, job.order.goal)
    elif job.is_alive:
        st.session_state["awaited"] = job.id  # who comes back to a finished job's URL is not sent away
        text.line(
            "LinkLens is learning the patterns in your data, and will open the answers when it is done. "
            "If you close the page, the training goes on, and you will find it on this tab.",
            "lead",
        )
    job_cards.show([job])
    st.button("Show all trainings and settings", on_click=url.update, kwargs={"job": None})


def _usual_name(graph: str, model: str) -> str:
    return f"{graph[: NAME_LENGTH - 6]}-{model}"


def _form(graph: ImportedGraph) -> None:
    text.line(f"{wording.size(graph)}.", "note")
    able = {found.model: found for found in graph.suits if found.suits != "no"}
    if not able:
        text.line(
            "This data has no facts, so no model can train on it alone. Import it again, and either make one "
            "of its columns a link or add a second table to match it with.",
            "notice",
        )
        return
    wanted = GOALS[goal].model if (goal := url.get("goal") or "") in GOALS else None
    best = min(able, key=lambda model: (model != wanted, able[model].suits != "well"))
    model = st.segmented_control(
        "Model",
        list(able),
        default=best,
        required=True,
        format_func=lambda name: f"{name.upper()}: {wording.PURPOSES[name]}",
    )
    text.line(wording.suitability(able[model]), "note")
    preset = st.segmented_control(
        "Preset", list(PRESETS), default="quick", required=True, format_func=str.capitalize
    )
    text.line(PRESETS[preset], "note")
    plan: dict[str, Any] = {"model": model, "preset": preset}
    if model == "nmn":
        offered = [name for name in NAMES if name != "multilingual" or can_compare_meanings()]
        hint = "Meaning downloads an encoder of 2 GB, once. It needs the `names` extra."
        names = st.selectbox("Compare names by", offered, format_func=NAMES.__getitem__, help=hint)
        plan["settings"] = {"names": names if names in offered else "auto"}  # anything else would be a path
        plan["settings"]["cardinality"] = st.selectbox(
            "Partners", list(PARTNERS), format_func=PARTNERS.__getitem__
        )
    elif verdicts := logs.fact_verdicts(graph.name):
        counts = f"{len(verdicts.accepted):,} accepted and {len(verdicts.rejected):,} rejected"
        plan["accepted"] = st.checkbox(f"Learn from the reviewed facts: {counts}", True)
    with st.container(horizontal=True, wrap=False):
        plan["device"] = st.selectbox("Device", list(devices()), format_func=devices().__getitem__)
        plan["minutes"] = st.number_input(
            "Time limit, in minutes", min_value=1, value=None, placeholder="None"
        )
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        suggested = _usual_name(graph.name, model)
        name = st.text_input("Name of the model", max_chars=NAME_LENGTH, placeholder=suggested)
        # Not in a callback, which would miss a name or a limit that was typed just before the click.
        if st.button("Train", type="primary"):
            actions.reporting_at("train", jobs.start)(Order(name or suggested, graph.name, plan))


def _deleting(graph: ImportedGraph) -> None:
    question = (
        f"Delete the graph “{graph.name}” for good? Its models and its decisions stay, "
        "and an unfinished training keeps its own copy."
    )
    subject, delete = (graph.name, graph.modified), partial(graphs.delete, graph)
    actions.destructive("Delete this graph", question, subject, delete, "train", type="tertiary")
