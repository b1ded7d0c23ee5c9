"""A graph laid out for walking, and cheap views of it with some facts hidden."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from .edges import Edges, ranges
from .graph import EVERYONE, Flags, Graph, Numbers, Vectors, Which
from .vocabulary import fold


class _Filled(NamedTuple):
    """A table's cells."""

    counts: Vectors
    profiles: Vectors  # TF-IDF, in rows of unit length, so that a product of two rows is a cosine


class _Table:
    """A sparse table with a row for each entity, in which each edge counts towards one cell."""

    def __init__(self, rows: Numbers, columns: Numbers, shape: tuple[int, int]) -> None:
        self.shape = shape
        self.keys, self.cell_of, self.sizes = np.unique(
            rows * shape[1] + columns, return_inverse=True, return_counts=True
        )
        self.rows, self.columns = (part.astype(np.int32) for part in np.divmod(self.keys, shape[1]))
        self.starts = np.searchsorted(self.rows, np.arange(shape[0] + 1)).astype(np.int32)
        rarity = np.log(1 + shape[0] / np.bincount(self.columns, minlength=shape[1]).clip(1))
        self.rarity = rarity.astype(np.float32)[self.columns]

    def holding(self, values: Vectors | Numbers) -> sparse.csr_array:
        return sparse.csr_array((values, self.columns, self.starts), shape=self.shape)

    def filled(self) -> _Filled:
        counts = self.sizes.astype(np.float32)
        return _Filled(counts, _unit_rows(np.log1p(counts) * self.rarity, self.rows))

    def less(self, filled: _Filled, edges: Numbers) -> _Filled:
        """With these edges no longer counted. Only their rows are worked out again."""
        counts, profiles = filled.counts.copy(), filled.profiles.copy()
        np.subtract.at(counts, self.cell_of[edges], np.float32(1))
        rows = np.unique(self.rows[self.cell_of[edges]])
        row, cells = ranges(
            *np.array([self.starts[rows], self.starts[rows + 1] - self.starts[rows]], np.int64)
        )
        profiles[cells] = _unit_rows(np.log1p(counts[cells]) * self.rarity[cells], row)
        return _Filled(counts, profiles)


def _unit_rows(values: Vectors, row: np.ndarray) -> Vectors:
    return values / np.sqrt(np.bincount(row, values**2)).astype(np.float32).clip(1e-9)[row]


class Layout:
    """Relations are directed here: 2r leads from head to tail, and 2r + 1 back."""

    def __init__(self, graph: Graph, read: Flags) -> None:
        self.size, self.num_relations = len(graph.entities), 2 * len(graph.relations)
        self._labels = graph.entities.telling_labels
        self.edges = edges = Edges.of(graph.facts, read)
        self.relation, self.fact = edges.relations[:, 0].copy(), edges.facts[:, 0].copy()
        self.by_relation = _Table(edges.centre, self.relation, (self.size, self.num_relations))
        self.by_neighbour = _Table(edges.centre, edges.neighbour, (self.size, self.size))
        # How many ways an edge's relation leads on from its centre. Hiding a fact does not change it.
        self.fan_out = self.by_relation.sizes[self.by_relation.cell_of]
        twins = np.argsort(2 * self.fact + self.relation % 2).reshape(-1, 2)
        self.reverse = np.empty(len(edges), np.int64)  # the same fact's other edge
        self.reverse[twins] = twins[:, ::-1]
        self._first_of_entity = np.searchsorted(edges.centre, np.arange(self.size + 1))
        self._first_of_cell = self.by_relation.sizes.cumsum() - self.by_relation.sizes
        self._cell_numbers = self.by_relation.holding(np.arange(1, len(self._first_of_cell) + 1))

    @cached_property
    def spelling(self) -> sparse.csr_array:
        """The labels' character trigrams, as profiles."""
        names = [f" {fold(label).replace('_', ' ')} " for label in self._labels]
        letters = np.frombuffer("".join(names).encode("utf-32-le"), np.uint32).astype(np.int64)
        lengths = np.array([len(name) for name in names])
        entity, at = ranges(lengths.cumsum() - lengths, lengths - 2)
        grams, gram = np.unique(
            letters[at] << 42 | letters[at + 1] << 21 | letters[at + 2], return_inverse=True
        )
        table = _Table(entity, gram, (self.size, len(grams)))
        return table.holding(table.filled().profiles)

    def around(self, entities: Numbers) -> tuple[Numbers, Numbers]:
        """All their edges, as a position in `entities` and an edge number."""
        first = self._first_of_entity[entities]
        return ranges(first, self._first_of_entity[entities + 1] - first)

    def along(self, entities: Numbers, relations: Numbers, max_fan_out: Vectors) -> tuple[Numbers, Numbers]:
        """Likewise, but only by each one's relation, and none where there would be too many."""
        cell = self._cell_numbers[entities, relations] - 1 if len(entities) else entities
        sizes = self.by_relation.sizes[cell]
        return ranges(self._first_of_cell[cell], sizes * ((cell >= 0) & (sizes <= max_fan_out)))

    @cached_property
    def whole(self) -> "View":
        return View(
            self, np.ones(len(self.edges), bool), self.by_relation.filled(), self.by_neighbour.filled()
        )


class View:
    def __init__(self, layout: Layout, present: Flags, by_relation: _Filled, by_neighbour: _Filled) -> None:
        self.layout, self.present = layout, present
        self._by_relation, self._by_neighbour = by_relation, by_neighbour
        self.relation_counts, self.kinds = map(layout.by_relation.holding, by_relation)
        self.company = layout.by_neighbour.holding(by_neighbour.profiles)
        self.links = layout.by_neighbour.holding(by_neighbour.counts.clip(max=1))
        self.degree = self.links @ np.ones(layout.size, np.float32)

    @cached_property
    def has_relation(self) -> sparse.csr_array:
        return self.layout.by_relation.holding(self.relation_counts.data.clip(max=1))

    def edges_by(self, relation: int) -> Numbers:
        return np.flatnonzero((self.layout.relation == relation) & self.present)

    def pairs(self, relation: int) -> Numbers:
        """[facts, 2]: a directed relation's (given, answer) pairs."""
        edges = self.edges_by(relation)
        return np.stack([self.layout.edges.centre[edges], self.layout.edges.neighbour[edges]], 1)

    def without(self, facts: Sequence[int] | Numbers) -> "View":
        layout, edges = self.layout, self.layout.edges.standing_on(facts)
        if not len(edges := edges[self.present[edges]]):
            return self
        present = self.present.copy()
        present[edges] = False
        by_relation = layout.by_relation.less(self._by_relation, edges)
        return View(layout, present, by_relation, layout.by_neighbour.less(self._by_neighbour, edges))

    def reach(self, starts: Numbers, ends: Which = EVERYONE) -> list[Vectors]:
        """Where a random walk from each start is after one, two and three steps: [starts, ends] each."""
        degree = self.degree.clip(1)[:, None]
        reach = [self.links[starts].toarray().T / degree[starts].T]
        for links in (self.links, rows_of(self.links, ends)):
            onward = reach[-1] / degree
            # A walk that is back at its start would only repeat the first step.
            onward[starts, np.arange(len(starts))] = 0
            reach.append(links @ onward)
        return [np.ascontiguousarray(step.T) for step in (reach[0][ends], reach[1][ends], reach[2])]


def rows_of(table: sparse.csr_array, which: Which) -> sparse.csr_array:
    return table if isinstance(which, slice) else table[which]  # even a full slice would copy
