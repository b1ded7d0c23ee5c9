"""Like with like: where both graphs use the same types, an airport is no match for an airline."""

import numpy as np
import pandas as pd

from ...graph.graph import GraphPair, Numbers, Part, Vectors, unit_length
from ...graph.vocabulary import fold
from ..pairs import dot_products

MAX_TYPES = 64  # the commonest are compared
# Until seeds show otherwise, one true pair in 10,000 has types that differ. It counts as much as 100 seeds.
PRIOR_SHARE, PRIOR_SEEDS = 1e-4, 100
OUTLINE_LENGTH = 0.7


class TypeEvidence:
    def __init__(self, pair: GraphPair) -> None:
        sides = []
        for start, graph in ((0, pair.source), (pair.offset, pair.target)):
            types = graph.entities.matchable.descriptions.types
            sides.append(
                types.map({name: fold(name) for name in types.unique()}).set_axis(types.index + start)
            )
        counts = pd.concat(sides).value_counts().sort_index().sort_values(ascending=False, kind="stable")
        shared = counts.index[counts.index.isin(sides[0]) & counts.index.isin(sides[1])][:MAX_TYPES]
        self.table = np.zeros((pair.num_entities, len(shared) if len(shared) > 1 else 0), np.float32)
        for column, name in enumerate(shared[: self.table.shape[1]]):
            for types in sides:
                self.table[types.index[types == name], column] = 1
        self.is_typed = np.asarray(self.table.any(axis=1))
        seeds = pair.joint(Part.TRAIN)
        differing, typed = self._differ(seeds).sum(), self.is_typed[seeds].all(axis=1).sum()
        self.cost = float(np.log((differing + PRIOR_SHARE * PRIOR_SEEDS) / (typed + PRIOR_SEEDS)))

    def odds(self, pairs: Numbers) -> Vectors:
        """The log-odds are 0, unless both entities have types that both graphs use and share none."""
        return (self.cost * self._differ(pairs)).astype(np.float32)

    def outlines(self) -> Vectors:
        """Vectors that draw entities of one type onto each other's shortlists."""
        return OUTLINE_LENGTH * unit_length(self.table)

    def _differ(self, pairs: Numbers) -> np.ndarray:
        differ = self.is_typed[pairs[:, 0]] & self.is_typed[pairs[:, 1]]
        if differ.any():
            differ[differ] = dot_products(self.table, pairs[differ]) == 0
        return differ
