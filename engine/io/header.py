"""Finding a table's header, and in it the columns to read."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..errors import LinkLensError

Row = tuple[int, list[str]]  # with its line's number
# Each column's name, and the headers that people give it.
Columns = dict[str, set[str]]
_FIRST = {"head", "subject", "source", "from", "entity1", "node1", "src", "h", "s", "e1", "left"}
_LAST = {"tail", "object", "target", "to", "entity2", "node2", "dst", "t", "o", "e2", "right"}
_MIDDLE = {"relation", "predicate", "relationship", "property", "rel", "edge", "type", "label", "r", "p"}
TRIPLE_COLUMNS: Columns = {"head": _FIRST, "relation": _MIDDLE, "tail": _LAST}
LINK_COLUMNS: Columns = {"source": _FIRST, "target": _LAST}
LABEL_COLUMNS: Columns = {
    "id": {"identifier", "key", "code", "entity", "node", "iri", "uri"},
    "label": {"name", "title", "text", "displayname", "description"},
}
OPENING_ROWS = 50  # how far down a header is looked for, and what the separator is judged by


class Header(NamedTuple):
    line: int  # 0 for a table that has none
    cells: list[str]
    positions: list[int]  # of the wanted columns


def find_header(
    file: object,
    opening: Sequence[Row],
    columns: Columns,
    line: int | None = None,
    chosen: Sequence[str] = (),
) -> Header:
    """line, chosen: the header's line, and the columns by heading or by number, where a user gives them."""
    if chosen and len(chosen) != len(columns):
        raise LinkLensError(f"Choose {len(columns)} columns (--columns): {', '.join(columns)}.")
    candidates = opening if line is None else [row for row in opening if row[0] == line]
    if line and not candidates:
        raise LinkLensError(f"Line {line} of {file} is empty. Give the header's line (--header).")
    if all(map(str.isdecimal, chosen)):
        header = _by_usual_names(candidates, columns) or Header(*(candidates[0] if line else (0, [])), [])
        if chosen:
            header = header._replace(positions=_by_number(file, opening, chosen))
    else:
        header = _by_headings(file, candidates, chosen)
    if len(set(header.positions)) < len(header.positions):
        raise LinkLensError(f"One column is chosen twice. Choose one each for {', '.join(columns)}.")
    return header if header.positions else header._replace(positions=_in_order(file, opening, columns))


def name_of(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def _by_usual_names(rows: Sequence[Row], columns: Columns) -> Header | None:
    for line, cells in rows:
        names = list(map(name_of, cells))
        found: list[int | None] = []
        for name, aliases in columns.items():
            found.append(_position([None if at in found else n for at, n in enumerate(names)], name, aliases))
        named = [at for at in found if at is not None]
        # One-letter names are ordinary in small graphs, so they make a header only at the very top.
        if any(len(names[at]) == 1 for at in named) and (line != rows[0][0] or len(named) < len(columns)):
            continue
        others = [at for at, name in enumerate(names) if name and at not in named]
        if len(named) == len(columns):
            return Header(line, cells, named)
        if len(named) == 2 and len(others) == 1 and line == rows[0][0]:
            return Header(line, cells, [others[0] if at is None else at for at in found])
    return None


def _position(names: list[str | None], name: str, aliases: set[str]) -> int | None:
    for wanted in (
        {name},
        aliases,
        {alias + end for alias in aliases for end in ("id", "name", "entity", "type")},
    ):
        for at, candidate in enumerate(names):
            if candidate in wanted:
                return at
    return None


def _by_headings(file: object, rows: Sequence[Row], chosen: Sequence[str]) -> Header:
    wanted = list(map(name_of, chosen))
    for line, cells in rows:
        if set(wanted) <= set(names := list(map(name_of, cells))):
            return Header(line, cells, list(map(names.index, wanted)))
    raise LinkLensError(
        f"{file} has no header with {', '.join(map(repr, chosen))}. Check the spelling, "
        "or number the columns."
    )


def _by_number(file: object, rows: Sequence[Row], chosen: Sequence[str]) -> list[int]:
    width = max((len(cells) for _, cells in rows), default=0)
    if missing := [number for number in chosen if not 1 <= int(number) <= width]:
        raise LinkLensError(f"{file} has no column {missing[0]}. Give numbers from 1 to {width}.")
    return [int(number) - 1 for number in chosen]


def used_columns(rows: Sequence[Row]) -> list[int]:
    """Those that most rows fill."""
    filled = Counter(at for _, cells in rows for at, cell in enumerate(cells) if cell)
    return sorted(at for at, count in filled.items() if count * 2 > len(rows))


def _in_order(file: object, rows: Sequence[Row], columns: Columns) -> list[int]:
    used = used_columns(rows)
    if len(used) > len(columns):
        raise LinkLensError(
            f"{file} has {len(used)} columns and no header that says which to read. "
            f"Choose them (--columns), or give the table a header with {', '.join(columns)}."
        )
    first = used[0] if used else 0
    return used if len(used) == len(columns) else list(range(first, first + len(columns)))
