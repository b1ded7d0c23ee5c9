"""The evidence that decisions give to, or take from, the pairs around them.

The model's scores count each of its anchors by its chance. An acceptance makes one certain or adds one, and
other verdicts strike one. The pairs that neighbour both its ends move in proportion: a linear stand-in for
weighing the evidence anew, which takes seconds.
"""

import numpy as np

from ..alignment.evidence.neighbours import Anchors
from ..alignment.nmn.structure import Structure
from ..graph.edges import ranges
from ..graph.graph import Numbers, Vectors
from .decided import Decided

STRENGTH = 6.0  # log-odds, before the entities' degrees scale it down; chosen on DBP15K's validation links
SURE_AT_MOST = 0.95  # self-training's own chances run high, so a person's word always adds something
UNIT = 1e-6  # gains add up as whole numbers, so that an undo takes away exactly what was added


class Gains:
    def __init__(self, structure: Structure, anchors: Anchors, candidates: Numbers) -> None:
        """candidates: [sources, candidates]"""
        self.structure, self.anchors, self.candidates = structure, anchors, candidates
        self.count = structure.num_entities
        self.degree = structure.degree
        self.starts = self.degree.cumsum() - self.degree
        self.adjacent = structure.centre * self.count + structure.neighbour
        self._last = np.empty(0, np.int64), np.empty(0), np.zeros(candidates.shape, np.int64)

    def under(self, decided: Decided) -> Vectors:
        """[sources, candidates]. It costs as much as the decisions differ from those of the last call."""
        keys, weights = self._changed_anchors(decided)
        old_keys, old_weights, table = self._last
        gone, new = ~np.isin(old_keys, keys), ~np.isin(keys, old_keys)
        table = table.copy()
        self._add(table, np.append(keys[new], old_keys[gone]), np.append(weights[new], -old_weights[gone]))
        self._last = keys, weights, table
        return (UNIT * table).astype(np.float32)

    def _changed_anchors(self, decided: Decided) -> tuple[Numbers, np.ndarray]:
        """Keys that tell the pair and the way that it changed, and how much its weight did."""
        anchors, accepted = self.anchors, decided.accepted
        struck = decided.rules_out(anchors.pairs)
        weight = np.zeros(self.count)
        weight[anchors.pairs[~struck, 0]] = anchors.weights[~struck].clip(max=SURE_AT_MOST)
        pairs = np.concatenate([accepted, anchors.pairs[struck]])
        changes: np.ndarray = np.append(1 - weight[accepted[:, 0]], -anchors.weights[struck])
        return 2 * (pairs[:, 0] * self.count + pairs[:, 1]) + (changes < 0), changes

    def _add(self, table: Numbers, keys: Numbers, changes: np.ndarray) -> None:
        degree, (ours, theirs) = self.degree.clip(1), np.divmod(keys // 2, self.count)
        anchor, edge = ranges(self.starts[ours], self.degree[ours])
        sources = self.structure.neighbour[edge]
        is_offered = sources < len(self.candidates)
        anchor, sources = anchor[is_offered], sources[is_offered]
        wanted = theirs[anchor, None] * self.count + self.candidates[sources]
        found = np.searchsorted(self.adjacent, wanted).clip(max=len(self.adjacent) - 1)
        row, column = np.nonzero(self.adjacent[found] == wanted)
        anchor, sources = anchor[row], sources[row]
        # A hub says little about its neighbours, and one neighbour little about a hub.
        rarity = 1 / np.log1p(np.sqrt(degree[ours] * degree[theirs]))
        share = (degree[sources] * degree[self.candidates[sources, column]]) ** -0.25
        gains = STRENGTH * (changes * rarity)[anchor] * share
        np.add.at(table, (sources, column), np.rint(gains / UNIT).astype(np.int64))
