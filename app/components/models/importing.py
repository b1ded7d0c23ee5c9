"""The Import tab: upload, check what was read, and keep the graph."""

from dataclasses import astuple

import pandas as pd
import streamlit as st

from linklens.engine import LinkLensError, Report
from linklens.engine.errors import memory_reported
from linklens.engine.io.export import spreadsheet_text
from linklens.engine.io.header import LABEL_COLUMNS, LINK_COLUMNS, TRIPLE_COLUMNS
from linklens.engine.io.layouts import read_dataset
from linklens.engine.io.profile import surveyed
from linklens.engine.io.sources import Sources
from linklens.engine.jobs import job as jobs
from linklens.engine.store import graphs
from linklens.engine.store.workspace import NAME_LENGTH, plain_name

from ... import wording
from .. import actions, charts, store, text, uploads
from .table_preview import source

LINES_LISTED, GROUPS_LISTED = 30, 10_000
FORMS = "CSV, TSV, xlsx, N-Triples or Turtle; gzipped or not"


def tab() -> None:
    choosing, checking = st.columns([3, 2], gap="large")
    with choosing:
        kinds = ["One graph", "Two graphs to match"]
        kind = st.segmented_control(
            "Import", kinds, default=kinds[0], required=True, label_visibility="collapsed"
        )
        sources = _one_graph() if kind == kinds[0] else _two_graphs()
    with checking:
        if sources is None:
            _what_to_bring()
            return
        try:
            report = _report(sources)
        except LinkLensError as error:
            text.problem(str(error))
            return
        _keeping(sources, report)
        _findings(report)


def _one_graph() -> Sources | None:
    facts = source(f"Facts: {FORMS}. Or a benchmark's folder, as a zip.", "facts", TRIPLE_COLUMNS)
    with st.expander("Labels from a second table"):
        labels = source("A table of id and label", "labels", LABEL_COLUMNS)
    return Sources([facts], labels=[labels] if labels else []) if facts else None


def _two_graphs() -> Sources | None:
    first, second = (source(f"{side} graph: {FORMS}", side, TRIPLE_COLUMNS) for side in ("First", "Second"))
    links = source("Known pairs, if you have any: a table, SSSOM or owl:sameAs", "links", LINK_COLUMNS)
    with st.expander("Labels from other tables"):
        labels = [
            source(f"The {side} graph's ids and labels", f"{side}-labels", LABEL_COLUMNS)
            for side in ("first", "second")
        ]
    return Sources([first, second], links, labels) if first and second else None


def _what_to_bring() -> None:
    text.line("A table with one fact in each row", "heading")
    example = [
        ["Nordwind", "based in", "Zürich"],
        ["Nordwind", "supplies", "Acme"],
        ["Acme", "makes", "anvils"],
    ]
    st.dataframe(pd.DataFrame(example, columns=["Head", "Relation", "Tail"]), hide_index=True)
    text.line(
        "Other columns, a header and a title may stay. You will see what was read before anything is kept, "
        "and which models suit it.",
        "note",
    )


def _report(sources: Sources) -> Report:
    """Only the latest is kept, and only for this visitor."""
    if st.session_state.get("import-report", [None])[0] != sources:
        with st.spinner("Reading…"), memory_reported("Use a part of the data"):
            st.session_state["import-report"] = sources, surveyed(read_dataset(sources))
    return st.session_state["import-report"][1]


def _keeping(sources: Sources, report: Report) -> None:
    text.line(wording.size(report) + f", {report.links:,} known pairs" * bool(report.links), "headline")
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        key, hint = f"graph-name-{report.name}", "Decisions and accepted facts are kept under this name."
        name = plain_name(st.text_input("Name", plain_name(report.name), NAME_LENGTH, key, help=hint))
        is_taken = name in graphs.names()

        def keep() -> None:
            typed = plain_name(st.session_state[key])
            if typed in graphs.names() and typed != name:  # typed and clicked at once, so not yet warned
                return
            jobs.release_graph(typed)
            st.query_params.from_dict({"view": "train", "graph": graphs.keep(typed, sources, report)})
            uploads.forget()

        st.button(
            "Replace" if is_taken else "Import", type="primary", on_click=actions.reporting_at("import", keep)
        )
    if is_taken:
        text.line("A graph has this name already. Replacing it keeps its models and decisions.", "notice")
    elif store.relations().accepted(name) or store.decisions(name).ledger().steps:
        text.line(
            "There are decisions under this name. If they are not about this graph, choose another.", "notice"
        )
    actions.show_refusal("import")


def _findings(report: Report) -> None:
    for note in report.notes:
        text.line(wording.for_page(note), "notice")
    with st.container(gap="xxsmall"):
        for found in report.suits:
            text.entry(
                f"{found.model.upper()} ({wording.PURPOSES[found.model]}) {wording.SUITS[found.suits]}",
                found.reason,
            )
    text.line(
        f"{wording.count(report.duplicates, 'duplicate')} dropped. "
        f"{wording.count(len(report.skipped), 'line')} skipped."
    )
    if report.skipped:
        with st.expander("Skipped lines", expanded=True):
            with st.container(gap=None, height=220 if len(report.skipped) > 3 else "content", border=False):
                for line in report.skipped[:LINES_LISTED]:
                    text.entry(f"{line.file}, line {line.line:,}", wording.for_page(line.reason))
            if len(report.skipped) > LINES_LISTED:
                st.download_button(
                    "Download the list",
                    lambda: spreadsheet_text([("file", "line", "reason"), *map(astuple, report.skipped)]),
                    "skipped.csv",
                    on_click="ignore",
                )
    if alike := report.near_duplicates:
        with st.expander(f"Near-duplicate names: {wording.count(len(alike), 'group')}"):
            text.line("They are kept apart. If they mean the same, spell them alike in your file.", "note")
            st.dataframe(
                {"Names": [" | ".join(group[:20]) for group in alike[:GROUPS_LISTED]]}, hide_index=True
            )
    charts.degrees(report.degrees)
