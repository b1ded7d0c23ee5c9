"""An uploaded table's first rows, with the reader's guesses as controls that correct them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from linklens.engine import LinkLensError, Report
from linklens.engine.api import data, results
from linklens.engine.api.results import NO_COLUMN, PARTS, ColumnRole, Preview, Reading, Source, Sources

from ... import wording
from ..widgets import text, uploads
from . import column_roles
from .column_roles import FACTS, RECORDS, Choices

ROWS_SHOWN, COLUMNS_SHOWN, HEADER_LINES_OFFERED = 5, 200, 15
LISTS = {"": "Guessed", "comma": "Comma", "semicolon": "Semicolon", "bar": "Bar", "none": "Never split"}
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (1252)",
    "cp1250": "Central European (1250)",
    "cp1251": "Cyrillic (1251)",
    "cp1256": "Arabic (1256)",
    "gb18030": "Chinese (GBK)",
    "big5": "Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (949)",
    "mac_roman": "Mac Roman",
}
UNSETTLED = "Choose the columns that hold the subject, the relation and the object of each fact."
PART_TITLES = {"head": "subject", "tail": "object"}


@dataclass(frozen=True)
class UploadedTable:
    """An upload on the page. What its columns became is known only once all the files have been read."""

    choices: Choices
    found: Preview | None
    place: DeltaGenerator

    @property
    def source(self) -> Source:
        return Source(self.choices.path, self.choices.reading)

    @property
    def is_unsettled(self) -> bool:
        """Whether the user has called its rows facts, and has yet to choose their columns."""
        return self.choices.is_facts and self.found is not None and not self.found.header.positions

    def show_columns(self, columns: Sequence[ColumnRole]) -> None:
        """There are no `columns` if the reading failed."""
        if not (self.found and self.found.rows):
            return
        with self.place:
            if not self.found.parts:
                column_roles.of_records(self.choices, self.found, columns)
                self._list_separator()
                return
            # GraphML and APOC's export are two tables in one file, and the edges come first.
            nodes = [each for each in columns if each.file != columns[0].file]
            own = [each for each in columns if each not in nodes]
            picks = self._parts(self.found, [each.role for each in own])
            if self.found.parts == PARTS:
                column_roles.of_facts(self.choices, own)
                if any(mark in cell for _, cells in self.found.rows for cell in cells for mark in ";|"):
                    self._list_separator()
            roles = {at: each.role for at, each in enumerate(own) if each.role != "ignored"}
            chosen = zip(picks, self.found.parts, strict=True)
            _rows(self.found, roles or {at: part for at, part in chosen if at is not None})
            if nodes:
                text.line("Its nodes", "heading")
                column_roles.of_records(self.choices, None, nodes)

    def _parts(self, found: Preview, roles: list[str]) -> list[int | None]:
        """The `roles` come from the whole reading, which may know better than the table's start."""
        positions = found.header.positions
        if found.parts[0] in roles and found.parts[-1] in roles:
            positions = [roles.index(part) if part in roles else NO_COLUMN for part in found.parts]
        picks = self.choices.picks or [*positions] or [None] * len(found.parts)
        names = dict(enumerate(_column_names(found, picks)))
        with st.container(horizontal=True, gap="xsmall"):
            for at, part in enumerate(found.parts):
                options = names | ({NO_COLUMN: "None: a plain link"} if part == "relation" else {})
                on_choice = partial(self.choices.pick, found.header.line, picks, at)
                label = PART_TITLES.get(part, part).capitalize()
                self.choices.select(label, options, picks[at], on_choice, width=200, placeholder="Choose")
        return picks

    def _list_separator(self) -> None:
        chosen = self.choices.reading.list_separator or ""
        on_choice = partial(self.choices.change, "list_separator")
        self.choices.select("Split lists at", LISTS, chosen, lambda name: on_choice(name or None), width=150)


def table(label: str, slot: str, purpose: results.Purpose) -> UploadedTable | None:
    """An uploader and, once it has a file, the controls for how to read it."""
    if (upload := uploads.file(label, f"upload-{slot}")) is None:
        return None
    choices = st.session_state.get(f"choices-{slot}")
    if choices is None or choices.path != upload.path:
        choices = st.session_state[f"choices-{slot}"] = Choices(slot, upload.path, Reading())
    try:
        found = _preview(Source(upload.path, choices.reading), "edges" if choices.is_facts else purpose)
    except LinkLensError:
        found = None  # the report gives the cause

    control = choices.control
    with st.container(horizontal=True, gap="xsmall"):
        if not found or found.format not in ("a workbook", "Parquet"):
            control("Encoding", ENCODINGS, choices.reading.encoding or "utf-8", accept_new_options=True)
        if found and found.format in results.RDF and purpose != "pairs":
            hint = "The labels' language, such as zh. Where it has no label, English or any other is taken."
            control("Language", {}, choices.reading.language or "en", accept_new_options=True, help=hint)
        if found and found.rows and found.format in results.TABLES:
            if found.separator:
                marks = {mark: name.capitalize() for name, mark in results.SEPARATORS.items()}
                control("Separator", marks, found.separator)
            if len(found.sheets) > 1:
                control("Sheet", {name: name for name in found.sheets}, found.sheets[0])
            lines = {line: f"Line {line}" for line, _ in found.rows[:HEADER_LINES_OFFERED]}
            line = found.header.line
            control("Header", {0: "None", **lines, line: lines.get(line, "None")}, line)
            if purpose == "graph":
                kinds, kind = {FACTS: FACTS, RECORDS: RECORDS}, FACTS if found.parts else RECORDS
                choices.select("Each row is", kinds, kind, choices.read_as, width=150)
    return UploadedTable(choices, found, st.container())


@st.cache_resource(max_entries=8, show_spinner=False, hash_funcs={Source: repr})
def _preview(chosen: Source, purpose: results.Purpose) -> Preview | None:
    return data.preview(chosen, purpose)


def _column_names(found: Preview, picks: list[int | None]) -> list[str]:
    longest = max(len(cells) for _, cells in found.rows)
    width = max(min(COLUMNS_SHOWN, longest), *((pick or 0) + 1 for pick in picks))
    headings = found.header.cells + [""] * width
    return [
        f"{at + 1}. {wording.shortened(headings[at], 30)}" if headings[at] else f"Column {at + 1}"
        for at in range(width)
    ]


def _rows(found: Preview, roles: dict[int, str]) -> None:
    above = sum(line <= found.header.line for line, _ in found.rows)
    rows = found.rows[max(0, above - 3) : above + ROWS_SHOWN]
    table = pd.DataFrame([cells[:COLUMNS_SHOWN] for _, cells in rows], [line for line, _ in rows]).fillna("")
    needed = [at for at in found.header.positions if at != NO_COLUMN]
    is_whole = [
        line > found.header.line and all("".join(cells[at : at + 1]) for at in needed) for line, cells in rows
    ]
    is_read = [[whole and at in roles for at in range(table.shape[1])] for whole in is_whole]
    roles = {at: PART_TITLES.get(role, role) for at, role in roles.items()}
    titles = [roles[at].upper() if at in roles else f"{at + 1}" for at in range(table.shape[1])]
    titles = [f"{title} {at + 1}" if title in titles[:at] else title for at, title in enumerate(titles)]
    table.columns = pd.Index(titles)
    greys = pd.DataFrame(is_read, table.index, table.columns).replace({True: "", False: "color: #8a9a97"})
    st.dataframe(table.rename_axis("Line").style.apply(lambda _: greys, axis=None), row_height=28)
    text.line("Grey cells are not read.", "note")


def read_once(sources: Sources) -> tuple[Report, Mapping[object, list[ColumnRole]]]:
    """The report, and each file's columns. Only the latest is kept, and only for this visitor."""
    if st.session_state.get("import-report", [None])[0] != sources:
        with st.spinner("Reading…"):
            st.session_state["import-report"] = sources, data.read(sources)
    return st.session_state["import-report"][1]


def show_as_read(sources: Sources, tables: Sequence[UploadedTable]) -> Report | None:
    """Show what each table's columns became, or else why the files cannot be read."""
    report, columns = None, dict[object, list[ColumnRole]]()
    try:
        if any(each.is_unsettled for each in tables):
            raise LinkLensError(UNSETTLED)
        report, found = read_once(sources)
        columns.update(found)
    except LinkLensError as error:
        text.problem(error)
    for each in tables:
        each.show_columns(columns.get(each.source.path, []))
    return report
