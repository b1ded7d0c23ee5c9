"""Guessing what each column of a record table, or of a node table, is for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..errors import flagged
from ..graph.attributes import TEXT
from .headings import ID_HEADINGS, NAME_HEADINGS, ROW_NUMBER_HEADINGS, key_of, words_of
from .reader import Doubt
from .sources import RoleName
from .values import among, items_of, list_separator, look_like_dates, share_of_measures, values_in, word_set

CATEGORY_SHARE = 0.6  # a column of categories has at most so many different values for each filled cell
ITEM_SHARE = 0.8  # and one of lists, for each item
SAMPLE_SIZE = 50_000  # cells, which tell how a column is written
NO_PARENT = ["0", "-1"]  # what a column of parents has for the root, unless a row has that id
MOSTLY = 0.8  # with this share of numbers or dates, a column is no text
CATEGORY_LENGTH, NAME_LENGTH = 80, 200  # mean characters: longer texts are prose
_TYPES = (":label", "type", "types", "class", "kind", "entitytype", "nodetype", "recordtype")
# In a record table, a category is a link.
_NODE_TYPES = (":label", "category", "labels", *_TYPES[1:], "label", "labelv")
_SYNONYMS = re.compile(
    r"(?:exact|related)?synonyms?|alias(?:es)?|aka|(?:alt|alternat(?:e|ive)|other)(?:name|label)s?"
)
_PLURALS = word_set(
    "authors editors actors cast members tags keywords topics subjects genres categories labels types",
    "skills languages ingredients synonyms aliases",
)
_PROSE = {"description", "abstract", "summary", "text", "note", "notes", "comment", "comments", "address"}
_GIVEN_NAMES = ("firstname", "givenname", "forename")
_FAMILY_NAMES = ("lastname", "surname", "familyname")


@dataclass(frozen=True, eq=False)
class Column:
    heading: str
    cells: pd.Series  # every row's, empty ones too
    chosen_separator: str | None

    @cached_property
    def key(self) -> str:
        return key_of(self.heading)

    @cached_property
    def words(self) -> list[str]:
        return words_of(self.heading)

    @cached_property
    def values(self) -> pd.Series:
        return values_in(self.cells)

    @cached_property
    def sample(self) -> pd.Series:
        """A sample of the values, spread over the table."""
        return self.values.iloc[:: len(self.values) // SAMPLE_SIZE + 1]

    @cached_property
    def variety(self) -> float:
        """Different values for each filled cell."""
        return self.values.nunique() / max(len(self.values), 1)

    @cached_property
    def is_key(self) -> bool:
        """Whether every row has a value of its own."""
        return bool((self.cells != "").all()) and self.cells.is_unique

    @cached_property
    def is_text(self) -> bool:
        """Whether it holds words. A few among numbers or dates, such as "12 gbp", do not count."""
        return bool(len(self.values)) and share_of_measures(self.sample) < MOSTLY

    @cached_property
    def is_plural(self) -> bool:
        return self.words[-1] in _PLURALS or self.heading.endswith("[]")

    @cached_property
    def separator(self) -> str:
        """The mark between the items of a cell, which is empty if the column holds no lists."""
        if self.chosen_separator is not None:
            return self.chosen_separator
        if self.key in (":label", "labels") and self.values.str.startswith(":").all():
            return ":"  # as in APOC's :Person:Actor
        if self.key == ":label" or self.heading.endswith("[]"):
            return ";"
        return list_separator(self.sample, self.is_plural) if self.is_text else ""

    @cached_property
    def items(self) -> pd.Series:
        return items_of(self.values, self.separator)


def guess_roles(
    columns: Sequence[Column], chosen: Mapping[int, RoleName], nodes: pd.Index | None, doubt: Doubt
) -> list[RoleName]:
    """`chosen` has the user's roles, by position. For a node table, `nodes` has the edges' ids."""
    roles = dict(chosen)
    for at, column in enumerate(columns):
        if column.key == ":ignore" or not (column.cells != "").any():
            roles.setdefault(at, "ignored")

    def free() -> dict[int, Column]:
        return {at: column for at, column in enumerate(columns) if at not in roles}

    if "id" not in roles.values():
        # A node table's id may be the column that the user has called its name.
        open_to_id = free() | {at: columns[at] for at in roles if nodes is not None and roles[at] == "name"}
        roles |= dict.fromkeys(_id_column(open_to_id, nodes), "id")
    if "name" not in chosen.values():
        is_named = any(columns[at].key in NAME_HEADINGS for at, role in roles.items() if role == "id")
        roles |= dict.fromkeys(_name_columns(free(), nodes is None and not is_named, doubt), "name")
    keys = [columns[at] for at, role in roles.items() if role in ("id", "name")]
    for at, column in free().items():
        has_type = "type" in roles.values()
        if column.key in ROW_NUMBER_HEADINGS and column.is_key and not column.is_text:
            roles[at] = "ignored"
        elif _SYNONYMS.fullmatch(column.key):
            roles[at] = "synonyms"
        elif column.key == ":label" or (not has_type and at == _type_column(free(), nodes is not None)):
            roles[at] = "type"
        elif nodes is None and (key_named_by(column, keys) or _holds_categories(column)):
            roles[at] = "link"
        else:
            roles[at] = "attribute"
    return [roles[at] for at in range(len(columns))]


def key_named_by(column: Column, keys: Sequence[Column]) -> Column | None:
    """The column of ids or of names by which this one names other rows, as a column of managers does."""
    # Any small number is some row's id too, so numbers need a heading that says so.
    if not column.is_text and not {"parent", "manager", "boss", "supervisor", "reports"} & set(column.words):
        return None
    some = items_of(column.sample, column.separator)
    some = some[~some.isin(NO_PARENT)]
    for key in keys:
        is_copy = (column.cells == key.cells).mean() >= 0.5
        if is_copy or not len(some):
            continue
        if among(some, key.cells[among(key.cells, some)]).mean() >= 0.9 and key.values.is_unique:
            return key
    return None


def is_serial(ids: pd.Series) -> bool:
    """Whether the ids only count the rows, as 0, 1, 2 or n0, n1, n2 do."""
    if not len(ids) or not ids.str.fullmatch(r"\D{0,8}\d{1,15}").all():
        return False
    numbers = ids.str.replace(r"^\D*", "", regex=True).to_numpy(np.int64)
    return ids.str.replace(r"\d+$", "", regex=True).nunique() == 1 and np.ptp(numbers) < 10 * len(ids)


def _id_column(free: Mapping[int, Column], nodes: pd.Index | None) -> list[int]:
    headed = _headed(free, ID_HEADINGS)
    if nodes is not None and not _headed(free, [":id"]):
        named = pd.Series(nodes, dtype=TEXT)
        shared = {at: among(column.cells.drop_duplicates(), named).sum() for at, column in free.items()}
        if any(shared.values()):
            return [max([*headed, *shared], key=shared.__getitem__)]
    if headed:
        return headed[:1]
    keys = [at for at, column in free.items() if _looks_like_id(column, at) and column.is_key]
    return sorted(keys, key=lambda at: free[at].key in ROW_NUMBER_HEADINGS)[:1]


def _looks_like_id(column: Column, at: int) -> bool:
    if column.key in NAME_HEADINGS:
        return False
    if {"id", "key", "code", "sku", "isbn", "doi", "eid"} & {column.words[0], column.words[-1]}:
        return not column.sample.str.contains("[;|]").any()
    if at == 0 and column.key in ROW_NUMBER_HEADINGS:
        return not column.is_text
    # A first column of codes: one word each, with a digit or in capitals.
    are_codes = at == 0 and column.cells.str.fullmatch(r"[\w:/-]*\d[\w:/-]*|[A-Z]+").all()
    return bool(are_codes) and not look_like_dates(column.cells)


def _name_columns(free: Mapping[int, Column], is_needed: bool, doubt: Doubt) -> list[int]:
    """If a name `is_needed`, a column of short, varied texts will do if no heading says "name"."""
    varied = {at: column for at, column in free.items() if column.is_text and column.variety > 0.5}
    headed = [at for at in _headed(free, NAME_HEADINGS) if at in varied or free[at].key != "label"]
    person = _headed(free, _GIVEN_NAMES)[:1] + _headed(free, _FAMILY_NAMES)[:1]
    if len(person) == 2 and not any("name" in free[at].key for at in headed):
        return person
    headed += [at for at in varied if free[at].words[-1] in ("name", "title") and at not in headed]
    if headed:
        found = sorted(headed, key=lambda at: at not in varied)
        if len(found) > 1 and not (free[found[0]].cells != "")[free[found[1]].cells != ""].any():
            return found[:2]  # people have a name, and films a title
        if len(found) > 1 and found[1] in varied and not free[found[1]].cells.equals(free[found[0]].cells):
            first, second = (free[at].heading for at in found[:2])
            remedy = flagged(f"If they are in {second!r}, choose that column.", "--name")
            doubt(f"has its names read from {first!r}. " + remedy)
        return found[:1]
    if not is_needed:
        return []
    short = [at for at, column in varied.items() if column.values.str.len().mean() <= NAME_LENGTH]
    if found := [at for at in short if not free[at].separator][:1]:
        remedy = flagged("You can choose another.", "--name")
        doubt(f"has no column called name, so {free[found[0]].heading!r} is read as one. " + remedy)
    return found


def _type_column(free: Mapping[int, Column], is_nodes: bool) -> int | None:
    headed = _headed(free, _NODE_TYPES if is_nodes else _TYPES)
    return next((at for at in headed if free[at].is_text), None)


def _holds_categories(column: Column) -> bool:
    if not column.is_text:  # numbers are categories only as another table's keys
        return column.words[-1] in ("id", "code") and 0 < column.variety <= CATEGORY_SHARE
    if column.words[-1] in _PROSE or column.sample.str.len().mean() > 5 * CATEGORY_LENGTH:
        return False
    items = column.items
    if not len(items) or (count := items.nunique()) < 2 or items.str.len().mean() > CATEGORY_LENGTH:
        return False
    if column.separator and len(items) > len(column.values):
        return column.is_plural or count <= ITEM_SHARE * len(items)
    return count <= CATEGORY_SHARE * len(items)


def _headed(columns: Mapping[int, Column], keys: Sequence[str]) -> list[int]:
    """The columns that have one of these headings, in the order of the keys."""
    return [at for key in keys for at, column in columns.items() if column.key == key]
