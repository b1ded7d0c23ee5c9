"""The Checkpoints tab: every model, and one of them beside its baseline."""

import pandas as pd
import streamlit as st

from linklens.engine.api.results import MODELS, NAME_LENGTH, Summary
from linklens.engine.api.training import devices
from linklens.engine.api.workspace import is_read_only, models
from linklens.engine.api.workspace.models import SavedModel

from ... import wording
from ..figures import charts
from ..widgets import actions, pickers, text, url
from . import shortcomings


def tab() -> None:
    listed, problems = models.listed()
    listing, loading = st.columns([2, 1], gap="large")
    with listing:
        formats = {"Facts": "localized", "MRR": "%.3f", "Combined MRR": "%.3f", "Baseline MRR": "%.3f"}
        config = {name: st.column_config.NumberColumn(format=style) for name, style in formats.items()}
        table = pd.DataFrame(map(_overview, listed.values()))
        st.dataframe(table, column_config=config, hide_index=True, placeholder="–")
        for problem in problems:
            text.problem(problem)
    with loading:
        _uploader()
        text.line(f"Models run here on: {next(iter(devices().values()))}.", "note")

    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            saved = pickers.model(MODELS)
            pickers.opener(saved, "open")
            st.download_button("Download", saved.path.read_bytes, saved.path.name, on_click="ignore")
            if not (saved.is_demo or is_read_only()):
                _managing(saved.name)
        actions.show_refusal("managing")
        summary = saved.summary
        _figures(summary)
        if summary.evaluation and summary.evaluation.by_relation:
            shortcomings.by_relation(summary.evaluation)
        if summary.evaluation and summary.evaluation.mistakes:
            shortcomings.mistakes(saved, summary.evaluation)
        with st.expander("Settings"):
            settings = {"Setting": list(summary.settings), "Value": list(map(str, summary.settings.values()))}
            st.dataframe(settings, hide_index=True)


def _overview(saved: SavedModel) -> dict[str, object]:
    summary = saved.summary
    results = summary.evaluation.results if summary.evaluation else {}
    return {
        "Name": saved.name,
        "Model": summary.model.upper(),
        "Data": summary.dataset,
        "Facts": summary.triples,
        "MRR": results.get(summary.model, {}).get("mrr"),
        "Combined MRR": results.get("combined", {}).get("mrr"),
        "Baseline MRR": results.get("baseline", {}).get("mrr"),
    }


def _uploader() -> None:
    if is_read_only():
        text.line("This app is read-only, so it takes no uploads and trains nothing.", "note")
        return
    key = f"upload-{hash(st.session_state.get('uploads'))}"

    def keep() -> None:
        if upload := st.session_state[key]:
            st.session_state["uploads"] = key  # a new key empties the widget
            url.update(model=models.add(upload.name, upload.getvalue()))

    st.file_uploader("Upload a checkpoint (.lens)", key=key, on_change=actions.reporting_at("upload", keep))
    actions.show_refusal("upload")


def _managing(name: str) -> None:
    def rename() -> None:
        url.update(model=models.rename(name, st.session_state[f"new-name-{name}"]))

    def delete() -> None:
        models.delete(name)
        url.update(model="demo:kbgat")

    with st.popover("Rename", key=f"rename-{name}"), st.form(f"renaming-{name}", border=False):
        st.text_input("New name", name, NAME_LENGTH, f"new-name-{name}")
        st.form_submit_button("Save", on_click=actions.reporting_at("managing", rename))
    with st.popover("Delete", key=f"delete-{name}"):
        text.line(f"Delete {name} for good? Its graph and your decisions stay.")
        st.button(
            "Delete it", type="primary", key=f"sure-{name}", on_click=actions.reporting_at("managing", delete)
        )


def _figures(summary: Summary) -> None:
    text.verdict(summary)
    text.line(
        f"{wording.size(summary)}. Trained in {summary.training_seconds:,.0f} s "
        f"on {summary.trained_on.upper()}, with preset {summary.preset} and seed {summary.seed}. "
        f"{summary.note}",
        "note",
    )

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
            text.line(
                "Validation uses other facts and another protocol than the test, so their figures differ.",
                "note",
            )
