"""The tab that judges each fact in an uploaded file."""

import streamlit as st

from linklens.engine import Checks, LinkLensError
from linklens.engine.api import checking, downloads
from linklens.engine.api.fact_review import FactReview
from linklens.engine.api.results import Sources
from linklens.engine.api.workspace import is_read_only
from linklens.engine.api.workspace.models import SavedModel

from ... import wording
from ..models.table_preview import show_as_read, table
from ..widgets import text

TITLES = {
    "head_label": "Subject",
    "relation_label": "Relation",
    "tail_label": "Object",
    "confidence": "Confidence",
    "instead_label": "Instead",
    "reason": "Reason",
}


def tab(review: FactReview) -> None:
    if is_read_only():
        text.line("This app is read-only, so it takes no uploads.", "lead")
        return
    uploaded = table(
        "Claims to check: a table with a subject, a relation and an object in each row", "claims", "edges"
    )
    if uploaded is None:
        text.line("Name each entity as the graph does, by its id or its label. Nothing is stored.", "note")
        return
    if not show_as_read(sources := Sources([uploaded.source]), [uploaded]):
        return
    try:
        result = _checked(review.saved.current(), sources)
    except LinkLensError as error:
        text.problem(error)
        return
    text.notices(result.notes)
    bar = st.column_config.ProgressColumn("Confidence", format="percent", min_value=0, max_value=1, width=130)
    rows = result.to_frame().round(2)
    st.dataframe(
        rows,
        column_order=list(TITLES),
        column_config={**TITLES, "confidence": bar},
        hide_index=True,
        placeholder="",
    )
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.download_button(
            "Download CSV", downloads.checks_csv(result), "claims-checked.csv", on_click="ignore"
        )
        text.line(wording.CLAIM_CONFIDENCE, "note")


def _checked(saved: SavedModel, sources: Sources) -> Checks:
    """Only the latest is kept, and only for this visitor."""
    if st.session_state.get("checked-claims", [None])[0] != (saved, sources):
        with st.spinner("Checking…"):
            st.session_state["checked-claims"] = (
                (saved, sources),
                checking.check_sources(saved.load(), sources),
            )
    return st.session_state["checked-claims"][1]
