"""A table in any form as rows of text, and the one record of what was read and left out."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from operator import itemgetter

import pandas as pd
import pyarrow

from ..errors import LinkLensError, flagged
from ..graph.attributes import TEXT
from . import delimited, frames, workbook
from .export import unguarded
from .formats import TABLES, Format, format_of
from .grid import OPENING_ROWS, Grid, Header, Row
from .headings import position_of
from .inputs import File, InMemory, kind_of, read_text
from .sources import Reading, RoleName

CELLS_PER_BLOCK = 5000  # few, so that rows are gone before the garbage collector has to look at them
TITLE_ROWS = 5

Doubt = Callable[[str], None]  # `Reader.doubt`, for one file


@dataclass(frozen=True)
class SkippedLine:
    file: str
    line: int
    reason: str


@dataclass(frozen=True)
class ColumnRole:
    """What one column of a table became."""

    file: str
    column: str  # its heading
    role: str
    detail: str = ""  # such as "numbers" or "a list, split at each comma"


@dataclass
class Reader:
    """Reads the files of one dataset. `replace` gives one for another reading that keeps the same record."""

    reading: Reading = field(default_factory=Reading)
    skipped: list[SkippedLine] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    columns: list[ColumnRole] = field(default_factory=list)
    found: set[str] = field(default_factory=set)  # the columns given a role that some table has had

    def skip(self, file: File, line: int, reason: str) -> None:
        self.skipped.append(SkippedLine(file.name, line, reason))

    def doubt(self, file: File, words: str) -> None:
        """Note a guess that may be wrong, in a sentence that starts with the file's name."""
        self.notes.append(f"{file.name} " + words)

    def record_columns(self, file: File, grid: Grid, header: Header, roles: Mapping[int, str]) -> None:
        """The roles go by position. A column without one is not read."""
        for at in range(grid.width(header)):
            self.columns.append(ColumnRole(file.name, header.heading(at), roles.get(at, "ignored")))

    def format_of(self, file: File) -> Format:
        return format_of(file, self.reading.encoding)

    def text(self, file: File) -> str:
        return read_text(file, self.reading.encoding, by_line=kind_of(file) in (".nt", ".nq"))

    def table_text(self, file: File, opening: int | None = None) -> str:
        return read_text(file, self.reading.encoding, opening, by_line=True)

    def chosen_roles(self, headings: Sequence[str]) -> dict[int, RoleName]:
        """What the user has said of this table's columns, by position."""
        places = {column: position_of(column, headings) for column in self.reading.roles}
        self.found.update(column for column, at in places.items() if at is not None)
        return {at: self.reading.roles[column] for column, at in places.items() if at is not None}

    def grid(self, file: File, needed: int, text: str | None = None) -> Grid:
        """The table likely has `needed` columns or more. Given `text`, `file` only names it in messages."""
        form = self.format_of(file) if text is None else "delimited text"
        if form not in TABLES:
            raise LinkLensError(
                f"{file} is {form}, and a table is needed here.", "Give a CSV, TSV or xlsx file."
            )
        separator, sheets, line = None, list[str](), self.reading.header
        if isinstance(file, InMemory):
            rows = frames.frame_rows(file.content)
        elif form == "Parquet":
            rows = frames.parquet_rows(file)
        elif form == "a workbook":
            sheets, rows = self._sheet(file, needed)
        else:
            text = self.table_text(file) if text is None else text
            separator, rows = delimited.split(file, text, needed, self.reading.separator)
        rest = (row for row in rows if any(row[1]))
        # A header that the user points to may lie further down than one is looked for.
        opening = list(islice(rest, OPENING_ROWS + (line or 0)))
        if line is None and form in ("a DataFrame", "Parquet") and opening and opening[0][0] == 1:
            line = 1
        if text and line != 0:
            self._make_room_for_row_names(file, opening, text.lstrip().startswith('"'))
        return Grid(opening, rest, line, separator, sheets)

    def body(self, file: File, grid: Grid, header: Header) -> Iterator[Row]:
        """The rows under the header, but for those that a separator inside a name has shifted."""
        width = grid.width(header) if grid.separator else sys.maxsize
        wanted = [at for at in header.positions if at >= 0]
        for line, cells in chain(grid.opening, grid.rest):
            if line <= header.line or cells == header.cells:
                if line < header.line and all("".join(cells[at : at + 1]) for at in wanted):
                    self.skip(file, line, "it is above the header")
            elif len(cells) > width and any(cells[width:]):
                reason = f"it has {len(cells)} fields, not {width}; quote a name with a separator"
                self.skip(file, line, reason)
            else:
                yield line, cells

    def complete_rows(
        self, file: File, rows: Iterator[Row], needed: dict[str, int], optional: Sequence[int] = ()
    ) -> Iterator[tuple[int, tuple[str, ...]]]:
        """Each row's needed cells and then its optional ones. A row that lacks a needed cell is skipped."""
        positions, count = [*needed.values(), *optional], len(needed)
        pick, padding = itemgetter(*positions), [""] * max(positions)
        for line, cells in rows:
            picked = pick(cells + padding)
            if not all(picked[:count]):
                missing = [name for name, cell in zip(needed, picked, strict=False) if not cell]
                self.skip(file, line, f"it has no {' and no '.join(missing)}")
                continue
            yield line, tuple(map(unguarded, picked)) if "'" in "".join(picked) else picked

    def two_columns(
        self, file: File, grid: Grid, recognised: Callable[[list[str]], list[int]], parts: Sequence[str]
    ) -> Header:
        """The header of a table of labels or of pairs. recognised: the two positions, if a row names them."""
        rows = grid.header_rows(file)
        named = (Header(line, cells, found) for line, cells in rows if len(found := recognised(cells)) == 2)
        header = next(named, None) or Header(*(rows[0] if grid.header_line else (0, [])), [])
        chosen = [int(number) - 1 for number in self.reading.columns]
        if not (positions := chosen or header.positions or grid.in_order(2)):
            raise LinkLensError(
                f"{file} has {len(grid.used_columns())} columns and no header that says which to read.",
                f"Give the table a header that calls two of them {' and '.join(parts)}.",
            )
        return header._replace(positions=positions)

    def _sheet(self, file: File, needed: int) -> tuple[list[str], Iterator[Row]]:
        book = workbook.Workbook(file)
        sheets = book.tables(needed) or book.tables(2) or book.tables(1)
        if self.reading.sheet:
            sheets = list(dict.fromkeys([book.find(self.reading.sheet), *sheets]))
        elif not sheets:
            raise LinkLensError(f"{file} has no visible sheet with anything in it.", "Check the file.")
        elif len(sheets) > 1:
            self.notes.append(
                f"Read the sheet {sheets[0]!r} of {file.name}, and not {', '.join(map(repr, sheets[1:]))}. "
                + flagged("You can choose another.", "--sheet")
            )
        return sheets, book.rows(sheets[0])

    def _make_room_for_row_names(self, file: File, opening: list[Row], is_quoted: bool) -> None:
        """R writes a name before each row, by default its number, and no heading for those."""
        for at, (line, cells) in enumerate(opening[: min(TITLE_ROWS, len(opening) - 2)]):
            below = [row for _, row in opening[at + 1 :]]
            is_short = len(cells) > 1 and cells[0] and all(len(row) == len(cells) + 1 for row in below)
            is_named = len({row[0] for row in below}) == len(below)
            if not (is_short and is_named and any(row[-1] for row in below)):
                continue
            if is_quoted or all(row[0].isdecimal() for row in below):
                cells.insert(0, "")
            elif at == 0 and all(cell[:1].isalpha() for cell in cells) and len(cells) > 2:
                self.notes.append(
                    f"Line {line} of {file.name} has one cell fewer than the lines under it. If it is the "
                    "header and each row begins with a name of its own, put an empty cell at the header's "
                    "start."
                )


def table_of(rows: Iterator[Row] | Iterator[tuple[int, tuple[str, ...]]], width: int) -> pd.DataFrame:
    """The rows as a table indexed by line, with numbered columns. Arrow holds the cells, to save memory."""
    lines: list[int] = []
    blocks: list[list[pyarrow.Array]] = [[] for _ in range(width)]
    while block := list(islice(rows, CELLS_PER_BLOCK // width + 1)):
        lines += [line for line, _ in block]
        padded = (cells if len(cells) >= width else [*cells, *[""] * width] for _, cells in block)
        for column, cells in zip(blocks, zip(*padded, strict=False), strict=False):
            column.append(pyarrow.array(cells, "large_string"))
    columns = (pd.array(pyarrow.chunked_array(column, "large_string"), TEXT) for column in blocks)
    return pd.DataFrame(dict(enumerate(columns)), lines)
