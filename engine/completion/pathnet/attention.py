"""An answer's attention, rolled back from the answer to the asked entity.

An entity's attention is shared among the messages that it had received, by their weights, and each message
passes its share on to its sender. So every path from the asked entity has a share, and those add up to one. A
fact's attention is that of the paths through it. A path that passes the answer and comes back does not count.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...graph.edges import ranges
from ...graph.graph import Numbers, Vectors
from .subgraphs import Walk

BEAM = 100  # unfinished paths that the search keeps
TINY = 1e-30  # so that a path is still found where every gate is shut
LEANED_ON = 0.05  # of an answer's attention, for all the paths along one series of relations
GIVEN = 0  # its node


class Attention:
    """For one question. Edges are numbered through all layers, in order."""

    def __init__(self, walked: Walk, weights: Sequence[Vectors]) -> None:
        """weights: of each layer's messages."""
        hops, self.entity = walked.hops, walked.entity
        self.layer = np.repeat(np.arange(len(hops)), [len(hop.edge) for hop in hops])
        self.sender = np.concatenate([hop.sender[hop.message] for hop in hops])
        self.receiver = np.concatenate([hop.receiver for hop in hops])
        self.edge = np.concatenate([hop.edge for hop in hops])
        weight = np.concatenate([own[hop.message] for own, hop in zip(weights, hops, strict=True)])
        self.weight = weight.astype(float) + TINY
        # [layers + 1, nodes]: what each node has received before each layer, and in the end.
        self.received = np.zeros((len(hops) + 1, len(self.entity)))
        np.add.at(self.received, (self.layer + 1, self.receiver), self.weight)
        self.received = self.received.cumsum(axis=0).clip(TINY)

    def by_edge(self, entity: int) -> np.ndarray:
        """Each edge's attention, if that entity is the answer."""
        if (answer := self._node_of(entity)) is None:
            return np.zeros(len(self.edge))
        brought, total = self._brought(answer)
        attention, wanted = np.zeros(len(self.edge)), np.zeros(len(self.entity))
        wanted[answer] = 1 / total
        for layer in reversed(range(len(self.received) - 1)):
            own = self.layer == layer
            attention[own] = brought[own] * wanted[self.receiver[own]]
            passed = self.weight[own] * wanted[self.receiver[own]] * (self.sender[own] != answer)
            wanted += np.bincount(self.sender[own], passed, len(wanted)) / self.received[layer]
        return attention

    def paths(self, entity: int) -> list[tuple[float, Numbers]]:
        """Those that meet no entity twice, as a share and the index's edges, the most attended first."""
        if (answer := self._node_of(entity)) is None:
            return []
        by_receiver, starts = self._incoming
        found: dict[tuple[int, ...], float] = defaultdict(float)
        depth = len(self.received) - 1
        share, before = np.array([1 / self._brought(answer)[1]]), np.array([depth])
        nodes, edges = np.array([[answer]]), np.empty((1, 0), np.int64)
        for _ in range(depth):
            path, at = ranges(starts[nodes[:, 0]], np.diff(starts)[nodes[:, 0]])
            step = by_receiver[at]
            fits = (self.layer[step] < before[path]) & (nodes[path] != self.sender[step, None]).all(axis=1)
            path, step = path[fits], step[fits]
            share, before, sender = share[path] * self.weight[step], self.layer[step], self.sender[step]
            nodes, edges = np.c_[sender, nodes[path]], np.c_[self.edge[step], edges[path]]
            for done in np.flatnonzero(sender == GIVEN):
                found[tuple(edges[done].tolist())] += share[done]  # a path may be taken at several layers
            going = np.flatnonzero(sender != GIVEN)
            going = going[np.argsort(-share[going], kind="stable")[:BEAM]]
            share = share[going] / self.received[before[going], sender[going]]
            before, nodes, edges = before[going], nodes[going], edges[going]
        return [(float(found[path]), np.array(path)) for path in sorted(found, key=lambda path: -found[path])]

    def leaned_on(self, entity: int, relation_of: Numbers, but: tuple[int, ...]) -> list[Numbers]:
        """The most attended path along each series of relations that has much attention, the most first.

        relation_of: each edge of the index. but: a series that is left out, and whose attention is too.
        """
        shares: dict[tuple[int, ...], float] = defaultdict(float)
        best: dict[tuple[int, ...], Numbers] = {}
        for share, edges in self.paths(entity):
            relations = tuple(relation_of[edges].tolist())
            shares[relations] += share
            best.setdefault(relations, edges)
        least = LEANED_ON * (1 - shares.pop(but, 0))
        return [best[own] for own in sorted(shares, key=lambda own: -shares[own]) if shares[own] >= least]

    def _node_of(self, entity: int) -> int | None:
        """None if no path leads there."""
        found = np.flatnonzero(self.entity == entity)
        return int(found[0]) if len(found) and found[0] != GIVEN else None

    def _brought(self, answer: int) -> tuple[np.ndarray, float]:
        """How much of each edge's message has not passed the answer; and how much of that reaches it."""
        brought, clean = np.zeros(len(self.edge)), np.zeros(len(self.entity))
        for layer, received in enumerate(self.received[:-1]):
            own, share = self.layer == layer, clean / received
            share[GIVEN], share[answer] = 1, 0
            brought[own] = self.weight[own] * share[self.sender[own]]
            clean += np.bincount(self.receiver[own], brought[own], len(clean))
        return brought, float(clean[answer])

    @cached_property
    def _incoming(self) -> tuple[Numbers, Numbers]:
        order = self.receiver.argsort(kind="stable")
        return order, np.searchsorted(self.receiver[order], np.arange(len(self.entity) + 1))
