"""The Overview tab: how good one model is, every model in a table, and then the one's figures in full."""

import pandas as pd
import streamlit as st

from linklens.engine import Evaluation
from linklens.engine.api.results import COMBINED, MODELS, NAME_LENGTH, Summary
from linklens.engine.api.workspace import is_read_only, models
from linklens.engine.api.workspace.models import SavedModel

from ... import wording
from .. import goals
from ..examples import Parameters
from ..figures import charts
from ..widgets import actions, pickers, quality, text, url

MISTAKES_IN_VIEW = 6
METRICS_MEAN = (
    "Hits@1 is the share of test questions whose right answer came first, and Hits@10 the share where it was "
    "among the first ten. MRR is the mean of 1 / the right answer's rank. For each of them, 1 is perfect."
)


def tab() -> None:
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            with st.container(width=420):
                saved = pickers.model(MODELS)
            pickers.opener(saved, "open")
            st.download_button("Download", saved.path.read_bytes, saved.path.name, on_click="ignore")
            if not (saved.is_demo or is_read_only()):
                _managing(saved)
        actions.show_refusal("managing")
        summary = saved.summary
        quality.show(summary)
        if summary.note:
            text.line(summary.note, "note")
        # Drawn only once it is open, since the charts are the slowest part of the page.
        with (details := st.expander("All its figures and settings", key="figures", on_change="rerun")):
            if details.open:
                _details(saved)

    st.subheader("All models", anchor=False)
    listed, problems = models.listed()
    listing, loading = st.columns([5, 2], gap="large")
    with listing:
        percent = st.column_config.NumberColumn(format="%.0f%%")
        config = {"Facts": st.column_config.NumberColumn(format="localized")}
        config |= {"Right answer first": percent, "Baseline": percent}
        own_first = sorted(listed.values(), key=lambda each: 0 if each.is_demo else -each.modified)
        table = pd.DataFrame(map(_overview, own_first))
        st.dataframe(table, column_config=config, hide_index=True, placeholder="–")
        for problem in problems:
            text.problem(problem)
    with loading:
        _uploader()
        text.line(f"Models run here on: {models.device()}.", "note")


def _overview(saved: SavedModel) -> dict[str, object]:
    summary = saved.summary
    results = summary.verdict.results if summary.verdict else {}
    first = {name: 100 * own["hits@1"] for name, own in results.items() if "hits@1" in own}
    return {
        "Name": saved.name,
        "Right answer first": first.get(COMBINED),
        "Baseline": first.get("baseline"),
        "Made to": goals.served_by(summary.model).title.lower(),
        "Data": summary.dataset,
        "Facts": summary.triples,
    }


def _details(saved: SavedModel) -> None:
    summary = saved.summary
    _figures(summary)
    if summary.evaluation and summary.evaluation.by_relation:
        _by_relation(summary.evaluation)
    if summary.evaluation and summary.evaluation.mistakes:
        _mistakes(saved, summary.evaluation)
    st.subheader("Settings", anchor=False)
    settings = {"Setting": list(summary.settings), "Value": list(map(str, summary.settings.values()))}
    st.dataframe(settings, hide_index=True)


def _uploader() -> None:
    if is_read_only():
        text.line("This app is read-only, so it takes no uploads and trains nothing.", "note")
        return
    key = f"upload-{hash(st.session_state.get('uploads'))}"

    def keep() -> None:
        if upload := st.session_state[key]:
            st.session_state["uploads"] = key  # a new key empties the widget
            url.update(model=models.add(upload.name, upload.getvalue()))

    st.file_uploader("Upload a model (.lens)", key=key, on_change=actions.reporting_at("upload", keep))
    actions.show_refusal("upload")


def _managing(saved: SavedModel) -> None:
    name = saved.name

    def rename() -> None:
        url.update(model=models.rename(name, st.session_state[f"new-name-{name}"]))

    def delete() -> None:
        models.delete(saved)
        url.update(model=None)
        url.forget_all()  # or a page would go back to the model that is gone

    with st.popover("Rename", key=f"rename-{name}"), st.form(f"renaming-{name}", border=False):
        st.text_input("New name", name, NAME_LENGTH, f"new-name-{name}")
        st.form_submit_button("Save", on_click=actions.reporting_at("managing", rename))
    question = f"Delete the model “{name}” for good? Its graph and your decisions stay."
    actions.destructive("Delete", question, (name, saved.modified), delete, "managing")


def _figures(summary: Summary) -> None:
    if summary.verdict and not summary.verdict.loses:  # any other verdict is at the top already
        text.verdict(summary)
    if summary.evaluation:
        text.line(METRICS_MEAN, "note")
    training = f"Trained in {summary.training_seconds:,.0f} s on {summary.trained_on.upper()}"
    recipe = f"with preset {summary.preset} and seed {summary.seed}"
    text.line(f"{wording.size(summary)}. {training}, {recipe}.", "note")

    evaluations = [summary.evaluation, summary.evaluation.open_setting] if summary.evaluation else []
    measured = [evaluation for evaluation in evaluations if evaluation]
    *metric_columns, curve_column = st.columns(len(measured) + 1, gap="medium")
    for at, (column, evaluation) in enumerate(zip(metric_columns, measured, strict=True)):
        with column:
            charts.metrics(evaluation, f"metrics-{at}")
            text.line(f"{evaluation.protocol} {wording.reliability(evaluation)}", "note")
    if summary.curve:
        with curve_column:
            charts.learning_curve(summary.curve)
            note = "Validation uses other facts and another protocol than the test, so their figures differ."
            text.line(note, "note")


def _by_relation(evaluation: Evaluation) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader("By relation", anchor=False)
        metric = st.segmented_control(
            "Metric",
            list(wording.METRICS),
            default="hits@1",
            format_func=wording.METRICS.__getitem__,
            required=True,
            label_visibility="collapsed",
        )
    table = pd.DataFrame(
        {
            "Relation": each.label,
            "Test queries": each.queries,
            **{wording.ranker(name): results[metric] for name, results in each.results.items()},
        }
        for each in evaluation.by_relation
    )
    bars = {
        wording.ranker(name): st.column_config.ProgressColumn(
            format="%.3f", min_value=0, max_value=1, color="gray" if name == "baseline" else None
        )
        for name in evaluation.results
    }
    st.dataframe(table, column_config=bars, hide_index=True)
    rough = "Click a heading to sort. A relation with few queries has a rough figure."
    text.line(f"{rough} {wording.unmeasured(evaluation)}", "note")


def _mistakes(saved: SavedModel, evaluation: Evaluation) -> None:
    st.subheader("Worst mistakes", anchor=False)
    text.line(
        "The test facts that Combined ranked lowest, at most two of a relation. These ranks leave the other "
        "right answers out; Explain's do not.",
        "note",
    )
    is_long = len(evaluation.mistakes) > MISTAKES_IN_VIEW
    with st.container(gap=None, height=400 if is_long else "content", key="mistakes"):
        for at, each in enumerate(evaluation.mistakes):
            with st.container(horizontal=True, vertical_alignment="center", key=f"row-{at}"):
                right = f"The right answer, {wording.answer_of(each)}, had rank {each.ranks[COMBINED]:,.0f}."
                text.entry(wording.question_of(each), f"{right} {each.instead_label} came first.")
                # A plain file's answers read its test facts, so the URL hides this one again.
                fact = {"head": each.head, "relation": each.relation, "tail": each.tail}
                ask, end = ("heads", "head") if each.for_heads else ("tails", "tail")
                asked: Parameters = {"model": saved.name, **fact, "ask": ask, "without": list(fact.values())}
                st.page_link("pages/explain.py", label="Why so low?", query_params=asked)
                instead = asked | {end: each.instead}
                st.page_link("pages/explain.py", label="Why that one?", query_params=instead)
