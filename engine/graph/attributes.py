"""What describes entities without joining them: other names, types and attributes.

Each is a pandas Series of texts whose index is the entity, which may so have no value, one or several. The
index holds identifiers while files are read, and entity numbers in a graph.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

TEXT = pd.StringDtype("pyarrow")
AttributeKind = Literal["text", "number", "date"]

# The marks that an entity can have.
NAMELESS = "nameless"  # its label only repeats an id that is no name, such as a row's number
AUXILIARY = "auxiliary"  # it is there to describe others, as a category is, so matching does not offer it


def texts(values: Any = (), owners: Any = ()) -> pd.Series:
    """Give one value for each owner, or one text for them all."""
    return pd.Series(values, pd.Index(owners, dtype=object), TEXT)


def joined(parts: Iterable[pd.Series]) -> pd.Series:
    filled = [part for part in parts if len(part)]
    return pd.concat(filled) if filled else texts()


def values_of(column: pd.Series, entity: int) -> list[str]:
    """One entity's values, from a column that is indexed by number."""
    return column.iloc[slice(*column.index.searchsorted([entity, entity + 1]))].tolist()


@dataclass(frozen=True, eq=False)
class Attribute:
    kind: AttributeKind
    values: pd.Series  # a number is written as 1234.5 and a date as 2026-01-31, however the file had it


@dataclass(frozen=True, eq=False)
class Descriptions:
    names: pd.Series = field(default_factory=texts)  # other than the label
    types: pd.Series = field(default_factory=texts)
    marks: pd.Series = field(default_factory=texts)
    attributes: Mapping[str, Attribute] = field(default_factory=dict)

    def marked(self, mark: str) -> pd.Index:
        return self.marks.index[(self.marks == mark).to_numpy(bool)]

    def labelled(self, entities: Collection[str]) -> "Descriptions":
        """Given all that have a label. An id counts as a name only where there is no other."""
        marks = joined([self.marks, texts(NAMELESS, self.names.index.unique())])
        is_outdated = [mark == NAMELESS and owner in entities for owner, mark in marks.items()]
        return replace(self, marks=marks[~np.array(is_outdated, bool)])

    def numbered(self, number_of: Callable[[pd.Index], NDArray[np.integer]]) -> "Descriptions":
        """The descriptions, sorted by entity number and then by value. Negative numbers are left out."""

        def renumbered(column: pd.Series) -> pd.Series:
            rows = pd.DataFrame({"entity": number_of(column.index), "value": column.array})
            rows = rows[rows.entity >= 0]
            if rows.entity.is_unique:  # the usual case, in which no texts need comparing
                rows = rows.sort_values("entity")
            else:
                rows = rows.drop_duplicates().sort_values(["entity", "value"])
            return pd.Series(rows.value.array, rows.entity.to_numpy(np.int64))

        names, types, marks = map(renumbered, (self.names, self.types, self.marks))
        attributes = {
            key: Attribute(old.kind, renumbered(old.values)) for key, old in self.attributes.items()
        }
        return Descriptions(names, types, marks, attributes)

    def __add__(self, other: "Descriptions") -> "Descriptions":
        attributes = {**self.attributes, **other.attributes}
        for name in self.attributes.keys() & other.attributes.keys():
            ours, theirs = self.attributes[name], other.attributes[name]
            kind = ours.kind if ours.kind == theirs.kind else "text"
            attributes[name] = Attribute(kind, joined([ours.values, theirs.values]))
        names, types = joined([self.names, other.names]), joined([self.types, other.types])
        return Descriptions(names, types, joined([self.marks, other.marks]), attributes)
