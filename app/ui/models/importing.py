"""The Import tab: choose a goal, upload, check what was read, and go on to the answers."""

from collections.abc import Mapping, Sequence
from functools import partial

import pandas as pd
import streamlit as st

from linklens.engine import LinkLensError, Report
from linklens.engine.api import downloads, for_page
from linklens.engine.api.results import NAME_LENGTH, ColumnRole, Purpose, Source, Sources
from linklens.engine.api.workspace import graphs, logs

from ... import wording
from ..figures import charts
from ..goals import GOALS
from ..widgets import actions, pickers, text, uploads, url
from . import training
from .table_preview import UNSETTLED, UploadedTable, read_once, table

LINES_LISTED, GROUPS_LISTED = 30, 10_000
FORMS = "a table (CSV, TSV, xlsx, Parquet), GraphML, RDF, OWL or OBO"

Uploaded = tuple[Sources | None, list[UploadedTable | None]]  # no sources until the graphs are there


def tab() -> None:
    goal = asked if (asked := url.get("goal") or "") in GOALS else next(iter(GOALS))
    is_matching = GOALS[goal].model == "nmn"
    with st.container(gap="xsmall"):
        pickers.segments(
            "What do you want to do?", "goal", list(GOALS), goal, lambda name: GOALS[name].title, wrap=True
        )
        text.line(GOALS[goal].example, "note")
    choosing, checking = st.columns([3, 2], gap="large")
    with choosing:
        sources, uploaded = _two_graphs() if is_matching else _one_graph()
    tables = list(filter(None, uploaded))
    columns: Mapping[object, list[ColumnRole]] = {}
    with checking:
        try:
            if any(each.is_unsettled for each in tables):
                text.problem(UNSETTLED)
            elif sources:
                report, columns = read_once(sources)
                _keeping(sources, report, goal)
                _findings(report)
            else:
                _what_to_bring()
                columns = _read_alone(uploaded[:2] if is_matching else [])
        except LinkLensError as error:
            text.problem(error)
    for each in tables:
        each.show_columns(columns.get(each.source.path, []))


def _one_graph() -> Uploaded:
    graph = table(f"Your data: {FORMS}. Or a benchmark's folder, as a zip.", "facts", _purpose("nodes"))
    with st.expander("Entities from a second table, such as Neo4j's or Gephi's nodes"):
        nodes = table("A node table: an id, and a name, a type or anything else", "nodes", "nodes")
    with st.expander("Labels from a second table"):
        labels = table("A table of id and label", "labels", "labels")
    sources = Sources([graph.source], None, _sources([labels]), _sources([nodes])) if graph else None
    return sources, [graph, nodes, labels]


def _two_graphs() -> Uploaded:
    sides = ("first", "second")
    first, second = (
        table(f"The {side} set: {FORMS}", side.capitalize(), _purpose(f"{side}-nodes")) for side in sides
    )
    links = table(
        "Known pairs, if you have any: a table, SSSOM, owl:sameAs or an OAEI alignment", "links", "pairs"
    )
    with st.expander("Entities from other tables, such as Neo4j's or Gephi's nodes"):
        nodes = [table(f"The {side} graph's node table", f"{side}-nodes", "nodes") for side in sides]
    with st.expander("Labels from other tables"):
        labels = [table(f"The {side} graph's ids and labels", f"{side}-labels", "labels") for side in sides]
    tables = [first, second, links, *nodes, *labels]
    if not (first and second):
        return None, tables
    pair = [first.source, second.source]
    return Sources(pair, links.source if links else None, _sources(labels), _sources(nodes)), tables


def _purpose(nodes_slot: str) -> Purpose:
    """Beside a node table, a table holds edges."""
    return "edges" if uploads.has(f"upload-{nodes_slot}") else "graph"


def _sources(tables: Sequence[UploadedTable | None]) -> list[Source | None]:
    return [each.source if each else None for each in tables] if any(tables) else []


def _what_to_bring() -> None:
    text.line("A table with one fact in each row", "heading")
    facts = [["Nordwind", "based in", "Zürich"], ["Nordwind", "supplies", "Acme"]]
    st.table(pd.DataFrame(facts, columns=["Subject", "Relation", "Object"]), hide_index=True)
    text.line("Or with one record in each row", "heading")
    records = [["S1", "Nordwind", "Zürich", "rope; sails"], ["S2", "Acme", "Basel", "anvils; rope"]]
    st.table(pd.DataFrame(records, columns=["Id", "Name", "Town", "Products"]), hide_index=True)
    text.line(
        "Other columns, a header and a title may stay, and text may be gzipped. You will see what was read "
        "before anything is kept.",
        "note",
    )


def _read_alone(tables: Sequence[UploadedTable | None]) -> Mapping[object, list[ColumnRole]]:
    """One of two graphs shows its columns before the other has come."""
    return next((read_once(Sources([each.source]))[1] for each in tables if each), {})


def _keeping(sources: Sources, report: Report, goal: str) -> None:
    text.line(wording.size(report) + (f", {report.links:,} known pairs" if report.links else ""), "headline")
    key, hint = f"graph-name-{report.name}", "Decisions and accepted facts are kept under this name."
    entered = st.text_input("Name", graphs.plain_name(report.name), NAME_LENGTH, key, help=hint)
    name = graphs.plain_name(entered)
    is_taken = name in graphs.names()

    def keep(trains: bool) -> None:
        typed = graphs.plain_name(st.session_state[key])
        # Not yet warned, if it was typed just before the click, or a colleague has just taken it.
        if typed in graphs.names() and not (is_taken and typed == name):
            return
        graph = graphs.keep(typed, sources, report)
        job = {"job": training.start_for(goal, graph)} if trains else {}
        st.query_params.from_dict({"view": "train", "graph": graph, "goal": goal, **job})
        uploads.forget()

    fit = next(found for found in report.suits if found.model == GOALS[goal].model)
    press, verb = actions.reporting_at("import", keep), "Replace" if is_taken else "Import"
    with st.container(horizontal=True):
        label = f"{verb} and {GOALS[goal].title.lower()}"
        st.button(label, type="primary", disabled=fit.suits == "no", on_click=press, args=[True])
        st.button(f"{verb} only", on_click=press, args=[False], help="Then choose the training's settings.")
    if fit.suits != "well":
        outlook = "cannot train on" if fit.suits == "no" else "is limited by"
        text.line(f"The model for this goal {outlook} your data. {for_page(fit.reason)}", "notice")
    if is_taken:
        kept = "Replacing it keeps its models and decisions."
        text.line(f"There is a graph called “{name}” already. {kept}", "notice")
    elif logs.has_decisions(name):
        text.line(
            "There are decisions under this name. If they are not about this graph, choose another.", "notice"
        )
    actions.show_refusal("import")


def _findings(report: Report) -> None:
    text.notices(report.notes)
    for counts in wording.descriptions(report):
        text.line(counts)
    with st.expander("Which models suit this data"), st.container(gap="xxsmall"):
        for found in report.suits:
            title = f"{found.model.upper()} ({wording.PURPOSES[found.model]}) {wording.SUITS[found.suits]}"
            text.entry(title, for_page(found.reason))
    dropped = wording.count(report.duplicates, "duplicate")
    text.line(f"{dropped} dropped. {wording.count(len(report.skipped), 'line')} skipped.")
    if report.skipped:
        with st.expander("Skipped lines", expanded=True):
            with st.container(gap=None, height=220 if len(report.skipped) > 3 else "content", border=False):
                for line in report.skipped[:LINES_LISTED]:
                    text.entry(f"{line.file}, line {line.line:,}", for_page(line.reason))
            if len(report.skipped) > LINES_LISTED:
                listing = partial(downloads.skipped_csv, report)
                st.download_button("Download the list", listing, "skipped.csv", on_click="ignore")
    if alike := report.near_duplicates:
        with st.expander(f"Near-duplicate names: {wording.count(len(alike), 'group')}"):
            text.line("They are kept apart. If they mean the same, spell them alike in your file.", "note")
            groups = [" | ".join(group[:20]) for group in alike[:GROUPS_LISTED]]
            st.dataframe({"Names": groups}, hide_index=True)
    _samples(report)
    if report.triples:
        charts.degrees(report.degrees)


def _samples(report: Report) -> None:
    if report.sample_facts:
        text.line("A few facts, as they were read", "heading")
        with st.container(gap="xsmall"):
            for fact in report.sample_facts:
                text.line(" → ".join(wording.labels_of(fact)))
    text.line("A few entities, as they were read", "heading")
    with st.container(gap="xxsmall"):
        for entity in report.sample_entities:
            text.entry(entity.label, "; ".join(filter(None, [f"id: {entity.id}", wording.described(entity)])))
