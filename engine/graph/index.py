"""Some of a graph's facts, laid out for walking. Every scorer's own tables are made from this one."""

from functools import cached_property

import numpy as np
from scipy import sparse

from .counts import CountTable
from .edges import Edges, is_backwards, num_directed_relations, ranges
from .graph import Flags, Graph, Numbers, Vectors
from .ngrams import trigram_table, unit_rows
from .profiles import Profiles
from .words import Bags


class GraphIndex:
    """The facts that `read` flags, as edges. Relations are directed here. Tables are made on first use."""

    def __init__(self, graph: Graph, read: Flags) -> None:
        self.graph, self.read = graph, read
        self.size, self.num_relations = len(graph.entities), num_directed_relations(graph)
        self.edges = edges = Edges.of(graph.facts, read)
        self.relation, self.fact = edges.relations[:, 0].copy(), edges.facts[:, 0].copy()
        self._first_of_entity = np.searchsorted(edges.centre, np.arange(self.size + 1))

    @cached_property
    def by_relation(self) -> CountTable:
        return CountTable(self.edges.centre, self.relation, (self.size, self.num_relations))

    @cached_property
    def by_neighbour(self) -> CountTable:
        return CountTable(self.edges.centre, self.edges.neighbour, (self.size, self.size))

    @cached_property
    def fan_out(self) -> Numbers:
        """For each edge, how many ways its relation leads on from its centre."""
        return self.by_relation.sizes[self.by_relation.cell_of]

    @cached_property
    def reverse(self) -> Numbers:
        """For each edge, the same fact's other edge."""
        twins = np.lexsort((is_backwards(self.relation), self.fact)).reshape(-1, 2)
        reverse = np.empty(len(self.edges), np.int64)
        reverse[twins] = twins[:, ::-1]
        return reverse

    @cached_property
    def spelling(self) -> Profiles:
        """The labels' character trigrams."""
        return Profiles(trigram_table(self.graph.entities.telling_labels))

    @cached_property
    def words(self) -> Profiles:
        """The labels' words. Rare ones count far more, so that "BMW Group" is close to "BMW"."""
        words = Bags(self.graph.entities.telling_labels).words
        words.sum_duplicates()
        words.data = (np.bincount(words.indices)[words.indices] ** -0.5).astype(np.float32)
        return Profiles(unit_rows(words))

    @cached_property
    def types(self) -> Profiles:
        types = self.graph.entities.descriptions.types
        column, names = types.factorize()
        cells = np.ones(len(types), np.float32), (types.index.to_numpy(np.int64), column)
        return Profiles(unit_rows(sparse.csr_array(cells, shape=(self.size, len(names)))))

    def edges_by(self, relation: int) -> Numbers:
        order, starts = self._by_relation_alone
        return order[starts[relation] : starts[relation + 1]]

    @cached_property
    def _by_relation_alone(self) -> tuple[Numbers, Numbers]:
        order = self.relation.argsort(kind="stable")
        return order, np.searchsorted(self.relation[order], np.arange(self.num_relations + 1))

    def around(self, entities: Numbers) -> tuple[Numbers, Numbers]:
        """All the entities' edges, each as a position in `entities` and an edge number."""
        first = self._first_of_entity[entities]
        return ranges(first, self._first_of_entity[entities + 1] - first)

    def along(self, entities: Numbers, relations: Numbers, max_fan_out: Vectors) -> tuple[Numbers, Numbers]:
        """As `around`, but only by each entity's own relation, and none where there would be too many."""
        cell = self._cell_numbers[entities, relations] - 1 if len(entities) else entities
        sizes = self.by_relation.sizes[cell]
        return ranges(self.first_of_cell[cell], sizes * ((cell >= 0) & (sizes <= max_fan_out)))

    @cached_property
    def first_of_cell(self) -> Numbers:
        """The first edge of each cell of `by_relation`."""
        return self.by_relation.sizes.cumsum() - self.by_relation.sizes

    @cached_property
    def _cell_numbers(self) -> sparse.csr_array:
        """The number of each (entity, relation) cell, counted from 1."""
        return self.by_relation.holding(np.arange(1, len(self.by_relation.sizes) + 1))
