"""A table with one fact in each row."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..errors import Message, flagged
from ..graph.attributes import Descriptions, texts
from ..graph.triples import Triples
from .content import Content
from .delimited import list_separator_named
from .fact_columns import NO_COLUMN, PARTS
from .grid import Grid, Header, Row, cells_under
from .headings import id_space_of, key_of, stem_of_end
from .inputs import File
from .reader import Reader
from .values import NO, YES, are_measures, are_truths

ONLY_RELATION = "linked to"  # of a table that names none
_NEGATIONS = ("negated", "isnegated", "negation", "negative")
_TRUTHS = ("label", "truth", "true", "istrue", "correct", "iscorrect", "valid", "isvalid", "verdict")
_AFFIRMING = {"negation": NO, "truth": YES}  # what such a column says of a row that is a fact
_ABOUT_AN_END = {"name": "name", "label": "name", "type": "type", "category": "type"}

ENOUGH_ROWS = 5  # to judge a table by its values


def read_facts(reader: Reader, file: File, grid: Grid, header: Header) -> Content:
    needed = {part: at for part, at in zip(PARTS, header.positions, strict=True) if at != NO_COLUMN}
    extras = _extra_roles(reader, grid, header)
    about = {at: role for at, role in extras.items() if role not in _AFFIRMING}
    rows = _with_relations(reader, file, header, _asserted(reader, file, grid, header, extras))
    said: dict[str, set[tuple[str, str]]] = {"name": set(), "type": set()}
    spaces = [id_space_of(header.heading(needed[end])) for end in ("head", "tail")]
    separator = list_separator_named(reader.reading.list_separator)
    complete = (cells for _, cells in reader.complete_rows(file, rows, needed, list(about)))

    def facts() -> Iterator[tuple[str, str, str]]:
        count = len(needed)
        for cells in complete:
            head, relation = spaces[0] + cells[0], cells[1] if count == 3 else ONLY_RELATION
            items = map(str.strip, cells[count - 1].split(separator)) if separator else [cells[count - 1]]
            for tail in (spaces[1] + item for item in items if item):
                for role, cell in zip(about.values(), cells[count:], strict=True):
                    if cell:
                        said[role.split()[1]].add((head if role.startswith("head") else tail, cell))
                yield head, relation, tail

    is_plain = len(needed) == 3 and not (about or separator or any(spaces))
    triples = Triples(complete if is_plain else facts())
    if len(needed) == 3 and not header.is_named:
        triples, needed = _in_likely_order(reader, file, triples, header.positions)
    elif len(needed) == 2 and not reader.reading.columns:
        reader.notes.append(
            f"{file.name} names no relation, so all its facts have one, called {ONLY_RELATION!r}. "
            + flagged("If a column holds the relations, choose it.", "--columns")
        )
    if not header.line and grid.header_line is None:
        _note_a_possible_header(reader, file, triples)
    if separator is None and header.line:
        _note_lists(reader, file, cells_under(grid.opening, header.line, needed["tail"]))
    roles = {at: part for part, at in needed.items()} | extras
    reader.record_columns(file, grid, header, roles)
    return _described(reader, file, triples, sorted(said["name"]), sorted(said["type"]))


def _described(
    reader: Reader, file: File, facts: Triples, names: list[tuple[str, str]], types: list[tuple[str, str]]
) -> Content:
    """Each name and each type comes after its entity's id."""
    labels, first_types = dict(reversed(names)), dict(reversed(types))
    others = [(owner, name) for owner, name in names if labels[owner] != name]
    doubled = {owner for owner, _ in others} | {owner for owner, name in types if first_types[owner] != name}
    if doubled:
        reader.notes.append(
            f"Ids in {file.name} with more than one name or type: {len(doubled):,}, such as "
            f"{min(doubled)!r}. Each is read as one entity. "
            + flagged("If it stands for several, choose columns that tell them apart.", "--columns")
        )
    return Content("triple file", facts, labels, descriptions=Descriptions(_column(others), _column(types)))


def _with_relations(reader: Reader, file: File, header: Header, rows: Iterator[Row]) -> Iterator[Row]:
    """Drawing tools label only some of their edges, and the others are links all the same."""
    at, unlabelled = header.positions[1], 0
    if at == NO_COLUMN or key_of(header.heading(at)) != "label":
        yield from rows
        return
    for line, cells in rows:
        if not "".join(cells[at : at + 1]):
            cells, unlabelled = [*(cells + [""] * at)[:at], ONLY_RELATION, *cells[at + 1 :]], unlabelled + 1
        yield line, cells
    if unlabelled:
        reader.notes.append(
            f"Edges of {file.name} with no label, whose relation is {ONLY_RELATION!r}: {unlabelled:,}."
        )


def _note_a_possible_header(reader: Reader, file: File, facts: Triples) -> None:
    own = [at for at in facts.numbers[:1].ravel() if facts.names[at] != ONLY_RELATION]
    if len(facts) >= ENOUGH_ROWS and not np.isin(facts.numbers[1:], own).any():
        reader.notes.append(
            f"The first fact of {file.name}, {', '.join(facts.names[own])}, may be a header: "
            "nothing in it occurs again. "
            + flagged("If it is one, give its line as the header", "--header")
            + flagged(", and if each row is one entity, read the table as records.", "--records")
        )


def _note_lists(reader: Reader, file: File, tails: list[str]) -> None:
    for tail in tails:
        for mark in ";|":
            if mark in tail and any(item.strip() in tails for item in tail.split(mark)):
                remedy = flagged("If it is a list, split it.", "--list-separator")
                reader.notes.append(f"The tail {tail!r} in {file.name} is read as one name. " + remedy)
                return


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
    affirming = {at: _AFFIRMING[role] for at, role in extras.items() if role in _AFFIRMING}
    rows = reader.body(file, grid, header)

    def is_asserted(row: Row) -> bool:
        for at, words in affirming.items():
            if (cell := "".join(row[1][at : at + 1])) and cell.lower() not in words:
                reason = f"its {header.heading(at)!r} is {cell!r}, so it is no fact; "
                remedy = flagged("to keep such rows, leave that column out", "--ignore")
                reader.skip(file, row[0], reason + remedy)
                return False
        return True

    return filter(is_asserted, rows) if affirming else rows


def _in_likely_order(
    reader: Reader, file: File, facts: Triples, positions: list[int]
) -> tuple[Triples, dict[str, int]]:
    """Where no header names the columns, the values tell: heads and tails share names; relations are few."""
    columns = [np.unique(facts.numbers[:, at]) for at in range(3)]

    def shared(one: int, other: int) -> float:
        common = np.intersect1d(columns[one], columns[other], assume_unique=True)
        return len(common) / max(1, min(len(columns[one]), len(columns[other])))

    def option(order: list[int]) -> str:
        return Message(f" (--columns {' '.join(str(positions[at] + 1) for at in order)}).", page=".")

    order, is_weighted = [0, 1, 2], False
    for other in ([0, 2, 1], [1, 0, 2]) if len(facts) >= ENOUGH_ROWS else ():
        head, relation, tail = other
        sizes = len(columns[relation]), len(columns[1])
        values = facts.names[np.unique(facts.numbers[1:, relation])[:200]].tolist()
        has_weights = relation == 2 and _are_remarks(values)
        is_apart = max(shared(relation, head), shared(relation, tail)) < 0.1
        if shared(head, tail) >= 0.25 and (
            (is_apart and (sizes[0] <= sizes[1] or has_weights))
            or sizes[0] * 4 < sizes[1] > len(columns[head + tail - 1]) / 2
        ):
            order, is_weighted = other, has_weights
            what = "weights or dates, which are not read" if is_weighted else "the relations"
            reader.notes.append(
                f"Column {positions[relation] + 1} of {file.name} seems to hold {what}. "
                f"If the order is head, relation, tail after all, choose those columns" + option([0, 1, 2])
            )
            break
        if is_apart and sizes[0] * 2 <= sizes[1] and shared(0, 2) < 0.25:
            reader.notes.append(
                f"{file.name} is read as head, relation, tail. If its column "
                f"{positions[relation] + 1}, which has fewer values, holds the relations, choose it"
                + option(other)
            )
            break
    needed = {part: positions[at] for part, at in zip(PARTS, order, strict=True)}
    if order == [0, 1, 2]:
        return facts, needed
    table = pd.DataFrame(facts.names[facts.numbers[:, order]], columns=PARTS)
    if is_weighted:
        table["relation"] = ONLY_RELATION
        del needed["relation"]
    return Triples(table), needed


def _are_remarks(values: list[str]) -> bool:
    """Decimals, dates, or the {...} that networkx writes after an edge."""
    return are_measures(values) or all(re.fullmatch(r"\{.*\}", value) for value in values)


def _column(pairs: list[tuple[str, str]]) -> pd.Series:
    return texts([value for _, value in pairs], [owner for owner, _ in pairs])
