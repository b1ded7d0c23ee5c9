"""Every text that describes an entity of either graph, and the words in it. Numbers are the joint graph's."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ...graph.attributes import TEXT, AttributeKind
from ...graph.edges import NONE
from ...graph.graph import Flags, Graph, GraphPair, Numbers
from ...graph.words import Bags

DESCRIBED_SHARE = 0.2
NUMERIC_SHARE = 0.9  # of a text column's values: the rest are then such as "n/a" or "free"


class Hidden(NamedTuple):
    """What a what-if takes away: facts, and rows of `Values.table`."""

    facts: Sequence[int] = ()
    values: Sequence[int] = ()


NOTHING = Hidden()


def is_described(pair: GraphPair) -> bool:
    """Whether a fair share of either graph's entities have attributes, categories or synonyms.

    Lists of bare names count too: they have no neighbours, so their words are all that there is.
    """
    described = [_values_of(graph, 0, 0).entity for graph in (pair.source, pair.target)]
    return not len(pair.joint_facts) or any(
        len(np.union1d(having, side.descriptions.names.index)) >= DESCRIBED_SHARE * len(side)
        for having, side in zip(described, (pair.sources, pair.targets), strict=True)
    )


class Values:
    """A row for each value of an attribute, and for each link to a category or to an item of a list."""

    def __init__(self, pair: GraphPair, names: Sequence[str] = ()) -> None:
        """names: texts whose words are numbered together with the values', so that the two compare."""
        self.pair, self._names = pair, names

    @cached_property
    def table(self) -> pd.DataFrame:
        """Its columns are entity, column, kind, text and, for a link, fact."""
        pair = self.pair
        graphs = (pair.source, 0, 0), (pair.target, pair.offset, len(pair.source.facts))
        return pd.concat([_values_of(*graph) for graph in graphs], ignore_index=True)

    @cached_property
    def owners(self) -> Numbers:
        return self.table.entity.to_numpy(np.int64)

    @cached_property
    def bags(self) -> Bags:
        """Of the table's rows, and then of the names."""
        return Bags(pd.concat([self.table.text, pd.Series(self._names, dtype=TEXT)]))

    @cached_property
    def name_rows(self) -> Numbers:
        return len(self.table) + np.arange(len(self._names))

    @cached_property
    def columns(self) -> list[dict[str, Numbers]]:
        """For each graph, the rows of each of its columns, the fullest column first."""
        sides = []
        for rows in (
            np.flatnonzero(self.owners < self.pair.offset),
            np.flatnonzero(self.owners >= self.pair.offset),
        ):
            groups = self.table.iloc[rows].groupby("column").indices
            sides.append(
                {
                    str(name): rows[groups[name]]
                    for name in sorted(groups, key=lambda name: -len(groups[name]))
                }
            )
        return sides

    def kind_of(self, rows: Numbers) -> AttributeKind:
        """How one column is compared. Several values for one entity are a list, and so text."""
        column = self.table.iloc[rows]
        if not column.entity.is_unique:
            return "text"
        if (column.kind == "date").all():
            return "date"
        return "number" if np.isfinite(self.numbers(rows, "number")).mean() >= NUMERIC_SHARE else "text"

    def numbers(self, rows: Numbers, kind: AttributeKind) -> np.ndarray:
        """The values as numbers, or dates as days. What is neither is NaN."""
        texts = self.table.text.iloc[rows]
        if kind == "date":
            days = pd.to_datetime(texts.str[:10], format="%Y-%m-%d", errors="coerce") - pd.Timestamp(
                0
            ).as_unit("s")
            return days.dt.days.to_numpy(np.float64, na_value=np.nan)
        numbers = pd.to_numeric(texts, errors="coerce").to_numpy(np.float64, na_value=np.nan)
        return np.where(np.isfinite(numbers), numbers, np.nan)

    def is_shown(self, hidden: Hidden) -> Flags:
        """For each row of `bags`."""
        shown = np.ones(len(self.table) + len(self._names), bool)
        shown[list(hidden.values)] = False
        if len(hidden.facts):
            shown[: len(self.table)] &= ~self.table.fact.isin(hidden.facts).to_numpy()
        return shown

    def membership(self, rows: Numbers, owners: Numbers, count: int) -> sparse.csr_array:
        """[count, rows of `bags`]: ones that gather these rows into one document for each owner."""
        shape = count, len(self.table) + len(self._names)
        return sparse.csr_array((np.ones(len(rows), np.float32), (owners, rows)), shape)


def _values_of(graph: Graph, first_entity: int, first_fact: int) -> pd.DataFrame:
    entities, offered = graph.entities, len(graph.entities.matchable)
    facts = np.flatnonzero((graph.facts[:, 0] < offered) & (graph.facts[:, 2] >= offered))
    head, relation, tail = graph.facts[facts].T
    columns, labels = (
        pd.array(list(names), TEXT) for names in (graph.relations.labels, entities.telling_labels)
    )
    links = {"entity": head, "column": columns[relation], "kind": "text", "text": labels[tail]}
    parts = [pd.DataFrame(links | {"fact": first_fact + facts})]
    for name, attribute in entities.descriptions.attributes.items():
        cells = {"entity": attribute.values.index.to_numpy(np.int64), "text": attribute.values.array}
        parts.append(pd.DataFrame(cells | {"column": name, "kind": attribute.kind, "fact": NONE}))
    table = pd.concat(parts, ignore_index=True).astype({"column": TEXT, "kind": TEXT, "text": TEXT})
    table = table[(table.entity < offered) & (table.text != "")]
    return table.assign(entity=table.entity + first_entity)
