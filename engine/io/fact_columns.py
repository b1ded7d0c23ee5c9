"""Whether a table holds facts or records and, if facts, which column is the head, the relation and the tail.

The whole header decides, with the first rows under it. Where it leaves two readings open, the report names
the option that settles it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice

from ..errors import LinkLensError, flagged
from . import headings
from .grid import Grid, Header, cells_under
from .headings import ID_HEADINGS, NAME_HEADINGS, ROW_NUMBER_HEADINGS, key_of, stem_of_end, words_of
from .inputs import File
from .reader import Doubt, Reader
from .values import are_measures, are_numbers, are_truths, look_like_dates, word_set

PARTS = ("head", "relation", "tail")
NO_COLUMN = -1  # for the relation of a plain edge list
NO_RELATION = "-"  # as a user says so
ROWS_FOR_KEYS = 2000  # among the first fifty facts, even the heads may all differ

# The likeliest comes first. The plain ones can hardly mean anything else.
_RELATION_WORDS = ("relation", "predicate", "relationship", "interaction", "rel", "edge", "property")
_PLAIN_RELATIONS = tuple(
    name + end
    for end in ("", "id", "type", "name", "label")
    for name in (":type", "typer", *_RELATION_WORDS)  # typer is Cypher's type(r)
    if name + end != "edgeid"
)
_RELATIONS = (*_PLAIN_RELATIONS, ":label", "type", "label", "typeid", "typename", "edgekey", "r", "p")
# Words in the headings of columns that say something about a fact, and are no part of it.
_REMARKS = word_set(
    "weight score confidence probability count distance cost strength rank date time timestamp year",
    "checked created updated status selected note notes comment comments remark remarks description",
    "provenance negated",
)
_DIRECTIONS = {"directed", "undirected", "mixed", "mutual"}  # all that Gephi's Type says
_CHOOSE = flagged("choose the columns of head, relation and tail.", "--columns")
_AS_RECORDS = flagged("If each row is one entity, read it as records.", "--records")


@dataclass(frozen=True)
class _PossibleHeader:
    """A row as the header, with the rows under it."""

    line: int
    cells: list[str]
    grid: Grid

    @cached_property
    def keys(self) -> list[str]:
        return list(map(key_of, self.cells))

    @cached_property
    def filled(self) -> list[int]:
        """The columns that have a heading, and do more than count the rows."""
        return [at for at, key in enumerate(self.keys) if key not in ROW_NUMBER_HEADINGS]

    @cached_property
    def relations(self) -> list[int]:
        named = [self.keys.index(key) for key in _RELATIONS if key in self.keys]
        if "predicate" in self.keys and "subject" in self.keys:  # KGX has a relation too, and means this one
            named.sort(key=lambda at: self.keys[at] != "predicate")
        return [at for at in named if self.is_plain(at) or not self._is_no_relation(at)]

    @cached_property
    def ends(self) -> list[tuple[int, int]]:
        """A `from` and a `to` that hold dates are a time span."""
        pairs = headings.any_ends(self.keys)
        names = [pair for pair in pairs if not all(look_like_dates(self.under(at)) for at in pair)]
        return names or (pairs if any(map(self.is_plain, self.relations)) else [])

    @cached_property
    def names_entities(self) -> bool:
        """Whether it has a column for the name of the row's own entity."""
        return any(key in self.keys for key in NAME_HEADINGS if key != "label")

    @cached_property
    def counts_rows(self) -> bool:
        """Whether its first cell is empty, over numbers that all differ, as R and pandas write a header."""
        return self.cells[:1] == [""] and self.is_distinct(0) and all(map(str.isdecimal, self.under(0)))

    def under(self, at: int) -> list[str]:
        return cells_under(self.grid.opening, self.line, at)

    def is_plain(self, at: int) -> bool:
        return self.keys[at] in _PLAIN_RELATIONS

    def is_remark(self, at: int) -> bool:
        """Whether the column is about the fact, as a weight or a date is. Whole numbers may be ids."""
        values = self.under(at)
        is_value = are_measures(values) or are_truths(values)
        return bool(_REMARKS & set(words_of(self.cells[at]))) or (is_value and self.keys[at] != "value")

    def is_distinct(self, at: int) -> bool:
        return len(set(values := self.under(at))) >= 0.9 * len(values) > 0

    def says_nothing(self, at: int) -> bool:
        """Whether it is empty, or only gives the edges' direction."""
        values = self.under(at)
        return sum(value.lower() in _DIRECTIONS for value in values) * 2 >= len(values)

    def header(self, *positions: int) -> Header:
        return Header(self.line, self.cells, list(positions))

    def _is_no_relation(self, at: int) -> bool:
        is_between = any(first < at < last for first, last in headings.any_ends(self.keys))
        return self.says_nothing(at) or (self.is_remark(at) and not is_between)


def fact_header(reader: Reader, file: File, grid: Grid, is_edges: bool = False) -> Header | None:
    """The header, or None if the table holds records. is_edges: it is known to hold facts."""
    rows = [_PossibleHeader(*row, grid) for row in grid.header_rows(file)]
    top = _PossibleHeader(*grid.likeliest_header(), grid)
    named = next((row for row in rows if _names_all_three(row, row.line == top.line)), None)
    if reader.reading.columns:
        return _chosen(file, rows, named or top, bool(named or grid.header_line), reader.reading.columns)
    has_roles = set(reader.chosen_roles(top.cells).values()) - {"ignored"}
    if not is_edges and (reader.reading.records or has_roles):
        return None
    doubt = partial(reader.doubt, file)
    header = _by_three_names(named, is_edges, doubt) if named else _by_fewer_names(file, top, is_edges, doubt)
    if header or (not is_edges and _holds_records(grid, named or top, doubt)):
        return header
    is_counted = top.counts_rows
    used = top.filled if is_counted else grid.used_columns()
    if len(used) == 2 and (is_counted or max(len(cells) for _, cells in grid.opening) == 2):
        as_links = "If each row is a link, give the table the header source, target, or choose its columns."
        raise LinkLensError(
            f"{file} has two columns, and a fact needs three.",
            flagged(as_links, f"--columns {used[0] + 1} {NO_RELATION} {used[1] + 1}") + " " + _AS_RECORDS,
        )
    positions = used if is_counted and len(used) == len(PARTS) else grid.in_order(len(PARTS))
    if not positions:
        raise LinkLensError(
            f"{file} has {len(used)} columns and no header that says which to read.",
            "If each row is a fact, " + _CHOOSE + " " + _AS_RECORDS,
        )
    line, cells = (top.line, top.cells) if grid.header_line or is_counted else (0, [])
    return Header(line, cells, positions, is_named=False)


def _names_all_three(row: _PossibleHeader, is_top: bool) -> bool:
    if not (row.ends and row.relations):
        return False
    # One-letter names are ordinary in small graphs, so they make a header only at the very top.
    return is_top or all(len(row.keys[at]) > 1 for at in (*row.ends[0], row.relations[0]))


def _by_three_names(row: _PossibleHeader, is_edges: bool, doubt: Doubt) -> Header | None:
    (head, tail), relation = row.ends[0], row.relations[0]
    if row.names_entities and not row.is_plain(relation) and not is_edges:
        if not headings.paired_ends(row.keys):
            return None
        doubt(f"is read as facts from {row.cells[head]!r} to {row.cells[tail]!r}. " + _AS_RECORDS)
    stem = stem_of_end(row.keys[head])
    if others := [pair for pair in row.ends if stem_of_end(row.keys[pair[0]]) != stem or pair[0] == head][1:]:
        first, last = (row.cells[at] for at in others[0])
        doubt(
            f"is read as facts from {row.cells[head]!r} to {row.cells[tail]!r}. If they go from {first!r} "
            f"to {last!r}, " + _CHOOSE
        )
    for other in row.relations[1:2]:
        is_about_it = row.keys[other].startswith(row.keys[relation])  # as relation_label is about relation
        if row.is_plain(other) == row.is_plain(relation) and not is_about_it:
            first, second = row.cells[relation], row.cells[other]
            doubt(f"has its relations read from {first!r}. If they are in {second!r}, " + _CHOOSE)
    return row.header(head, relation, tail)


def _by_fewer_names(file: File, top: _PossibleHeader, is_edges: bool, doubt: Doubt) -> Header | None:
    """A header that names the two ends alone, or the relation and at most one end."""
    ends = [pair for pair in top.ends if all(len(top.keys[at]) > 1 for at in pair)]
    is_paired = headings.paired_ends(top.keys) and not top.names_entities
    if ends and (len(top.filled) <= 3 or is_edges or is_paired):
        return top.header(ends[0][0], _unnamed_relation(file, top, ends[0], doubt), ends[0][1])
    relations = [at for at in top.relations if len(top.keys[at]) > 1 and top.cells[at] not in top.under(at)]
    if not relations:
        return None
    relation, others = relations[0], [at for at in top.filled if at != relations[0]]
    sides = (headings.single_ends(top.keys, side) for side in (0, 1))
    named = [[at for at in side if len(top.keys[at]) > 1][:1] for side in sides]
    unnamed = [at for at in others if at not in named[0] + named[1]]
    if len(others) == 2 and (top.is_plain(relation) or (any(named) and not top.names_entities) or named[1]):
        head, tail = (found[0] if found else unnamed.pop(0) for found in named)
        guessed = [at for at, found in zip((head, tail), named, strict=True) if not found]
        if not any(map(top.is_remark, guessed)):
            if head > tail:
                doubt(f"is read as facts from {top.cells[head]!r} to {top.cells[tail]!r}. If not, " + _CHOOSE)
            return top.header(head, relation, tail)
    if top.is_plain(relation) and (is_edges or not top.names_entities):
        missing = " and no ".join(part for part, found in zip(PARTS[::2], named, strict=True) if not found)
        raise LinkLensError(
            f"{file} has a column of relations, {top.cells[relation]!r}, but no {missing} column.",
            "Add what is missing, or " + _CHOOSE + " " + _AS_RECORDS,
        )
    return None


def _unnamed_relation(file: File, top: _PossibleHeader, ends: tuple[int, int], doubt: Doubt) -> int:
    def could_be(at: int) -> bool:
        values, key = top.under(at), top.keys[at]
        if min(ends) < at < max(ends) and len(top.filled) == 3:
            return not _REMARKS & set(words_of(top.cells[at]))
        is_about_an_end = key.startswith(tuple(stem_of_end(top.keys[end]) for end in ends))
        is_about_the_fact = key in ID_HEADINGS or top.is_remark(at) or are_numbers(values)
        return not (is_about_an_end or is_about_the_fact or top.says_nothing(at))

    found = [at for at in top.filled if at not in ends and could_be(at)]
    if len(found) > 1:
        raise LinkLensError(
            f"{file} has no column called relation, and "
            f"{' or '.join(repr(top.cells[at]) for at in found[:4])} could be it.",
            "Please " + _CHOOSE + " " + _AS_RECORDS,
        )
    if found and not (min(ends) < found[0] < max(ends) and len(top.filled) == 3):
        doubt(f"has its relations read from {top.cells[found[0]]!r}. If that is wrong, " + _CHOOSE)
    return found[0] if found else NO_COLUMN


def _holds_records(grid: Grid, top: _PossibleHeader, doubt: Doubt) -> bool:
    """Whether a top row that names no facts is a header, over rows that are each one thing."""
    grid.opening.extend(islice(grid.rest, ROWS_FOR_KEYS))
    exact = [at for at in top.filled if top.keys[at] in ID_HEADINGS + NAME_HEADINGS]
    own = exact + [at for at in top.filled if words_of(top.cells[at])[1:][-1:] in (["id"], ["name"])]
    repeats_a_heading = any(top.cells[at] in top.under(at) for at in top.filled if at not in exact)
    if not top.filled or (len(exact) < 2 and repeats_a_heading):
        return False
    keys = list(filter(top.is_distinct, own))
    is_worded = not any(are_numbers([top.cells[at]]) for at in top.filled[:3])
    width = max(len(top.filled), len(grid.used_columns()))
    if width == len(top.filled) == 3:
        # This is the shape of facts, so it takes a key, and a last column that is not more of the first.
        first, middle, last = top.filled
        if first in own and last in own and middle not in own and not exact:
            return False  # as in person_id, role, film_id
        later = top.under(middle), top.under(last)
        has_values = any(are_numbers(cells) or look_like_dates(cells) for cells in later)
        is_measured = is_worded and has_values and top.is_distinct(first)
        is_keyed = first in keys or set(keys) & set(exact) or is_measured
        is_sure = bool(is_keyed) and len(own) > 1 and bool(exact)
        holds = is_sure or bool(is_keyed and not set(top.under(first)) & set(top.under(last)))
    else:
        is_sure = bool(exact or keys)
        holds = is_sure or (width > 3 and is_worded and any(map(top.is_distinct, top.filled)))
    if holds and (not is_sure or top.ends or any(map(top.is_plain, top.relations))):
        doubt("is read as records, with one entity in each row. If each row is a fact, " + _CHOOSE)
    return holds


def _chosen(
    file: File, rows: Sequence[_PossibleHeader], top: _PossibleHeader, is_header: bool, chosen: Sequence[str]
) -> Header:
    if len(chosen) != len(PARTS):
        raise LinkLensError(flagged(f"Choose {len(PARTS)} columns", "--columns") + f": {', '.join(PARTS)}.")
    wanted = [chosen[0], chosen[2]] if chosen[1] == NO_RELATION else list(chosen)
    if all(map(str.isdecimal, wanted)):
        width = max((len(cells) for _, cells in top.grid.opening), default=0)
        if missing := [number for number in wanted if not 1 <= int(number) <= width]:
            raise LinkLensError(f"{file} has no column {missing[0]}.", f"Give numbers from 1 to {width}.")
        names_ends = any(len(top.keys[at]) > 1 for pair in top.ends for at in pair)
        names_relation = any(top.is_plain(at) and top.cells[at] not in top.under(at) for at in top.relations)
        is_header = is_header or top.counts_rows or names_ends or names_relation
        header = top.header() if is_header else Header(0, [], [])
        positions = [int(number) - 1 for number in wanted]
    else:
        for row in rows:
            positions = [at for each in wanted if (at := headings.position_of(each, row.cells)) is not None]
            if len(positions) == len(wanted):
                header = row.header()
                break
        else:
            raise LinkLensError(
                f"{file} has no header with {', '.join(map(repr, wanted))}.",
                "Check the spelling, or number the columns.",
            )
    if len(set(positions)) < len(positions):
        raise LinkLensError("One column is chosen twice.", f"Choose one each for {', '.join(PARTS)}.")
    if len(wanted) == 2:
        positions.insert(1, NO_COLUMN)
    return header._replace(positions=positions)
