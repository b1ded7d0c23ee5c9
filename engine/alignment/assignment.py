"""Competition for partners that lets an entity stay unmatched.

A pair's score is its log-odds against both of its entities having no partner. If two sources want one target,
the one with no good second choice gets it: a candidate is worth less by the others' claims on it.
That is belief propagation over the candidate pairs, so memory grows with their number. Where an entity may
have several partners, the claims on it do not compete.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..graph.graph import GraphPair, Numbers, Vectors
from .pairs import paired, places_of

ITERATIONS = 8  # more only make two entities that want the same two candidates surer than the scores are
SEED_LEAD = 10.0  # of a seed's score over the best of all others
MAX_SCORE = 300.0  # its exponential is finite


class Competition:
    def __init__(
        self,
        pairs: Numbers,
        scores: Vectors,
        seeds: Numbers,
        num_entities: int,
        several: Sequence[bool] = (False, False),
    ) -> None:
        """The pairs come from `distinct`. A seed among them has both of its entities for certain."""
        self._exclusive = [side for side in (1, 0) if not several[side]]
        self.pairs, self.scores, self.num_entities = pairs, scores, num_entities
        odds = np.exp(scores.astype(np.float64).clip(max=MAX_SCORE))
        seed_odds, places = odds.max(initial=1) * np.exp(SEED_LEAD), places_of(seeds, pairs)
        odds[np.isin(pairs[:, self._exclusive], seeds).any(axis=1)] = 0
        odds[places[places >= 0]] = seed_odds

        # claims[side] is on each pair's entity of that side; _competing[side] sums the other claims on it.
        claims, self._competing = np.zeros((2, len(pairs))), np.zeros((2, len(pairs)))
        for _ in range(ITERATIONS):
            for side in self._exclusive:
                claims[side] = odds / (1 + self._competing[1 - side])
                self._competing[side] = _sums_of_the_others(claims[side], pairs[:, side])
        self._claimed = np.bincount(pairs.T.ravel(), claims.ravel(), num_entities)
        self._odds = odds

    @classmethod
    def within(cls, pair: GraphPair, pairs: Numbers, scores: Vectors, seeds: Numbers) -> "Competition":
        return cls(pairs, scores, seeds, pair.num_entities, pair.several)

    def competing_claims(self, given: Numbers, candidates: Numbers) -> Vectors:
        """[given, candidates]: what the others' claims take off each candidate's score."""
        places = places_of(paired(given, candidates), self.pairs).reshape(candidates.shape)
        listed = self._competing[(candidates > given[:, None]).astype(np.int64), places]
        return np.log1p(np.where(places < 0, self._claimed[candidates], listed)).astype(np.float32)

    def leaders(self, given: Numbers, size: int) -> Numbers:
        """[given, size]: each one's best candidates after the competing claims. Each needs `size` pairs."""
        starts, candidates = self._standings
        return candidates[starts[given][:, None] + np.arange(size)]

    def winners(self) -> tuple[Numbers, Vectors]:
        """The pairs that are more likely right than not, for both of their entities, and their chances."""
        chances = (self._odds / (self._odds + (1 + self._competing).prod(axis=0))).astype(np.float32)
        # The claims have not quite settled, so two pairs of one entity could both be just over a half.
        won = chances > 0.5
        wins = np.bincount(self.pairs[won].ravel(), minlength=self.num_entities)
        won &= (wins[self.pairs[:, self._exclusive]] == 1).all(axis=1)
        return self.pairs[won], chances[won]

    @cached_property
    def _standings(self) -> tuple[Numbers, Numbers]:
        given, candidates = self.pairs.T.ravel(), self.pairs.T[::-1].ravel()
        order = np.lexsort(((np.log1p(self._competing[::-1]) - self.scores).ravel(), given))
        return np.searchsorted(given[order], np.arange(self.num_entities)), candidates[order]


def _sums_of_the_others(values: np.ndarray, groups: Numbers) -> np.ndarray:
    """Taking a value that dwarfs its group off the group's sum would leave only a rounding error."""
    total = np.bincount(groups, values)[groups]
    dominant = values > 0.75 * total
    return np.where(dominant, np.bincount(groups, values * ~dominant)[groups], total - values)
