"""Facts as the edges that models pass messages along.

Each fact is two edges, one for each of its entities. Seen from its head, relation r is numbered 2r; seen
from its tail, 2r + 1. Those are the *directed relations*, and this module alone does their arithmetic.

Samples are drawn by hashing, so the same graph always gives the same ones, whatever the order of its rows
and with nothing to store.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .graph import Flags, Graph, Numbers

NONE = -1


# These four take one relation's number, or an array or a tensor of them.


def directed_relation(relation: Any, backwards: bool = False) -> Any:
    return 2 * relation + backwards


def undirected(relation: Any) -> Any:
    return relation // 2


def is_backwards(relation: Any) -> Any:
    return relation % 2 == 1


def inverse(relation: Any) -> Any:
    return relation ^ 1


def num_directed_relations(graph: Graph) -> int:
    return 2 * len(graph.relations)


def directed(facts: Numbers) -> Numbers:
    """[2 × facts, 3]: every fact from its head, then every fact from its tail."""
    head, relation, tail = facts.T
    forwards = np.stack([head, directed_relation(relation), tail], 1)
    return np.concatenate([forwards, np.stack([tail, directed_relation(relation, True), head], 1)])


def rows_among(facts: Numbers, others: Numbers) -> Flags:
    """For each fact, whether the others hold it."""
    return pd.MultiIndex.from_arrays(list(facts.T)).isin(pd.MultiIndex.from_arrays(list(others.T)))


def distinct(values: Numbers) -> Numbers:
    """`np.unique`, by sorting. NumPy's own hashes whole numbers, which takes many times as long."""
    ascending = np.sort(values, axis=None)
    return np.append(ascending[:1], ascending[1:][ascending[1:] != ascending[:-1]])


def ranges(starts: Numbers, counts: Numbers) -> tuple[Numbers, Numbers]:
    """Every position in every range, as which range it is in and the position."""
    owner = np.repeat(np.arange(len(starts)), counts)
    return owner, np.arange(len(owner)) + (starts - counts.cumsum() + counts)[owner]


def places_holding(ascending: Numbers, values: Sequence[int] | Numbers) -> Numbers:
    """Every place that holds one of the values, in order, found without reading the rest."""
    wanted = np.unique(np.asarray(values, np.int64))
    first = np.searchsorted(ascending, wanted)
    return ranges(first, np.searchsorted(ascending, wanted, "right") - first)[1]


@dataclass(frozen=True)
class Edges:
    """Edges sorted by their centre, which is the entity that receives the message."""

    centre: Numbers
    neighbour: Numbers
    relations: Numbers  # [edges, 2]; the second is NONE unless the edge is a two-hop path
    facts: Numbers  # [edges, 2]: the numbers of the facts it stands on, likewise

    @classmethod
    def of(cls, facts: Numbers, read: Flags) -> "Edges":
        centre, relation, neighbour = directed(facts[read]).T
        none = np.full(len(centre), NONE)
        numbers = np.tile(np.flatnonzero(read), 2)
        edges = cls(centre, neighbour, np.stack([relation, none], 1), np.stack([numbers, none], 1))
        return edges.take(np.lexsort((scramble(centre, neighbour), relation, centre)))

    def __len__(self) -> int:
        return len(self.centre)

    def __add__(self, other: "Edges") -> "Edges":
        both = Edges(
            *(np.concatenate([getattr(each, c.name) for each in (self, other)]) for c in fields(self))
        )
        return both.take(np.argsort(both.centre, kind="stable"))

    def take(self, which: Numbers | Flags) -> "Edges":
        return Edges(*(getattr(self, column.name)[which] for column in fields(self)))

    def avoid(self, facts: Sequence[int]) -> Flags:
        """Which edges stand on none of these facts."""
        return np.logical_not(np.isin(self.facts, facts).any(axis=1))

    def around(self, centres: Sequence[int] | Numbers) -> "Edges":
        return self.take(places_holding(self.centre, centres))

    def standing_on(self, facts: Sequence[int] | Numbers) -> Numbers:
        """The edges that `avoid` leaves out, at a cost that does not grow with the graph."""
        if not len(facts):
            return np.empty(0, np.int64)
        ascending, edges = self._by_fact
        return np.unique(edges[places_holding(ascending, facts)])

    @cached_property
    def _by_fact(self) -> tuple[Numbers, Numbers]:
        cells = np.flatnonzero(self.facts.ravel() != NONE)
        cells = cells[self.facts.ravel()[cells].argsort()]
        return self.facts.ravel()[cells], cells // 2

    def places(self) -> Numbers:
        """Each edge's position among its centre's edges."""
        return np.arange(len(self)) - np.searchsorted(self.centre, self.centre)

    def capped(self, limit: int) -> "Edges":
        return self.take(self.taking_turns(limit))

    def taking_turns(self, limit: int) -> Numbers:
        """At most `limit` edges an entity, its relations taking turns so that a rare one gets in."""
        group = self.centre * (self.relations[:, 0].max(initial=0) + 1) + self.relations[:, 0]
        turn = np.arange(len(self)) - np.searchsorted(group, group)
        return np.lexsort((scramble(self.centre, self.neighbour), turn, self.centre))[self.places() < limit]

    def with_two_hop(self, limit: int) -> "Edges":
        """Add at most `limit` two-step walks an entity. Paths are never listed, so hubs cost nothing."""
        degree = np.bincount(self.centre)
        start = np.cumsum(degree) - degree
        origin = np.repeat(np.flatnonzero(degree), limit)
        draw = np.tile(np.arange(limit), np.count_nonzero(degree))

        def step(entity: Numbers, salt: Numbers) -> Numbers:
            drawn = scramble(origin, salt) % degree[entity].astype(np.uint64)
            return start[entity] + drawn.astype(np.int64)

        first = step(origin, 2 * draw)
        second = step(self.neighbour[first], 2 * draw + 1)
        walks = np.stack([first, second], 1)[self.neighbour[second] != origin]
        walks = np.unique(walks, axis=0)
        ends = self.centre[walks[:, 0]], self.neighbour[walks[:, 1]]
        return self + Edges(*ends, self.relations[walks, 0], self.facts[walks, 0])


def scramble(first: Numbers, second: Numbers) -> NDArray[np.uint64]:
    """SplitMix64's mixing step. Unlike a random generator's stream, it cannot change with NumPy's version."""
    joined = (first.astype(np.uint64) << np.uint64(32)) | second.astype(np.uint64)
    bits = joined + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
