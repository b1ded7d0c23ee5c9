"""How well each entity suits a relation, going by the other relations that it has."""

from functools import cached_property

import numpy as np
from scipy import sparse

from ...graph.graph import EVERYONE, Flags, Numbers, Vectors, Which
from ...graph.profiles import rows_of
from ...graph.view import GraphView

RARE_HEADS = 0.02  # so that a few odd facts do not make every entity usual
LIKE_ENOUGH = 0.5  # of the fit of the least usual heads


class Role:
    """The role of being the given entity of a directed relation."""

    def __init__(self, view: GraphView, relation: int) -> None:
        self.view, self.relation = view, relation
        self.counts = view.times_given(relation)
        # For each other relation, the share of the entities with it that have this one too.
        holders = view.has_relation.T
        self._holders = holders @ np.ones_like(self.counts) + 1
        self.shares = (holders @ self.counts.clip(max=1)) / self._holders

    def fit(self, view: GraphView, entities: Which = EVERYONE) -> Vectors:
        """[entities]: the mean of those shares over each entity's other relations in that view."""
        return self._mean(rows_of(view.has_relation, entities), self.shares)

    @cached_property
    def own_part(self) -> Vectors:
        """[entities]: how much of its fit an entity that has the relation owes to itself."""
        return self._mean(self.view.has_relation, 1 / self._holders)

    @cached_property
    def least_usual_fit(self) -> float:
        fit = self.fit(self.view)
        seen = fit[(self.counts > 0) & (fit > 0)]
        return LIKE_ENOUGH * float(np.quantile(seen, RARE_HEADS)) if len(seen) else np.inf

    @cached_property
    def is_usual(self) -> Flags:
        """[entities]: has the relation, or fits it about as well as some that do."""
        return (self.counts > 0) | (self.fit(self.view) >= self.least_usual_fit)

    def _mean(self, has_relation: sparse.csr_array, by_relation: Vectors) -> Vectors:
        others = np.ones_like(by_relation)
        others[self.relation] = 0
        return (has_relation @ (by_relation * others)) / (has_relation @ others).clip(1)


def having_at_least(counts: Numbers, among: Flags) -> Numbers:
    """At n, how many of those entities have n answers or more. It goes one past the largest count."""
    return np.bincount(counts[among], minlength=counts.max() + 2)[::-1].cumsum()[::-1]
