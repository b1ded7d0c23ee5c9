"""An uploaded table's first rows, with the reader's guesses as controls that correct them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from linklens.engine import LinkLensError
from linklens.engine.api import data
from linklens.engine.api.results import (
    NO_COLUMN,
    NO_RELATION,
    PARTS,
    RDF,
    SEPARATORS,
    TABLES,
    ColumnRole,
    Preview,
    Purpose,
    Reading,
    RoleName,
    Source,
)

from ... import wording
from ..widgets import pickers, text, uploads
from . import column_roles

ROWS_SHOWN, COLUMNS_SHOWN, HEADER_LINES_OFFERED = 5, 200, 15
FACTS, RECORDS = "A fact", "A record"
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


@dataclass
class _Choices:
    """What the user has said about one upload."""

    path: Path
    reading: Reading
    is_facts: bool = False  # the user has said so
    picks: list[int | None] | None = None  # the columns so far

    def change(self, name: str, value: Any) -> None:
        self.reading = replace(self.reading, **{name: value})
        if name in ("separator", "sheet"):  # the table is then another
            self.reading, self.picks = replace(self.reading, header=None, columns=(), roles={}), None

    def read_as(self, rows: str) -> None:
        self.is_facts, self.picks = rows == FACTS, None
        self.reading = replace(self.reading, records=rows == RECORDS, columns=(), roles={})

    def pick(self, header: int, picks: list[int | None], part: int, column: int) -> None:
        # Taking another part's column swaps the two.
        self.picks = [
            column if at == part else picks[part] if old == column else old for at, old in enumerate(picks)
        ]
        self.picks = [None if old == NO_COLUMN and at != 1 else old for at, old in enumerate(self.picks)]
        numbers = [NO_RELATION if old == NO_COLUMN else str(old + 1) for old in self.picks if old is not None]
        self.reading = replace(
            self.reading, header=header, columns=numbers if len(numbers) == len(picks) else ()
        )

    def give(self, column: str, role: RoleName | None) -> None:
        """A table has one id, so a new one leaves the old one to be guessed again."""
        kept = {
            name: old
            for name, old in self.reading.roles.items()
            if name != column and not old == role == "id"
        }
        self.reading = replace(self.reading, roles=kept | ({column: role} if role else {}))


@dataclass(frozen=True)
class UploadedTable:
    """An upload on the page. What its columns became is known only once all the files have been read."""

    slot: str
    choices: _Choices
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
        """columns: none if the reading failed."""
        if not (self.found and self.found.rows):
            return
        with self.place:
            if not self.found.parts:
                column_roles.of_records(
                    self.slot, self.found, columns, self.choices.reading, self.choices.give
                )
                self._list_separator()
                return
            # GraphML and APOC's export are two tables in one file, and the edges come first.
            nodes = [each for each in columns if each.file != columns[0].file]
            own = [each for each in columns if each not in nodes]
            picks = self._parts(self.found, [each.role for each in own])
            if self.found.parts == PARTS:
                column_roles.of_facts(self.slot, own, self.choices.reading, self.choices.give)
                if any(mark in cell for _, cells in self.found.rows for cell in cells for mark in ";|"):
                    self._list_separator()
            roles = {at: each.role for at, each in enumerate(own) if each.role != "ignored"}
            chosen = zip(picks, self.found.parts, strict=True)
            _rows(self.found, roles or {at: part for at, part in chosen if at is not None})
            if nodes:
                text.line("Its nodes", "heading")
                column_roles.of_records(self.slot, None, nodes, self.choices.reading, self.choices.give)

    def _parts(self, found: Preview, roles: list[str]) -> list[int | None]:
        """roles: each column's in the whole reading, which may know better than the table's start."""
        positions = found.header.positions
        if found.parts[0] in roles and found.parts[-1] in roles:
            positions = [roles.index(part) if part in roles else NO_COLUMN for part in found.parts]
        picks = self.choices.picks or [*positions] or [None] * len(found.parts)
        names = dict(enumerate(_column_names(found, picks)))
        with st.container(horizontal=True, gap="xsmall"):
            for at, part in enumerate(found.parts):
                options = names | ({NO_COLUMN: "None: a plain link"} if part == "relation" else {})
                on_choice = partial(self.choices.pick, found.header.line, picks, at)
                pickers.select(
                    part.capitalize(),
                    list(options),
                    picks[at],
                    options.__getitem__,
                    on_choice,
                    scope=self.slot,
                    width=200,
                    placeholder="Choose",
                )
        return picks

    def _list_separator(self) -> None:
        options = {
            "": "Guessed",
            **{name: name.capitalize() for name in ("comma", "semicolon", "bar")},
            "none": "Never split",
        }
        chosen = self.choices.reading.list_separator or ""
        on_choice = partial(self.choices.change, "list_separator")
        _control("Split lists at", options, chosen, lambda name: on_choice(name or None), self.slot)


def table(label: str, slot: str, purpose: Purpose) -> UploadedTable | None:
    """An uploader and, once it has a file, the controls for how to read it."""
    if (upload := uploads.file(label, f"upload-{slot}")) is None:
        return None
    choices = st.session_state.get(f"choices-{slot}")
    if choices is None or choices.path != upload.path:
        choices = st.session_state[f"choices-{slot}"] = _Choices(upload.path, Reading())
    try:
        found = _preview(Source(upload.path, choices.reading), "edges" if choices.is_facts else purpose)
    except LinkLensError:
        found = None  # the report gives the cause

    def control(name: str, options: dict[Any, str], value: Any, **appearance: Any) -> None:
        _control(name, options, value, partial(choices.change, name.lower()), slot, **appearance)

    with st.container(horizontal=True, gap="xsmall"):
        if not found or found.format not in ("a workbook", "Parquet"):
            control("Encoding", ENCODINGS, choices.reading.encoding or "utf-8", accept_new_options=True)
        if found and found.format in RDF and purpose != "pairs":
            hint = "The labels' language, such as zh. Where it has no label, English or any other is taken."
            control("Language", {}, choices.reading.language or "en", accept_new_options=True, help=hint)
        if found and found.rows and found.format in TABLES:
            if found.separator:
                control(
                    "Separator",
                    {mark: name.capitalize() for name, mark in SEPARATORS.items()},
                    found.separator,
                )
            if len(found.sheets) > 1:
                control("Sheet", {name: name for name in found.sheets}, found.sheets[0])
            lines = {line: f"Line {line}" for line, _ in found.rows[:HEADER_LINES_OFFERED]}
            control(
                "Header",
                {0: "None", **lines, found.header.line: lines.get(found.header.line, "None")},
                found.header.line,
            )
            if purpose == "graph":
                rows = FACTS if found.parts else RECORDS
                _control("Each row is", {FACTS: FACTS, RECORDS: RECORDS}, rows, choices.read_as, slot)
    return UploadedTable(slot, choices, found, st.container())


def _control(
    name: str,
    options: dict[Any, str],
    value: Any,
    on_choice: Callable[[Any], None],
    slot: str,
    **appearance: Any,
) -> None:
    titles = {value: value} | options if value not in options else options  # one that the user typed
    pickers.select(
        name,
        list(titles),
        value,
        lambda each: titles.get(each, each) or "",
        on_choice,
        scope=slot,
        width=150,
        **appearance,
    )


@st.cache_resource(max_entries=8, show_spinner=False, hash_funcs={Source: repr})
def _preview(chosen: Source, purpose: Purpose) -> Preview | None:
    return data.preview(chosen, purpose)


def _column_names(found: Preview, picks: list[int | None]) -> list[str]:
    width = max(
        min(COLUMNS_SHOWN, max(len(cells) for _, cells in found.rows)), *((p or 0) + 1 for p in picks)
    )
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
    titles = [roles[at].upper() if at in roles else f"{at + 1}" for at in range(table.shape[1])]
    table.columns = pd.Index(
        [f"{title} {at + 1}" if title in titles[:at] else title for at, title in enumerate(titles)]
    )
    greys = pd.DataFrame(is_read, table.index, table.columns).replace({True: "", False: "color: #8a9a97"})
    st.dataframe(table.rename_axis("Line").style.apply(lambda _: greys, axis=None), row_height=28)
    text.line("Grey cells are not read.", "note")
