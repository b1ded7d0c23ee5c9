"""One file of a graph, in whichever format: its facts and entities, its nodes, or its labels."""

from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from ..errors import LinkLensError, flagged
from .content import Content
from .fact_columns import PARTS, fact_header
from .fact_table import read_facts
from .formats import NETWORKS, RDF, TABLES
from .grid import OPENING_ROWS, Grid, Header, Row
from .headings import ID_HEADINGS, NAME_HEADINGS, key_of
from .inputs import File
from .networks import edges_and_nodes
from .obo import read_obo
from .ontology import read_rdf
from .reader import Reader
from .record_table import Records

LABEL_PARTS = ("id", "label")
_LABEL_HEADINGS = (
    (*ID_HEADINGS, "key", "code", "entity", "node"),
    ("label", *NAME_HEADINGS, "text", "description"),
)


def read_graph(reader: Reader, file: File, is_edges: bool = False) -> Content:
    """With `is_edges`, a table is known to hold facts, and not records."""
    form = reader.format_of(file)
    if form in RDF:
        return read_rdf(reader, file)
    if form == "OBO":
        return read_obo(reader, file)
    if form in NETWORKS:
        edges, nodes = edges_and_nodes(file, reader.reading.encoding)
        content = read_graph(reader, edges, is_edges=True) if len(edges.content) else Content("")
        return with_nodes(reader, nodes, content)
    if form not in TABLES:
        remedy = flagged("Give it as the known pairs.", "--links")
        raise LinkLensError(f"{file} is {form}, which holds pairs and no graph.", remedy)
    grid, node_grid = edge_and_node_grids(reader.grid(file, len(PARTS)))
    if not (header := fact_header(reader, file, grid, is_edges or bool(node_grid))):
        return Records(reader, file, grid).content()
    content = read_facts(reader, file, grid, header)
    return with_nodes(reader, Path(f"{file.name} (nodes)"), content, node_grid) if node_grid else content


def with_nodes(reader: Reader, file: File, edges: Content, grid: Grid | None = None) -> Content:
    """Given `grid`, `file` only names it in the report."""
    named = pd.Index(np.append(edges.facts.entities(), edges.entities), dtype=object).unique()
    nodes = Records(reader, file, grid or reader.grid(file, 2), named).content()
    if len(named) and not named.isin(nodes.entities).any():
        raise LinkLensError(
            f"No id in {file} is one that the edges name, such as {named[0]!r}.",
            flagged("Check that the two files belong together, or choose the column of ids.", "--id"),
        )
    return edges.described_by(nodes)


def read_labels(reader: Reader, file: File) -> dict[str, str]:
    """The labels, by id. An id with two labels keeps neither, or the order of the rows would decide."""
    if reader.format_of(file) not in TABLES:
        return read_graph(reader, file).labels
    grid = reader.grid(file, len(LABEL_PARTS))
    header = label_header(reader, file, grid)
    needed = dict(zip(LABEL_PARTS, header.positions, strict=True))
    roles = dict(zip(header.positions, ("id", "name"), strict=True))
    reader.record_columns(file, grid, header, roles)
    first: dict[str, tuple[int, str]] = {}
    disputed = set()
    for line, (name, label) in reader.complete_rows(file, reader.body(file, grid, header), needed):
        if (earlier := first.setdefault(name, (line, label)))[1] != label:
            reader.skip(file, line, f"line {earlier[0]} gives {name!r} another label, so it gets neither")
            disputed.add(name)
    return {name: label for name, (_, label) in first.items() if name not in disputed}


def label_header(reader: Reader, file: File, grid: Grid) -> Header:
    def recognised(cells: list[str]) -> list[int]:
        keys = list(map(key_of, cells))
        found: list[int] = []
        for names in _LABEL_HEADINGS:
            wanted = (name + end for end in ("", "id", "name", "entity", "type") for name in names)
            places = [keys.index(name) for name in wanted if name in keys]
            found += [at for at in places if at not in found][:1]
        return found

    return reader.two_columns(file, grid, recognised, LABEL_PARTS)


def edge_and_node_grids(grid: Grid) -> tuple[Grid, Grid | None]:
    """The table as it is, unless Cytoscape or APOC exported it. Only APOC's has nodes too."""
    return _apoc_edges_and_nodes(grid) or (_with_cytoscape_ends(grid), None)


def _with_cytoscape_ends(grid: Grid) -> Grid:
    """Cytoscape's edge table has no columns for the ends, but names each edge "A (interaction) B"."""
    cells = grid.opening[0][1] if grid.opening else []
    keys = list(map(key_of, cells))
    if not {"interaction", "name"} <= set(keys) or {"source", "target"} & set(keys):
        return grid
    name, interaction = keys.index("name"), keys.index("interaction")

    def widened(row: Row) -> Row:
        line, own = row[0], row[1] + [""] * (len(cells) - len(row[1]))
        head, middle, tail = own[name].partition(f" ({own[interaction]}) ")
        return line, [*own, head, tail] if middle else own

    below = list(map(widened, grid.opening[1:]))
    if sum(len(row) > len(cells) for _, row in below) * 2 <= len(below):
        return grid
    header = grid.opening[0][0], [*cells, "edge source", "edge target"]
    return grid._replace(opening=[header, *below], rest=map(widened, grid.rest))


def _apoc_edges_and_nodes(grid: Grid) -> tuple[Grid, Grid] | None:
    """Neo4j's APOC writes both into one table: the nodes' columns, and then from `_start` on the edges'."""
    keys = list(map(key_of, grid.opening[0][1])) if grid.opening else []
    if keys[:2] != [":id", ":label"] or ":startid" not in keys:
        return None
    start, (header, *rows) = keys.index(":startid"), chain(grid.opening, grid.rest)

    def part(columns: slice) -> Grid:
        own = [(line, cells[columns]) for line, cells in (header, *rows) if any(cells[columns])]
        return grid._replace(opening=own[:OPENING_ROWS], rest=iter(own[OPENING_ROWS:]))

    return part(slice(start, None)), part(slice(start))
