"""The start of a table, with what the reader makes of it, for a user to check and correct."""

from dataclasses import dataclass

from ..errors import LinkLensError
from . import rdf, workbook
from .header import Columns, Header, Row, used_columns
from .inputs import entered, kind_of
from .reader import Reader
from .sources import Source

OPENING_CHARACTERS = 2**18


@dataclass(frozen=True)
class Preview:
    rows: list[Row]
    separator: str | None  # None in a workbook
    sheets: list[str]  # the one that is read comes first
    header: Header  # with no positions if the columns are unclear, which reading it then reports


def preview(source: Source, columns: Columns) -> Preview | None:
    """None for what is no single table: a benchmark's folder, or RDF."""
    reader = Reader(source.reading)
    with entered(source.path) as file:
        if file.is_dir() or kind_of(file) in (*rdf.SUFFIXES, ".rdf", ".xml"):
            return None
        text = None if kind_of(file) in workbook.SUFFIXES else reader.table_text(file, OPENING_CHARACTERS)
        grid = reader.grid(file, len(columns), text)
    try:
        header = reader.header(file, grid, columns)
    except LinkLensError:
        line = source.reading.header
        if line is None:  # a wide table nearly always has a header, and it is the first full row
            used = used_columns(grid.opening)
            line = next((at for at, cells in grid.opening if sum(map(bool, cells)) >= len(used)), 0)
        header = Header(line, dict(grid.opening).get(line, []), [])
    return Preview(grid.opening, grid.separator, grid.sheets, header)
