"""The one reader: a table or an RDF file as people save it, and a record of what was left out."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from operator import itemgetter
from typing import NamedTuple

from ..errors import LinkLensError
from ..graph.triples import Triples
from . import delimited, rdf, workbook
from .export import unguarded
from .header import (
    LABEL_COLUMNS,
    OPENING_ROWS,
    TRIPLE_COLUMNS,
    Columns,
    Header,
    Row,
    find_header,
    name_of,
    used_columns,
)
from .inputs import File, kind_of, read_text
from .sources import Reading

_OTHER_FORMS = {
    **dict.fromkeys((".xls", ".ods", ".numbers"), "Save it as xlsx or CSV"),
    **dict.fromkeys((".rdf", ".owl", ".xml", ".nq", ".trig", ".jsonld"), "Convert it to Turtle or N-Triples"),
    **dict.fromkeys((".zip", ".tar", ".tgz", ".7z", ".bz2", ".xz"), "Unpack it, or make one plain zip of it"),
    **dict.fromkeys((".json", ".parquet", ".lens", ".pdf", *rdf.SUFFIXES), "Give a CSV, TSV or xlsx file"),
}

Cells = tuple[str, ...]


@dataclass(frozen=True)
class SkippedLine:
    file: str
    line: int
    reason: str


class Grid(NamedTuple):
    """A table's rows that are not empty."""

    opening: list[Row]
    rest: Iterator[Row]
    separator: str | None  # None in a workbook
    sheets: list[str]  # a workbook's that could be read, the one that is read first


class Facts(NamedTuple):
    rows: Triples
    labels: dict[str, str]


@dataclass
class Reader:
    """Reads the files of one dataset. `replace` gives one for another reading that keeps the same record."""

    reading: Reading = field(default_factory=Reading)
    skipped: list[SkippedLine] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def skip(self, file: File, line: int, reason: str) -> None:
        self.skipped.append(SkippedLine(file.name, line, reason))

    def text(self, file: File) -> str:
        return read_text(file, self.reading.encoding, by_line=kind_of(file) == ".nt")

    def mapping(self, file: File) -> dict[str, str]:
        """A benchmark's `key<TAB>value` file; empty if the benchmark comes without it."""
        lines = self.text(file).split("\n") if file.exists() else []
        pairs = (line.partition("\t") for line in lines if line.strip())
        return {key.strip(): value.strip() for key, _, value in pairs}

    def facts(self, file: File) -> Facts:
        if kind_of(file) in rdf.SUFFIXES:
            return self._rdf(file)
        grid = self.grid(file, len(TRIPLE_COLUMNS))
        if max((len(cells) for _, cells in grid.opening), default=0) == 2:
            raise LinkLensError(
                f"{file} has two columns, and a fact needs three. Add one that names the relation, "
                "even if it is the same in every row."
            )
        header = self.header(file, grid, TRIPLE_COLUMNS)
        rows = Triples(map(itemgetter(1), self._usable(file, grid, header, TRIPLE_COLUMNS)))
        if not header.line and self.reading.header is None and rows.opens_with_a_stranger():
            self.notes.append(
                f"The first fact of {file.name}, {', '.join(rows.names[rows.numbers[0]])}, "
                "may be a header: nothing in it occurs again. "
                "If it is one, give its line as the header (--header)."
            )
        return Facts(rows, {})

    def labels(self, file: File) -> dict[str, str]:
        """By id. An id with two labels keeps neither, or the order of the rows would decide."""
        if kind_of(file) in rdf.SUFFIXES:
            return self._rdf(file).labels
        first: dict[str, tuple[int, str]] = {}
        disputed = set()
        for line, (name, label) in self.table(file, LABEL_COLUMNS):
            if (earlier := first.setdefault(name, (line, label)))[1] != label:
                self.skip(file, line, f"line {earlier[0]} gives {name!r} another label, so it gets neither")
                disputed.add(name)
        return {name: label for name, (_, label) in first.items() if name not in disputed}

    def table(self, file: File, columns: Columns, text: str | None = None) -> Iterator[tuple[int, Cells]]:
        """Each usable row's line number, and its cells in the order of `columns`."""
        grid = self.grid(file, len(columns), text)
        return self._usable(file, grid, self.header(file, grid, columns), columns)

    def records(
        self, file: File, columns: Columns, text: str | None = None
    ) -> list[tuple[int, dict[str, str]]]:
        """Every row under the header, empty cells and all: `columns` by their names, others by `name_of`."""
        grid = self.grid(file, len(columns), text)
        header = self.header(file, grid, columns)
        places = {name_of(cell): at for at, cell in enumerate(header.cells) if at not in header.positions}
        places |= dict(zip(columns, header.positions, strict=True))
        return [
            (line, {name: unguarded("".join(cells[at : at + 1])) for name, at in places.items()})
            for line, cells in self._body(file, grid, header)
        ]

    def grid(self, file: File, needed: int, text: str | None = None) -> Grid:
        """needed: the fewest columns that will do. Given `text`, `file` only names it in messages."""
        if text is None and kind_of(file) in workbook.SUFFIXES:
            separator, (sheets, rows) = None, self._sheet(file, needed)
        else:
            chosen, sheets = self.reading.separator, []
            text = self.table_text(file) if text is None else text
            separator, rows = delimited.split(
                file, text, needed, chosen and delimited.separator_named(chosen)
            )
        rest = (row for row in rows if any(row[1]))
        # A header that the user points to may lie further down than one is looked for.
        return Grid(list(islice(rest, OPENING_ROWS + (self.reading.header or 0))), rest, separator, sheets)

    def table_text(self, file: File, opening: int | None = None) -> str:
        if remedy := _OTHER_FORMS.get(kind_of(file)):
            raise LinkLensError(f"{file} is not a table that LinkLens reads. {remedy}.")
        return read_text(file, self.reading.encoding, opening, by_line=True)

    def header(self, file: File, grid: Grid, columns: Columns) -> Header:
        return find_header(file, grid.opening, columns, self.reading.header, self.reading.columns)

    def _sheet(self, file: File, needed: int) -> tuple[list[str], Iterator[Row]]:
        book = workbook.Workbook(file)
        sheets = book.tables(needed)
        if self.reading.sheet:
            sheets = list(dict.fromkeys([book.find(self.reading.sheet), *sheets]))
        elif not sheets:
            raise LinkLensError(
                f"No sheet of {file} has {needed} columns. Put each name in a cell of its own."
            )
        elif len(sheets) > 1:
            self.notes.append(
                f"Read the sheet {sheets[0]!r} of {file.name}, and not {', '.join(map(repr, sheets[1:]))}. "
                "You can choose another (--sheet)."
            )
        return sheets, book.rows(sheets[0])

    def _body(self, file: File, grid: Grid, header: Header) -> Iterator[Row]:
        """The rows under the header, but for those that a separator inside a name has shifted."""
        width = max(len(header.cells), max([*header.positions, *used_columns(grid.opening)]) + 1)
        if grid.separator is None:
            width = sys.maxsize
        for line, cells in chain(grid.opening, grid.rest):
            if line <= header.line or cells == header.cells:
                if line < header.line and all("".join(cells[at : at + 1]) for at in header.positions):
                    self.skip(file, line, "it is above the header")
            elif len(cells) > width and any(cells[width:]):
                self.skip(
                    file, line, f"it has {len(cells)} fields, not {width}; quote a name with a separator"
                )
            else:
                yield line, cells

    def _usable(
        self, file: File, grid: Grid, header: Header, columns: Columns
    ) -> Iterator[tuple[int, Cells]]:
        pick, padding = itemgetter(*header.positions), [""] * max(header.positions)
        for line, cells in self._body(file, grid, header):
            picked = pick(cells + padding)
            if not all(picked):
                missing = [name for name, cell in zip(columns, picked, strict=True) if not cell]
                self.skip(file, line, f"it has no {' and no '.join(missing)}")
                continue
            yield line, tuple(map(unguarded, picked)) if "'" in "".join(picked) else picked

    def _rdf(self, file: File) -> Facts:
        language = self.reading.language
        graph = rdf.read_rdf(file, self.text(file), language, lambda *why: self.skip(file, *why))
        if graph.literals:
            self.notes.append(
                f"Left out {graph.literals:,} literal{'s' * (graph.literals > 1)} of {file.name}, other than "
                "labels: the models read links between entities."
            )
        if language and language.lower().partition("-")[0] not in graph.languages:
            present = ", ".join(sorted(graph.languages)) or "none"
            self.notes.append(f"{file.name} has no label in the language {language!r}. It has: {present}.")
        return Facts(graph.facts, graph.labels)
