"""A table with one fact in each row."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..graph.attributes import Descriptions, texts
from ..graph.triples import Triples
from .content import Content
from .fact_columns import NO_COLUMN, PARTS
from .header import Header, Row, cells_under, id_space_of, key_of, stem_of_end
from .inputs import File
from .reader import ColumnRole, Grid, Reader, width_of
from .values import NO, YES, are_numbers, are_truths

ONLY_RELATION = "linked to"  # of a table that names none
_NEGATIONS = ("negated", "isnegated", "negation", "negative")
_TRUTHS = ("label", "truth", "true", "istrue", "correct", "iscorrect", "valid", "isvalid", "verdict")
_ABOUT_AN_END = {"name": "name", "label": "name", "type": "type", "category": "type"}

ENOUGH_ROWS = 5  # to judge a table by its values


def read_facts(reader: Reader, file: File, grid: Grid, header: Header) -> Content:
    needed = {part: at for part, at in zip(PARTS, header.positions, strict=True) if at != NO_COLUMN}
    extras = _extra_roles(reader, grid, header)
    about = [at for at, role in extras.items() if role not in ("negation", "truth")]
    said: dict[int, set[tuple[str, str]]] = {at: set() for at in about}
    spaces = [id_space_of(header.heading(needed[end])) for end in ("head", "tail")]
    rows = reader.complete_rows(file, _asserted(reader, file, grid, header, extras), needed, about)

    def facts() -> Iterator[tuple[str, str, str]]:
        count = len(needed)
        for _, cells in rows:
            head, tail = spaces[0] + cells[0], spaces[1] + cells[count - 1]
            for at, cell in zip(about, cells[count:], strict=True):
                if cell:
                    said[at].add((head if extras[at].startswith("head") else tail, cell))
            yield head, cells[1] if count == 3 else ONLY_RELATION, tail

    is_plain = len(needed) == 3 and not about and not any(spaces)
    triples = Triples(cells for _, cells in rows) if is_plain else Triples(facts())
    if len(needed) == 2:
        reader.notes.append(
            f"{file.name} names no relation, so all its facts have one, called {ONLY_RELATION!r}. If a "
            "column holds the relations, choose it (--columns)."
        )
    elif not header.line and not reader.reading.columns:
        triples, needed = _in_likely_order(reader, file, triples, header.positions, grid.header_line is None)
    roles = {at: part for part, at in needed.items()} | extras
    reader.columns += [
        ColumnRole(file.name, header.heading(at), roles.get(at, "ignored"))
        for at in range(width_of(grid, header))
    ]
    names, types = (
        sorted({pair for at in about if extras[at].endswith(kind) for pair in said[at]})
        for kind in ("name", "type")
    )
    labels = dict(reversed(names))
    others = [pair for pair in names if labels[pair[0]] != pair[1]]
    return Content("triple file", triples, labels, descriptions=Descriptions(_column(others), _column(types)))


def with_cytoscape_ends(grid: Grid) -> Grid:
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


def _extra_roles(reader: Reader, grid: Grid, header: Header) -> dict[int, str]:
    """The columns that deny a fact, or give its ends a name or a type."""
    keys = list(map(key_of, header.cells))
    by_key = dict.fromkeys(_NEGATIONS, "negation")
    for end, at in zip(("head", "tail"), header.positions[::2], strict=True):
        for word, role in _ABOUT_AN_END.items() if at < len(keys) else ():
            by_key[stem_of_end(keys[at]) + word] = f"{end} {role}"
    roles = {at: by_key[key] for at, key in enumerate(keys) if key in by_key}
    for at, key in enumerate(keys):
        if key in _TRUTHS and are_truths(cells_under(grid.opening, header.line, at)):
            roles[at] = "truth"
    ignored = [at for at, role in reader.chosen_roles(header.cells).items() if role == "ignored"]
    return {at: role for at, role in roles.items() if at not in header.positions + ignored}


def _asserted(
    reader: Reader, file: File, grid: Grid, header: Header, extras: dict[int, str]
) -> Iterator[Row]:
    affirming = {
        at: NO if role == "negation" else YES for at, role in extras.items() if role in ("negation", "truth")
    }
    rows = reader.body(file, grid, header)

    def is_asserted(row: Row) -> bool:
        for at, words in affirming.items():
            if (cell := "".join(row[1][at : at + 1])) and cell.lower() not in words:
                reader.skip(file, row[0], f"its {header.heading(at)!r} is {cell!r}, so it is no fact")
                return False
        return True

    return filter(is_asserted, rows) if affirming else rows


def _in_likely_order(
    reader: Reader, file: File, facts: Triples, positions: list[int], may_have_header: bool
) -> tuple[Triples, dict[str, int]]:
    """Without a header, the values must tell: heads and tails share names, and relations are few."""
    columns = [np.unique(facts.numbers[:, at]) for at in range(3)]

    def shared(one: int, other: int) -> float:
        common = np.intersect1d(columns[one], columns[other], assume_unique=True)
        return len(common) / max(1, min(len(columns[one]), len(columns[other])))

    def option(order: list[int]) -> str:
        return f"(--columns {' '.join(str(positions[at] + 1) for at in order)})"

    order, is_weighted = [0, 1, 2], False
    for other in ([0, 2, 1], [1, 0, 2]) if len(facts) >= ENOUGH_ROWS else ():
        head, relation, tail = other
        sizes = len(columns[relation]), len(columns[1])
        values = facts.names[np.unique(facts.numbers[1:, relation])[:200]].tolist()
        has_weights = relation == 2 and are_numbers(values) and not all(map(str.isdecimal, values))
        is_apart = max(shared(relation, head), shared(relation, tail)) < 0.1
        if shared(head, tail) >= 0.25 and (
            (is_apart and (sizes[0] <= sizes[1] or has_weights))
            or sizes[0] * 4 < sizes[1] > len(columns[head + tail - 1]) / 2
        ):
            order, is_weighted = other, has_weights
            what = "weights, which are not read" if is_weighted else "the relations"
            reader.notes.append(
                f"{file.name} has no header, and its column {positions[relation] + 1} seems to hold {what}. "
                f"If its order is head, relation, tail after all, choose those columns {option([0, 1, 2])}."
            )
            break
        if is_apart and sizes[0] * 2 <= sizes[1] and shared(0, 2) < 0.25:
            reader.notes.append(
                f"{file.name} has no header, and is read as head, relation, tail. If its column "
                f"{positions[relation] + 1}, which has fewer values, holds the relations, choose it "
                f"{option(other)}."
            )
            break
    if may_have_header and facts.opens_with_a_stranger():
        reader.notes.append(
            f"The first fact of {file.name}, {', '.join(facts.names[facts.numbers[0]])}, may be a header: "
            "nothing in it occurs again. If it is one, give its line as the header (--header), and if each "
            "row is one entity, read the table as records (--records)."
        )
    needed = {part: positions[at] for part, at in zip(PARTS, order, strict=True)}
    if order == [0, 1, 2]:
        return facts, needed
    table = pd.DataFrame(facts.names[facts.numbers[:, order]], columns=PARTS)
    if is_weighted:
        table["relation"] = ONLY_RELATION
        del needed["relation"]
    return Triples(table), needed


def _column(pairs: list[tuple[str, str]]) -> pd.Series:
    return texts([value for _, value in pairs], [owner for owner, _ in pairs])
