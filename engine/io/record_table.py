"""A table with one entity in each row: records by themselves, or the nodes beside a table of edges."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from ..errors import LinkLensError, flagged
from ..graph.attributes import AUXILIARY, NAMELESS, TEXT, Attribute, Descriptions, joined, texts
from ..graph.triples import Triples
from .content import Content
from .delimited import SEPARATORS, list_separator_named
from .export import all_unguarded
from .grid import Grid, Header
from .headings import ID_HEADINGS, NAME_HEADINGS, id_space_of, key_of, name_of, title_of
from .inputs import File
from .reader import ColumnRole, Reader, table_of
from .record_roles import NO_PARENT, Column, guess_roles, is_serial, key_named_by
from .sources import RoleName
from .values import are_numbers, attribute_of

_TOTALS = ("total", "totals", "grandtotal", "sum")
_KINDS = {"text": "text", "number": "numbers", "date": "dates"}


def record_header(file: File, grid: Grid) -> Header:
    rows = grid.header_rows(file)
    line, cells = grid.likeliest_header()
    if not set(map(key_of, cells)) & set(ID_HEADINGS + NAME_HEADINGS):
        # A title with a comma in it can fill a narrow table's row.
        headers = (row for row in rows[:10] if {"id", "name"} <= set(map(key_of, row[1])))
        line, cells = next(headers, (line, cells))
    return Header(line, cells, [at for at, cell in enumerate(cells) if cell])


class Records:
    def __init__(self, reader: Reader, file: File, grid: Grid, nodes: pd.Index | None = None) -> None:
        """For a node table, `nodes` has the ids that the edges name."""
        self.reader, self.file, self.header = reader, file, record_header(file, grid)
        table, row_numbers = _rows(reader, file, grid, self.header)
        headings = [*self.header.cells, *[""] * (table.shape[1] - len(self.header.cells))]
        separator = list_separator_named(reader.reading.list_separator)
        self.columns = [Column(heading, table[at], separator) for at, heading in enumerate(headings)]
        self.titles = _titles(self.header, len(headings))
        self._doubt = partial(reader.doubt, file)
        self.roles = guess_roles(self.columns, reader.chosen_roles(headings), nodes, self._doubt)
        if self.roles.count("id") > 1:
            raise LinkLensError(
                f"Several columns of {file} are chosen as its id.", flagged("Choose one.", "--id")
            )
        self.id_column = next((self.columns[at] for at in self._having("id")), None)
        ids = self._ids(self.id_column) if self.id_column else row_numbers
        self.lines, self.ids = ids.index, ids.to_numpy(object)  # every column shares these strings
        self.entities = pd.Index(pd.unique(self.ids), dtype=object)
        self.details = {at: _how_split(self.columns[at]) for at in self._having("synonyms", "type", "link")}

    def content(self) -> Content:
        names = _whole_names([self.columns[at] for at in self._having("name")])
        labels, other_names = _labels(self._owned(names))
        unlabelled = [name for name in self.entities if name not in labels]
        is_counted = not self.id_column or (unlabelled and is_serial(self.id_column.cells[self.lines]))
        descriptions = Descriptions(
            joined([other_names, *map(self._items, self._having("synonyms"))]),
            joined(map(self._items, self._having("type"))),
            texts(NAMELESS, unlabelled if is_counted else []),
            {self.titles[at]: self._attribute(at) for at in self._having("attribute")},
        )
        facts = []
        for at in self._having("link"):
            title, column = self.titles[at], self.columns[at]
            tails, new = self._link(at)
            rows = {"head": tails.index, "relation": title, "tail": tails.array}
            facts.append(pd.DataFrame(rows, dtype=TEXT))
            labels |= new
            descriptions += Descriptions(types=texts(title, list(new)), marks=texts(AUXILIARY, list(new)))
            if (column.cells == "NA").any() and not (column.values == "NA").any():
                self.details[at] = "; ".join(filter(None, [self.details[at], "NA counts as empty"]))
        self.reader.columns += [
            ColumnRole(self.file.name, self.header.heading(at), role, self.details.get(at, ""))
            for at, role in enumerate(self.roles)
        ]
        triples = Triples(pd.concat(facts) if facts else ())
        return Content("record table", triples, labels, self.entities.to_numpy(), descriptions)

    def _link(self, at: int) -> tuple[pd.Series, dict[str, str]]:
        """The ids that each record links to, and the labels of those that are new entities."""
        items, title = self._items(at), self.titles[at]
        keys = [self.columns[each] for each in self._having("id", "name")]
        if key := key_named_by(self.columns[at], keys):
            self.details[at] = "to other rows"
            own = self._owned(key.values)
            rows = pd.Index(own).get_indexer(pd.Index(items))
            found = texts(own.index[rows[rows >= 0]], items.index[rows >= 0])
            items = items[(rows < 0) & ~items.isin(NO_PARENT).to_numpy()]
        else:
            found = texts()
        # With its column's name, the town Bath is neither the product Bath nor a record with that id.
        labels = {f"{title}:{value}": value for value in items.unique().tolist()}
        new = {name: label for name, label in labels.items() if name not in self.entities}
        return joined([found, f"{title}:" + items]), new

    def _attribute(self, at: int) -> Attribute:
        def doubt(why: str) -> None:
            self._doubt(f"has its column {self.titles[at]!r} read as text: {why}.")

        found = attribute_of(self.columns[at].values, doubt)
        self.details[at] = _KINDS[found.kind]
        return Attribute(found.kind, self._owned(found.values))

    def _ids(self, column: Column) -> pd.Series:
        for line in column.cells.index[(column.cells == "").to_numpy(bool)]:
            self.reader.skip(self.file, int(line), "it has no id")
        ids = column.cells[column.cells != ""]
        if not column.is_key and len(repeated := ids[ids.duplicated()].unique()):
            self._doubt(
                f"has ids that stand in several rows: {len(repeated):,}, such as {min(repeated)!r}. The "
                "rows of one id are read as one entity. "
                + flagged("If they are different things, choose another column as the id.", "--id")
            )
        return id_space_of(column.heading) + ids

    def _having(self, *roles: RoleName) -> list[int]:
        return [at for at, role in enumerate(self.roles) if role in roles]

    def _items(self, at: int) -> pd.Series:
        return self._owned(self.columns[at].items)

    def _owned(self, values: pd.Series) -> pd.Series:
        """The values indexed by the id of each one's row, in place of its line."""
        rows = self.lines.get_indexer(values.index)
        return texts(values.array[rows >= 0], self.ids[rows[rows >= 0]])


def _rows(reader: Reader, file: File, grid: Grid, header: Header) -> tuple[pd.DataFrame, pd.Series]:
    """The table, and each row's number. A skipped row keeps its number, so that the others keep theirs."""
    width, before = grid.width(header), len(reader.skipped)

    def is_row(row: tuple[int, list[str]]) -> bool:
        if is_remark := width > 2 and len(row[1]) == 1:
            reader.skip(file, row[0], f"it has 1 field, not {width}")
        return not is_remark

    table = table_of(filter(is_row, reader.body(file, grid, header)), width).apply(all_unguarded)
    first, *others = [*filter(None, table.iloc[-1]), ""] if len(table) > 1 else [""]
    if name_of(first) in _TOTALS and are_numbers(others[:-1]):  # a company called Total has more to say
        reader.skip(file, int(table.index[-1]), f"{first!r} seems to sum up the rows above it")
        table = table.iloc[:-1]
    skipped = sorted(each.line for each in reader.skipped[before:] if each.line > header.line)
    numbers = np.arange(1, len(table) + 1) + np.searchsorted(skipped, table.index)
    return table, pd.Series(numbers, table.index).astype(TEXT)


def _titles(header: Header, width: int) -> list[str]:
    """What attributes and relations are called. Two columns with one heading stay apart."""
    titles = [title_of(header.heading(at)) for at in range(width)]
    return [f"{title} ({at + 1})" if title in titles[:at] else title for at, title in enumerate(titles)]


def _whole_names(columns: Sequence[Column]) -> pd.Series:
    """Several columns, such as a given name and a family name, make one name."""
    if not columns:
        return pd.Series(dtype=TEXT)
    names = columns[0].cells
    for column in columns[1:]:
        names = (names + " " + column.cells).str.strip()
    return names[names != ""]


def _labels(names: pd.Series) -> tuple[dict[str, str], pd.Series]:
    """Of an entity's several names the first in the alphabet is its label, whatever the order of the rows."""
    if names.index.is_unique:
        return dict(zip(names.index.tolist(), names.tolist(), strict=True)), texts()
    ordered = names.sort_values()
    first = ordered[~ordered.index.duplicated()]
    return _labels(first)[0], ordered[(ordered.array != first.loc[ordered.index].array).to_numpy(bool)]


def _how_split(column: Column) -> str:
    if len(column.items) <= len(column.values):
        return ""
    names = {mark: name for name, mark in SEPARATORS.items()}
    return f"a list, split at each {names.get(column.separator, repr(column.separator))}"
