"""The Update tab: make a model read a newer export, or more facts, without training."""

import streamlit as st

from linklens.engine.api.results import MODELS, Purpose, Sources
from linklens.engine.api.workspace import models

from ... import wording
from ..widgets import actions, pickers, text, uploads, url
from .table_preview import show_as_read, table

LEAD = "The model keeps its weights, so this takes seconds. You get a new model, and the old one stays."
WAYS = {False: "A newer export, which replaces its graph", True: "More facts or records, which add to it"}


def tab() -> None:
    choosing, outcome = st.columns([3, 2], gap="large")
    with choosing:
        saved = pickers.model(MODELS)
        add = st.radio("The file holds", list(WAYS), format_func=WAYS.__getitem__)
        is_matcher = saved.summary.model == "nmn"
        purpose: Purpose = "edges" if uploads.has("upload-newer-nodes") else "graph"
        tables = [table("The first graph's file" if is_matcher else "The file", "newer", purpose)]
        with st.expander(
            "The second graph has changed too" if is_matcher else "Entities from a second table"
        ):
            if is_matcher:
                tables.append(table("The second graph's file", "newer-second", "graph"))
            else:
                tables.append(
                    table("A node table: an id, and a name, a type or anything else", "newer-nodes", "nodes")
                )
    with outcome:
        text.line(LEAD, "lead")
        first, second = tables
        more, sources = [second.source] if second else [], None
        if first:
            sources = Sources([first.source, *more]) if is_matcher else Sources([first.source], nodes=more)
        if report := sources and show_as_read(sources, list(filter(None, tables))):
            text.line(f"Read: {wording.size(report)}.")
        if st.button("Update", type="primary", disabled=not report):
            with st.spinner("Updating…"):
                actions.reporting_at("update", _update)(saved, sources, add)
        actions.show_refusal("update")
        text.notices(st.session_state.pop("update-notes", ()))
        if saved.summary.changes:
            text.line(saved.name, "heading")
            text.line(saved.summary.note)
            pickers.opener(saved, "open-updated")


def _update(saved: models.SavedModel, sources: Sources, add: bool) -> None:
    name, st.session_state["update-notes"] = models.update(saved, sources, add)
    url.update(model=name)
    uploads.forget()
    st.rerun()
