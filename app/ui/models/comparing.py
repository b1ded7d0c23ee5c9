"""The Compare tab."""

from collections.abc import Mapping

import pandas as pd
import streamlit as st

from linklens.engine.api.results import Summary
from linklens.engine.api.workspace import models

from ... import wording
from ..figures import charts
from ..widgets import text, url

MOST = 6


def tab() -> None:
    listed = models.listed()[0]
    chosen = [name for name in url.get_all("compare") if name in listed][:MOST]
    if not url.get("compare"):
        latest = max(listed.values(), key=lambda saved: (not saved.is_demo, saved.modified)).summary
        alike = [name for name, saved in listed.items() if saved.summary.dataset == latest.dataset]
        chosen = alike[-MOST:]
    st.session_state["compared"] = chosen
    st.multiselect(
        "Models",
        list(listed),
        key="compared",
        max_selections=MOST,
        on_change=lambda: url.update(compare=st.session_state["compared"] or "none"),
    )
    summaries = {name: listed[name].summary for name in chosen}
    if len(summaries) < 2:
        text.line("Choose two or more, to see their figures and the settings in which they differ.", "lead")
        return
    text.notices(caveats(summaries))
    chart, table = st.columns(2, gap="large")
    with chart:
        charts.side_by_side(
            {_marked(name, each): each.evaluation for name, each in summaries.items() if each.evaluation}
        )
    with table:
        st.dataframe(_differences(summaries), placeholder="–", height="content")


def caveats(summaries: Mapping[str, Summary]) -> list[str]:
    """The reasons not to take the figures side by side at face value."""
    notes, compared = [], summaries.values()
    protocols = {each.evaluation and str(each.evaluation.protocol) for each in compared}
    digests = {each.test_digest for each in compared}
    # Without a digest, only the data's name and size and the seed can show that two tests differ.
    outlines = {(each.dataset, each.triples, each.seed) for each in compared} if None in digests else set()
    if max(len(protocols), len(digests - {None}), len(outlines)) > 1:
        notes.append("These were not measured on the same test. Compare each with its own baseline.")
    elif unknown := [name for name, each in summaries.items() if each.test_digest is None]:
        notes.append(
            f"These tests may differ: an earlier LinkLens did not record that of {', '.join(unknown)}."
        )
    for name, each in summaries.items():
        if each.stopped_early:
            notes.append(f"The training of {name} was stopped early, so a finished one may do better.")
        if each.changes:
            notes.append(f"{name} has been updated, and its figures are from before the update.")
    return notes


def _marked(name: str, summary: Summary) -> str:
    return f"{name} (stopped early)" if summary.stopped_early else name


def _differences(summaries: Mapping[str, Summary]) -> pd.DataFrame:
    def described(summary: Summary) -> dict[str, str]:
        results = summary.evaluation.results if summary.evaluation else {}
        rankers = {"Combined": "combined", "Model": summary.model, "Baseline": "baseline"}
        figures = {
            f"{name} {wording.METRICS[metric]}": f"{results[ranker][metric]:.3f}"
            for name, ranker in rankers.items()
            for metric in ("mrr", "hits@10")
            if ranker in results
        }
        run = {"Model": summary.model.upper(), "Data": summary.dataset, "Facts": f"{summary.triples:,}"}
        took = _marked(wording.duration(summary.training_seconds), summary)
        run |= {"Preset": summary.preset, "Training": took}
        return run | figures

    as_text = {name: {key: str(value) for key, value in s.settings.items()} for name, s in summaries.items()}
    settings = pd.DataFrame(as_text).dropna()
    figures = pd.DataFrame({name: described(summary) for name, summary in summaries.items()})
    return pd.concat([figures, settings[settings.nunique(axis=1) > 1]])
