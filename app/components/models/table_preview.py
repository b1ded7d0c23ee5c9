"""An uploaded table's first rows, with the reader's guesses as controls that correct them."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from linklens.engine import LinkLensError
from linklens.engine.io.delimited import SEPARATORS
from linklens.engine.io.header import Columns
from linklens.engine.io.inputs import kind_of
from linklens.engine.io.preview import Preview, preview
from linklens.engine.io.rdf import SUFFIXES as RDF_SUFFIXES
from linklens.engine.io.sources import Reading, Source
from linklens.engine.io.workbook import SUFFIXES as WORKBOOK_SUFFIXES

from ... import wording
from .. import pickers, text, uploads

ROWS_SHOWN, COLUMNS_SHOWN, HEADER_LINES_OFFERED = 5, 200, 15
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
    picks: list[int | None] | None = None  # the columns so far

    def change(self, name: str, value: Any) -> None:
        self.reading = replace(self.reading, **{name: value})
        if name in ("separator", "sheet"):  # the table is then another
            self.reading, self.picks = replace(self.reading, header=None, columns=()), None

    def pick(self, header: int, picks: list[int | None], role: int, column: int) -> None:
        # Taking another role's column swaps the two.
        self.picks = [
            column if at == role else picks[role] if old == column else old for at, old in enumerate(picks)
        ]
        numbers = [str(column + 1) for column in self.picks if column is not None]
        self.reading = replace(self.reading, header=header, columns=numbers * (len(numbers) == len(picks)))


def source(label: str, slot: str, columns: Columns) -> Source | None:
    """An uploader and, once it has a file, the preview."""
    if (upload := uploads.file(label, f"upload-{slot}")) is None:
        return None
    choices = st.session_state.get(f"choices-{slot}")
    if choices is None or choices.path != upload.path:
        choices = st.session_state[f"choices-{slot}"] = _Choices(upload.path, Reading())
    chosen = Source(upload.path, choices.reading)
    try:
        found = _preview(chosen, columns)
    except LinkLensError:
        found = None  # the report gives the cause

    def control(name: str, options: dict[Any, str], value: Any, **appearance: Any) -> None:
        on_choice = partial(choices.change, name.lower())
        titles = {value: value} | options if value not in options else options  # one that the user typed
        pickers.select(
            name,
            list(titles),
            value,
            lambda each: titles.get(each, each) or "",
            on_choice,
            scope=slot,
            width=200,
            **appearance,
        )

    with st.container(horizontal=True, gap="xsmall"):
        if kind_of(upload.path) not in WORKBOOK_SUFFIXES:
            control("Encoding", ENCODINGS, choices.reading.encoding or "utf-8", accept_new_options=True)
        if kind_of(upload.path) in RDF_SUFFIXES:
            hint = "The labels' language, such as zh. Where it has no label, English or any other is taken."
            control("Language", {}, choices.reading.language or "en", accept_new_options=True, help=hint)
        if not (found and found.rows):
            return chosen
        if found.separator:
            control(
                "Separator", {mark: name.capitalize() for name, mark in SEPARATORS.items()}, found.separator
            )
        if len(found.sheets) > 1:
            control("Sheet", {name: name for name in found.sheets}, found.sheets[0])
        lines = {line: f"Line {line}" for line, _ in found.rows[:HEADER_LINES_OFFERED]}
        control(
            "Header",
            {0: "None", **lines, found.header.line: lines.get(found.header.line, "None")},
            found.header.line,
        )
    with st.container(horizontal=True, gap="xsmall"):
        picks = choices.picks or [*found.header.positions] or [None] * len(columns)
        names = _column_names(found, picks)
        for at, role in enumerate(columns):
            on_choice = partial(choices.pick, found.header.line, picks, at)
            options = list(range(len(names)))
            pickers.select(
                role.capitalize(),
                options,
                picks[at],
                names.__getitem__,
                on_choice,
                scope=slot,
                width=200,
                placeholder="Choose",
            )
    _rows(found, {column: role for role, column in zip(columns, picks, strict=True) if column is not None})
    return chosen


@st.cache_resource(max_entries=8, show_spinner=False, hash_funcs={Source: repr})
def _preview(chosen: Source, _columns: Columns) -> Preview | None:
    return preview(chosen, _columns)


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
    is_fact = [
        line > found.header.line and all("".join(cells[at : at + 1]) for at in roles) for line, cells in rows
    ]
    is_read = [[whole and at in roles for at in range(table.shape[1])] for whole in is_fact]
    table.columns = pd.Index(
        [roles[at].upper() if at in roles else f"{at + 1}" for at in range(table.shape[1])]
    )
    greys = pd.DataFrame(is_read, table.index, table.columns).replace({True: "", False: "color: #8a9a97"})
    st.dataframe(table.rename_axis("Line").style.apply(lambda _: greys, axis=None), row_height=28)
    text.line("Grey cells are not read.", "note")
