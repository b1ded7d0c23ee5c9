"""Models: list the checkpoints, load another, and see how each does beside its baseline."""

import pandas as pd
import streamlit as st

from linklens.app import wording
from linklens.app.components import actions, catalogue, charts, link, pickers, shortcomings, text
from linklens.app.server import is_read_only
from linklens.engine.model import TASKS, add_to_workspace
from linklens.engine.store.workspace import checkpoints_folder


def overview(entry: catalogue.Entry) -> dict[str, object]:
    summary = entry.summary()
    results = summary.evaluation.results if summary.evaluation else {}
    return {
        "Name": entry.name,
        "Model": summary.model.upper(),
        "Data": summary.dataset,
        "Facts": summary.triples,
        "MRR": results.get(summary.model, {}).get("mrr"),
        "Combined MRR": results.get("combined", {}).get("mrr"),
        "Baseline MRR": results.get("baseline", {}).get("mrr"),
    }


def keep_upload(key: str) -> None:
    if upload := st.session_state[key]:
        st.session_state["uploads"] = key  # a new key empties the widget
        link.update(model=add_to_workspace(upload.name, upload.getvalue()))


text.title(
    "Models", "MRR is the mean of 1 / rank of the right answer, on facts held out of training. 1 is perfect."
)
entries, problems = catalogue.entries()
listing, loading = st.columns([2, 1], gap="large")

with listing:
    formats = {"Facts": "localized", "MRR": "%.3f", "Combined MRR": "%.3f", "Baseline MRR": "%.3f"}
    config = {name: st.column_config.NumberColumn(format=style) for name, style in formats.items()}
    st.dataframe(
        pd.DataFrame(map(overview, entries.values())), column_config=config, hide_index=True, placeholder="–"
    )
    for problem in problems:
        text.problem(problem)

with loading:
    if is_read_only():
        text.line("This app is read-only, so it takes no uploads.", "note")
    else:
        key = f"upload-{hash(st.session_state.get('uploads'))}"
        st.file_uploader(
            "Load a checkpoint made by `linklens train`",
            key=key,
            on_change=actions.reporting_at("upload", keep_upload),
            args=[key],
        )
        actions.show_refusal("upload")
        text.line(f"Or put it in {checkpoints_folder()}", "note")

with st.container(border=True):
    with st.container(horizontal=True, vertical_alignment="bottom"):
        entry = pickers.model(list(TASKS))
        summary = entry.summary()
        page = "align" if summary.model == "nmn" else "complete"
        if st.button(f"Open in {page.capitalize()}", type="primary"):
            st.switch_page(f"pages/{page}.py", query_params={"model": entry.name})
        st.download_button("Download", entry.path.read_bytes, entry.path.name, on_click="ignore")
    text.line(wording.verdict(summary), "lead")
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

    if summary.evaluation and summary.evaluation.by_relation:
        shortcomings.by_relation(summary.evaluation)
    if summary.evaluation and summary.evaluation.mistakes:
        shortcomings.mistakes(entry, summary.evaluation)

    with st.expander("Settings"):
        settings = pd.DataFrame(
            {"Setting": list(summary.settings), "Value": map(str, summary.settings.values())}
        )
        st.dataframe(settings, hide_index=True)
