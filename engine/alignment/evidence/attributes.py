"""The evidence for entities that are described: a weighted sum of likenesses, so each field has a share.

A feature is measured from the point halfway between matched pairs and their runners-up. A missing value
stands at that point, so it speaks neither for a pair nor against it. No weight is negative.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from ...graph.graph import Numbers, Vectors
from ..pairs import distinct
from .comparisons import ALL_TEXT, NAMES, Comparisons, Feature, RunnersUp
from .neighbours import NEIGHBOUR_WEIGHTS
from .values import NOTHING, Hidden
from .weighing import PairEvidence
from .wording import WORDING_WEIGHTS, Wording

NEIGHBOURS = "neighbours"
NEAREST = 10  # further candidates of each entity
MAIN_LEAD, FIELD_LEAD = 3.0, 1.0  # default weights: for the names and all the text, and for one field
NEIGHBOUR_SHARE = 0.3  # of the weights that neighbours have where there is nothing else
# Two ontologies divide one subject differently, so a neighbour without a match counts for nothing.
AGREEING = (
    "share matched",
    "matched, by rarity",
    "agreeing relations, by rarity",
    "agreeing relations",
    "two hops",
)


class Weights(NamedTuple):
    # A weight and a centre for each. A feature that is not here counts nothing.
    by_feature: Mapping[str, Sequence[float]]
    base: float  # the log-odds of a pair of which nothing is known

    @classmethod
    def of(cls, features: Iterable[Feature], weights: Vectors, centres: Vectors, base: float) -> "Weights":
        return cls(
            dict(zip(map(str, features), np.column_stack([weights, centres]).tolist(), strict=True)), base
        )


@dataclass(frozen=True, eq=False)
class AttributeEvidence(PairEvidence):
    PARTS: ClassVar = ("names", "attributes", "neighbours")

    comparisons: Comparisons
    runners_up: RunnersUp
    weights: Weights

    @property
    def parts_read(self) -> list[str]:
        pair = self.comparisons.values.pair
        reads = (self.names, len(self.comparisons.values.table), len(pair.joint_facts))
        return [part for part, is_read in zip(self.PARTS, reads, strict=True) if is_read]

    @cached_property
    def defaults(self) -> dict[Feature, float]:
        """Every feature in order, with the weight that it has until the data shows better."""
        comparisons = self.comparisons
        leads = {
            Feature(respect, f"{side}'s lead"): MAIN_LEAD if respect in (NAMES, ALL_TEXT) else FIELD_LEAD
            for side in ("source", "target")
            for respect in comparisons.by_respect
        }
        wording = {Feature(NAMES, name): weight for name, weight in WORDING_WEIGHTS.items() if self.names}
        neighbours = {
            Feature(NEIGHBOURS, name): NEIGHBOUR_SHARE * NEIGHBOUR_WEIGHTS[name] for name in AGREEING
        }
        return comparisons.defaults | leads | wording | neighbours

    def features(self, pairs: Numbers, hidden: Hidden = NOTHING, likeness: Vectors | None = None) -> Vectors:
        """likeness: the comparisons' features, if they are at hand."""
        likeness = self.comparisons.features(pairs, hidden) if likeness is None else likeness
        columns = [likeness, *(self._leads(self.runners_up, pairs, likeness, side) for side in (0, 1))]
        if self._wording:
            columns.append(self._wording.features(pairs, hidden))
        return np.column_stack([*columns, self._of_neighbours(pairs, hidden)])

    def _of_neighbours(self, pairs: Numbers, hidden: Hidden) -> Vectors:
        """They are missing, and no disagreement, where either entity has no facts."""
        if not len(self.comparisons.values.pair.joint_facts):
            return np.full((len(pairs), len(AGREEING)), np.nan, np.float32)
        columns = dict(zip(NEIGHBOUR_WEIGHTS, self.neighbours.features(pairs, hidden.facts).T, strict=True))
        have_facts = (columns["source's degree"] > 0) & (columns["target's degree"] > 0)
        return np.column_stack([np.where(have_facts, columns[name], np.nan) for name in AGREEING])

    def with_leads(self, runners_up: RunnersUp, pairs: Numbers, features: Vectors, side: int) -> Vectors:
        """The pairs' features, had their entities of one side these runners-up."""
        leads, changed = self._leads(runners_up, pairs, features, side), features.copy()
        start = len(self.comparisons.defaults) + side * leads.shape[1]
        changed[:, start : start + leads.shape[1]] = leads
        return changed

    def _leads(self, runners_up: RunnersUp, pairs: Numbers, features: Vectors, side: int) -> Vectors:
        """An entity that may have several partners has no runner-up."""
        leads = runners_up.leads(pairs, features[:, self.comparisons.main_columns], side)
        return np.full_like(leads, np.nan) if self.comparisons.values.pair.several[side] else leads

    def shares(self, pairs: Numbers, features: Vectors) -> dict[str, Vectors]:
        """What each respect adds to the pairs' log-odds. Types count with the names."""
        shares = {NAMES: self.types.odds(pairs)}
        for feature, values in zip(self.defaults, features.T, strict=True):
            weight, centre = self.weights.by_feature.get(str(feature), (0.0, 0.0))
            shares[feature.respect] = shares.get(feature.respect, 0) + weight * np.nan_to_num(values - centre)
        return shares

    def weighed(self, pairs: Numbers, features: Vectors) -> Vectors:
        shares = self.shares(pairs, features)
        names, neighbours = shares.pop(NAMES), shares.pop(NEIGHBOURS)
        # The base has to stand somewhere. `PartWeights` takes it out of the neighbours' part again.
        return np.column_stack([names, sum(shares.values(), 0 * names), neighbours + self.weights.base])

    def shortlists(self, given: Numbers, among: Numbers, size: int) -> Numbers:
        return self.comparisons.shortlists(given, among, size)

    def candidate_pairs(self, sides: Sequence[Numbers]) -> Numbers:
        return distinct(self.comparisons.candidate_pairs(sides), self.further_pairs(sides))

    def further_pairs(self, sides: Sequence[Numbers]) -> Numbers:
        """The anchors, and the candidates that share no term but have meanings or neighbours in common."""
        pair = self.comparisons.values.pair
        joins_offered = np.isin(pair.joint_facts[:, ::2], np.concatenate(pair.sides)).all(axis=1).any()
        return self.pairs_by_outline(sides, NEAREST if self.comparisons.has_meanings or joins_offered else 0)

    @cached_property
    def _wording(self) -> Wording | None:
        lexicon = self.comparisons.lexicon
        return Wording(lexicon, self.neighbours.anchors) if lexicon else None
