"""The graph that a scorer is given: the stored one, with some facts hidden and some added.

A what-if, a held-out test and an update are all a view. Hiding is cheap, since it shares the index. So what
was sampled or counted over the index stays as it was: no other neighbour takes a hidden one's place, and the
chances of the remaining walks do not rise.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from .counts import CountTable, ReducedTable
from .edges import Edges
from .graph import EVERYONE, Flags, Graph, Numbers, Part, Vectors, Which
from .index import GraphIndex
from .profiles import Profiles, collect, spread

Removals = Sequence[Sequence[int]]  # sets of facts, each to be hidden by itself


@dataclass(frozen=True)
class GraphView:
    """Relations are directed here. Two views are equal if they hide the same facts of the same index."""

    index: GraphIndex
    hidden: tuple[int, ...] = ()  # the numbers of facts, ascending

    @classmethod
    def of(cls, graph: Graph, *parts: Part) -> Self:
        """The facts of those parts; or, given none, the facts that answers may read."""
        return cls(GraphIndex(graph, np.isin(graph.parts, parts) if parts else graph.readable))

    def without(self, facts: Sequence[int] | Numbers) -> Self:
        hidden = tuple(sorted({*self.hidden, *map(int, facts)}))
        return self if hidden == self.hidden else replace(self, hidden=hidden)

    def dropping(self, facts: Numbers) -> Self:
        """As `without`, but with an index of its own, in whose samples and counts they leave no trace."""
        read = self.index.read.copy()
        read[facts] = False
        return replace(self, index=GraphIndex(self.graph, read))

    def with_facts(self, facts: Numbers) -> Self:
        """facts: [facts, 3], new to the view. They are numbered after the graph's own."""
        read = np.append(self.index.read, np.ones(len(facts), bool))
        return replace(self, index=GraphIndex(self.graph.with_facts(facts, Part.UNUSED), read))

    @property
    def graph(self) -> Graph:
        return self.index.graph

    @property
    def whole(self) -> Self:
        """The view with nothing hidden."""
        return replace(self, hidden=()) if self.hidden else self

    @cached_property
    def present(self) -> Flags:
        """For each edge of the index, whether the view has it."""
        present = np.ones(len(self.index.edges), bool)
        present[self._hidden_edges] = False
        return present

    def edges_around(self, entities: Sequence[int]) -> Edges:
        edges = self.index.edges.around(entities)
        return edges.take(edges.avoid(self.hidden))

    def edges_by(self, relation: int) -> Numbers:
        edges = self.index.edges_by(relation)
        return edges[self.present[edges]] if self.hidden else edges

    def pairs(self, relation: int) -> Numbers:
        """[facts, 2]: the relation's (given, answer) pairs."""
        edges = self.edges_by(relation)
        return np.stack([self.index.edges.centre[edges], self.index.edges.neighbour[edges]], 1)

    def pair_table(self, relation: int) -> sparse.csr_array:
        """[given, answers]: 1 for each of those pairs."""
        size, pairs = self.index.size, self.pairs(relation)
        return sparse.csr_array((np.ones(len(pairs), np.float32), tuple(pairs.T)), shape=(size, size))

    def answers(self, given: Numbers, relation: int) -> Flags:
        """[given, entities]: whether a fact of the relation leads from the one to the other."""
        row, edges = self.index.around(given)
        kept = (self.index.relation[edges] == relation) & self.present[edges]
        known = np.zeros((len(given), self.index.size), bool)
        known[row[kept], self.index.edges.neighbour[edges[kept]]] = True
        return known

    def times_given(self, relation: int, entities: Which = EVERYONE) -> Vectors:
        """[entities]: how many facts of the relation lead from each."""
        if isinstance(entities, slice):
            given = self.index.edges.centre[self.edges_by(relation)]
            return np.bincount(given, minlength=self.index.size).astype(np.float32)
        return self.relation_counts[entities] @ np.eye(1, self.index.num_relations, relation, "f")[0]

    # Each of these tables has a row for each entity, and a column for each relation or each neighbour.

    @property
    def relation_counts(self) -> sparse.csr_array:
        return self._relation_cells.counts

    @property
    def relation_profiles(self) -> Profiles:
        return self._relation_cells.profiles

    @property
    def has_relation(self) -> sparse.csr_array:
        return self._relation_cells.used

    @property
    def neighbour_counts(self) -> sparse.csr_array:
        return self._neighbour_cells.counts

    @property
    def neighbour_profiles(self) -> Profiles:
        return self._neighbour_cells.profiles

    @property
    def adjacency(self) -> sparse.csr_array:
        return self._neighbour_cells.used

    @property
    def degree(self) -> Vectors:
        """How many distinct neighbours each entity has."""
        return self._neighbour_cells.widths

    @property
    def num_relations(self) -> Vectors:
        """How many distinct relations each entity has."""
        return self._relation_cells.widths

    def reach(self, starts: Numbers, ends: Which = EVERYONE) -> list[Vectors]:
        """Where a random walk from each start is after one, two and three steps: [starts, ends] each."""

        def onward(reached: sparse.csr_array) -> sparse.csr_array:
            # A walk that is back at its start would only repeat the first step.
            is_away = reached.indices != starts.repeat(np.diff(reached.indptr))
            leaving = reached.data * is_away / self.degree[reached.indices].clip(1)
            return sparse.csr_array((leaving, reached.indices, reached.indptr), reached.shape)

        first = sparse.diags_array(1 / self.degree[starts].clip(1)) @ self.adjacency[starts]
        second = onward(first) @ self.adjacency
        third = self.neighbour_sums(onward(second).toarray(), ends)
        return [first[:, ends].toarray(), second[:, ends].toarray(), third]

    def neighbour_sums(self, values: Vectors, entities: Which = EVERYONE) -> Vectors:
        """[vectors, all entities] → [vectors, entities]: each one's sum over its neighbours."""
        if isinstance(entities, slice):
            return spread(values, self.adjacency)
        return collect(values, self.adjacency[entities])

    @cached_property
    def _hidden_edges(self) -> Numbers:
        return self.index.edges.standing_on(self.hidden)

    @cached_property
    def _relation_cells(self) -> CountTable | ReducedTable:
        return self.index.by_relation.without(self._hidden_edges)

    @cached_property
    def _neighbour_cells(self) -> CountTable | ReducedTable:
        return self.index.by_neighbour.without(self._hidden_edges)
