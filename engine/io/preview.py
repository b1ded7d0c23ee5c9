"""The start of a table, with what the reader makes of it, for a user to check and correct."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from ..errors import LinkLensError
from .fact_columns import PARTS, fact_header
from .formats import NETWORKS, TABLES, Format
from .graph_files import LABEL_PARTS, edge_and_node_grids, label_header
from .grid import OPENING_ROWS, Grid, Header, Row, cells_under
from .inputs import File, entered, folder_of
from .networks import edges_and_nodes
from .pair_columns import PAIR_PARTS, pair_header
from .pair_table import pair_grid
from .reader import Reader
from .record_table import record_header
from .sources import Source

OPENING_CHARACTERS = 2**18
# "graph" is facts or records, whichever the table turns out to hold.
Purpose = Literal["graph", "edges", "nodes", "labels", "pairs"]


@dataclass(frozen=True)
class Preview:
    format: Format
    rows: list[Row]  # none unless it is a table, or a network with its table of edges
    separator: str | None  # None unless it is text
    sheets: list[str]  # the one that is read comes first
    header: Header  # with no positions if the columns are unclear, which reading it then reports
    parts: tuple[str, ...]  # what the header's positions are for; none for records

    def examples(self, column: int) -> list[str]:
        return list(dict.fromkeys(cells_under(self.rows, self.header.line, column)))


def preview(source: Source, purpose: Purpose) -> Preview | None:
    """The start of the source as it would be read, or None for a folder."""
    reader = Reader(source.reading)
    with entered(source.path) as file:
        if folder_of(file):
            return None
        if (form := reader.format_of(file)) in NETWORKS and purpose in ("graph", "edges"):
            file, purpose = edges_and_nodes(file, source.reading.encoding)[0], "edges"
        elif form not in TABLES:
            return Preview(form, [], None, [], Header(0, [], []), ())
        if purpose == "pairs":
            grid = pair_grid(reader, file, OPENING_CHARACTERS)[0]
        else:
            text = reader.table_text(file, OPENING_CHARACTERS) if form == "delimited text" else None
            grid = reader.grid(file, len(PARTS) if purpose in ("graph", "edges") else 2, text)
    grid = grid._replace(rest=_until_cut(grid.rest))
    if purpose in ("graph", "edges"):
        grid = edge_and_node_grids(grid)[0]
    parts = {"pairs": PAIR_PARTS, "labels": LABEL_PARTS, "nodes": ()}.get(purpose, PARTS)
    try:
        if not (header := _header(reader, file, grid, purpose)):
            header, parts = record_header(file, grid), ()
    except LinkLensError:
        header = Header(*grid.likeliest_header(), [])
    rows = grid.opening[: OPENING_ROWS + header.line]
    return Preview(form, rows, grid.separator, grid.sheets, header, parts)


def _until_cut(rows: Iterator[Row]) -> Iterator[Row]:
    """The start of a file may end inside a quoted cell."""
    with suppress(LinkLensError):
        yield from rows


def _header(reader: Reader, file: File, grid: Grid, purpose: Purpose) -> Header | None:
    if purpose == "pairs":
        return pair_header(reader, file, grid)
    if purpose == "labels":
        return label_header(reader, file, grid)
    return None if purpose == "nodes" else fact_header(reader, file, grid, is_edges=purpose == "edges")
