"""The exports of particular tools, made into plain tables of edges and of nodes."""

from itertools import chain

from .grid import OPENING_ROWS, Grid, Row
from .headings import key_of


def edge_and_node_grids(grid: Grid) -> tuple[Grid, Grid | None]:
    """The table as it is, unless it is one of these exports. Only APOC's has nodes too."""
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
