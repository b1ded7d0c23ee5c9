"""What the pairs matched so far say about the entities around them.

A matched pair is an anchor. Two entities are likely partners if they neighbour the two ends of the same
anchors, by relations that tend to go together. Farther anchors are compared as sums of random labels, as in
LightEA (Mao et al., EMNLP 2022). An anchor is never evidence for itself, so seeds look like the pairs that
are still to be found, and can teach the weights.

Everything counted over the whole graph is counted once. A removed fact only takes its two edges away.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ...graph.edges import NONE, ranges, scramble
from ...graph.graph import Numbers, Vectors, unit_length
from ..nmn.structure import Structure
from ..pairs import dot_products

LABEL_DIM = 384
FAR_SHARE = 0.6  # in an entity's outline: of two-hop anchors and of relations, beside its own anchors
NEIGHBOUR_WEIGHTS = {
    "share matched": 3.0,
    "matched, by rarity": 1.0,
    "matched": 0.0,
    "agreeing relations, by rarity": 4.0,
    "agreeing relations": 1.0,
    "source's unmatched": -4.0,
    "target's unmatched": -4.0,
    "source's degree": 2.0,
    "target's degree": 2.0,
    "degree gap": -1.0,
    "two hops": 3.0,
    "relations": 1.0,
    "constant": -3.0,
}


class Anchors(NamedTuple):
    pairs: Numbers
    weights: Vectors  # the chance that each is right

    @classmethod
    def certain(cls, pairs: Numbers) -> "Anchors":
        return cls(pairs, np.ones(len(pairs), np.float32))

    def one_to_one(self) -> "Anchors":
        """Where an entity has several partners, only its surest stays."""
        kept = np.argsort(-self.weights, kind="stable")
        for side in (0, 1):
            kept = kept[np.sort(np.unique(self.pairs[kept, side], return_index=True)[1])]
        return Anchors(self.pairs[np.sort(kept)], self.weights[np.sort(kept)])

    def and_certain(self, pairs: Numbers) -> "Anchors":
        return Anchors(
            np.concatenate([self.pairs, pairs]), np.append(self.weights, self.certain(pairs).weights)
        )


class _Matched(NamedTuple):
    """Two edges, of a pair's source and of its target, that lead to the two ends of one anchor."""

    pair: Numbers
    ours: Numbers
    theirs: Numbers
    share: Vectors  # parallel edges split their neighbour between them


class NeighbourEvidence:
    def __init__(self, structure: Structure, anchors: Anchors, label_dim: int = LABEL_DIM) -> None:
        """The anchors are one to one."""
        self.anchors, self.edges = anchors, (edges := structure.edges)
        self.count = count = structure.num_entities
        self.relation = edges.relations[:, 0]
        self.num_relations = int(self.relation.max(initial=0)) + 1
        self.starts = np.searchsorted(edges.centre, np.arange(count + 1))
        self.anchor_of, self.weight = np.full(count, NONE), np.zeros(count, np.float32)
        self.anchor_of[anchors.pairs] = np.arange(len(anchors.pairs))[:, None]
        self.weight[anchors.pairs] = anchors.weights[:, None]

        degree = structure.degree.clip(1)
        self.rarity = np.zeros(count, np.float32)
        self.rarity[anchors.pairs] = 1 / np.log1p(np.sqrt(degree[anchors.pairs].prod(axis=1)))[:, None]
        kinds = edges.neighbour * self.num_relations + self.relation
        _, kind, kind_sizes = np.unique(kinds, return_inverse=True, return_counts=True)
        self.siblings = kind_sizes[kind]  # the entities that reach this neighbour by this relation

        everyone = np.arange(count)
        self.labels = _labels(anchors.pairs[:, 0], label_dim)
        neighbours, relations = self._tables(everyone, ())
        size = np.sqrt(neighbours @ (self.weight * self.rarity) ** 2).clip(0.3)
        self.onward = (1 / size / np.log1p(degree)).astype(np.float32)
        self.relation_labels = relations.T @ self._own_labels(everyone)
        self.relation_scale = 1 / np.sqrt((self.relation_labels**2).sum(axis=1) + 3)
        self.agreement = self._relation_agreement()

    def features(self, pairs: Numbers, removed: Sequence[int] = ()) -> Vectors:
        entities, places = np.unique(pairs, return_inverse=True)
        neighbours, relations = self._tables(entities, removed)
        matched = self._matched(pairs, removed)
        anchor = self.edges.neighbour[matched.ours]

        def total(values: np.ndarray) -> np.ndarray:
            return np.bincount(matched.pair, self.weight[anchor] * values, len(pairs))

        count, by_rarity = total(matched.share), total(matched.share * self.rarity[anchor] ** 2)
        agreement = self._agreement_of(matched)
        siblings = self.siblings[matched.ours] * self.siblings[matched.theirs]
        degrees = np.log1p(np.diff(neighbours.indptr))[places] / 3
        columns = [
            by_rarity / np.sqrt(((neighbours @ (self.weight * self.rarity**2))[places] + 0.05).prod(axis=1)),
            np.log1p(3 * by_rarity) / 2,
            np.log1p(count) / 2,
            np.log1p(3 * total(agreement / np.sqrt(siblings))) / 2,
            np.log1p(total(agreement * np.sqrt(matched.share))) / 2,
            np.log1p(((neighbours @ self.weight)[places] - count[:, None]).clip(0)) / 3,
            degrees,
            np.abs(degrees[:, 0] - degrees[:, 1]),
            dot_products(self._two_hops(entities, neighbours, removed), places),
            dot_products(self._by_relations(entities, relations), places),
            np.ones(len(pairs)),
        ]
        return np.column_stack(columns).astype(np.float32)

    def outlines(self) -> Vectors:
        """[entities, label dim]: vectors whose dot products say roughly what the features do."""
        everyone = np.arange(self.count)
        neighbours, relations = self._tables(everyone, ())
        # Rolled, the labels of one kind have nothing in common with another kind's.
        far = np.roll(self._two_hops(everyone, neighbours, ()), 1, 1)
        far += np.roll(self._by_relations(everyone, relations), 2, 1)
        return unit_length(self._one_hop(neighbours)) + FAR_SHARE * far

    def matched_facts(self, source: int, target: int, removed: Sequence[int]) -> list[tuple[int, int]]:
        """For each anchor that both neighbour, a fact of each that leads there, most telling first."""
        matched = self._matched(np.array([[source, target]]), removed)
        anchor = self.edges.neighbour[matched.ours]
        worth = self.weight[anchor] * self.rarity[anchor] * (1 + self._agreement_of(matched))
        order = np.argsort(-worth, kind="stable")
        kept = order[np.sort(np.unique(anchor[order], return_index=True)[1])]
        ours, theirs = (self.edges.facts[edges[kept], 0].tolist() for edges in (matched.ours, matched.theirs))
        return list(zip(ours, theirs, strict=True))

    def _edges_of(self, entities: Numbers, removed: Sequence[int]) -> tuple[Numbers, Numbers]:
        """Which of the entities has each edge, and the edge."""
        owner, edge = ranges(self.starts[entities], self.starts[entities + 1] - self.starts[entities])
        kept = ~np.isin(self.edges.facts[edge, 0], removed)
        return owner[kept], edge[kept]

    def _tables(self, entities: Numbers, removed: Sequence[int]) -> list[sparse.csr_array]:
        """Ones for the neighbours that each of the entities has, and ones for its directed relations."""
        owner, edge = self._edges_of(entities, removed)
        return [
            sparse.csr_array(
                (np.ones(len(edge), np.float32), (owner, column[edge])), (len(entities), width)
            ).sign()
            for column, width in ((self.edges.neighbour, self.count), (self.relation, self.num_relations))
        ]

    def _matched(self, pairs: Numbers, removed: Sequence[int]) -> _Matched:
        edge = self._edges_of(np.unique(pairs), removed)[1]
        edge = edge[self.anchor_of[self.edges.neighbour[edge]] != NONE]
        keys = self.edges.centre[edge] * self.count + self.anchor_of[self.edges.neighbour[edge]]
        order = np.argsort(keys, kind="stable")
        edge, keys = edge[order], keys[order]
        parallel = np.searchsorted(keys, keys, "right") - np.searchsorted(keys, keys)

        # The end with fewer anchors looks its own up among the other's, so a hub costs little.
        sizes = np.bincount(self.edges.centre[edge], minlength=self.count)
        swapped = sizes[pairs[:, 0]] > sizes[pairs[:, 1]]
        few, many = np.where(swapped[:, None], pairs[:, ::-1], pairs).T
        pair, first = ranges((sizes.cumsum() - sizes)[few], sizes[few])
        wanted = many[pair] * self.count + keys[first] % self.count
        at = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        found, second = ranges(at, parallel[at] * (keys[at] == wanted))
        pair, first = pair[found], first[found]
        ours, theirs = np.where(swapped[pair], (second, first), (first, second))
        return _Matched(pair, edge[ours], edge[theirs], 1 / (parallel[ours] * parallel[theirs]))

    def _relation_agreement(self) -> sparse.csr_array:
        """[relations, relations]: how often the rarer of the two comes with the other, between anchors."""
        matched = self._matched(self.anchors.pairs, ())
        cells = (self.relation[matched.ours], self.relation[matched.theirs])
        table = sparse.csr_array((np.ones(len(matched.pair)), cells), (self.num_relations,) * 2).tocoo()
        anchored = (self.anchor_of[self.edges.centre] != NONE) & (
            self.anchor_of[self.edges.neighbour] != NONE
        )
        uses = np.bincount(self.relation[anchored], minlength=self.num_relations)
        # Less one, so that a pair's own facts cannot vouch for it.
        table.data = (table.data - 1) / (np.minimum(uses[table.row], uses[table.col]) + 1)
        return table.tocsr()

    def _agreement_of(self, matched: _Matched) -> np.ndarray:
        if not len(matched.pair):
            return np.zeros(0)
        return np.asarray(self.agreement[self.relation[matched.ours], self.relation[matched.theirs]])

    def _own_labels(self, entities: Numbers) -> Vectors:
        return self.labels[self.anchor_of[entities]] * self.weight[entities, None]

    def _one_hop(self, neighbours: sparse.csr_array) -> Vectors:
        reached = neighbours.indices
        weights, anchors = (self.weight * self.rarity)[reached], self.anchor_of[reached].clip(0)
        shape = (neighbours.shape[0], len(self.labels))
        return sparse.csr_array((weights, anchors, neighbours.indptr), shape) @ self.labels

    def _two_hops(self, entities: Numbers, neighbours: sparse.csr_array, removed: Sequence[int]) -> Vectors:
        middle = np.unique(neighbours.indices).astype(np.int64)
        onward = self._one_hop(self._tables(middle, removed)[0]) * self.onward[middle, None]
        returning = (neighbours @ self.onward) * self.rarity[entities]
        return _others(neighbours[:, middle] @ onward, returning[:, None] * self._own_labels(entities))

    def _by_relations(self, entities: Numbers, relations: sparse.csr_array) -> Vectors:
        reached = relations @ (self.relation_labels * self.relation_scale[:, None])
        return _others(reached, (relations @ self.relation_scale)[:, None] * self._own_labels(entities))


def _others(reached: Vectors, own: Vectors) -> Vectors:
    """Take each entity's own label off, and scale to unit length unless only rounding errors are left."""
    rest = reached - own
    return rest / np.linalg.norm(rest, axis=1, keepdims=True).clip(0.05)


def _labels(entities: Numbers, dim: int) -> Vectors:
    """Random signs, of unit length. They come from a hash, so a checkpoint need not hold them."""
    words = scramble(entities[:, None], np.arange(dim // 64 + 1)).astype("<u8")
    bits = np.unpackbits(words.view(np.uint8), axis=1, count=dim)
    return (2 * bits.astype(np.float32) - 1) / dim**0.5
