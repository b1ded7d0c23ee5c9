"""Where a link model does well and badly: each relation's metrics, and its worst mistakes."""

import pandas as pd
import streamlit as st

from linklens.engine import Evaluation
from linklens.engine.api.workspace.models import SavedModel

from ... import wording
from ..widgets import text

MISTAKES_IN_VIEW = 6


def by_relation(evaluation: Evaluation) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader("By relation", anchor=False)
        metric = st.segmented_control(
            "Metric",
            list(wording.METRICS),
            default="mrr",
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
    text.line("Click a heading to sort. A relation with few queries has a rough figure.", "note")


def mistakes(saved: SavedModel, evaluation: Evaluation) -> None:
    st.subheader("Worst mistakes", anchor=False)
    text.line(
        "The test facts that Combined ranked lowest, at most two of a relation. These ranks leave the other "
        "right answers out; Explain's do not.",
        "note",
    )
    with st.container(gap=None, height=400 if len(evaluation.mistakes) > MISTAKES_IN_VIEW else "content"):
        for at, each in enumerate(evaluation.mistakes):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"row-{at}"):
                answer, ranks = wording.answer_of(each), wording.ranks(each.ranks)
                text.entry(
                    wording.question_of(each), f"Right: {answer} ({ranks}). First: {each.instead_label}."
                )
                # A plain file's answers read its test facts, so the URL hides this one again.
                fact = {"head": each.head, "relation": each.relation, "tail": each.tail}
                asked = {"model": saved.name, **fact, "ask": "heads" if each.for_heads else "tails"}
                hidden = {"without": list(fact.values())}
                instead = {"head" if each.for_heads else "tail": each.instead}
                st.page_link("pages/explain.py", label="Why so low?", query_params={**asked, **hidden})
                st.page_link(
                    "pages/explain.py", label="Why that one?", query_params={**asked, **instead, **hidden}
                )
