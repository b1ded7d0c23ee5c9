"""The rounds of self-training for entities that have attributes or synonyms."""

from dataclasses import replace

import numpy as np

from ..graph.graph import Flags, Numbers, Part, Vectors
from ..training.trainer import Trainer
from .assignment import Competition
from .evidence.attributes import AttributeEvidence, Weights
from .evidence.comparisons import Comparisons, RunnersUp
from .evidence.fields import paired_fields
from .evidence.neighbours import Anchors, NeighbourEvidence
from .evidence.types import TypeEvidence
from .evidence.values import NOTHING
from .mixture import Examples, Lists, fit_mixture
from .pairs import are_among, distinct, paired, places_of
from .self_training import RuledOut, Weighed

CLEAR_LEAD = 0.12  # in the mean likeness of the names and of all the text
MIN_START = 3  # pairs
PAIRING_ROUNDS = 2  # the first may have too few matches to show which columns belong together
LIST_LENGTH, MAX_LISTS = 10, 4000


class AttributeRounds:
    """Each pair's likenesses are worked out once. What depends on the anchors is renewed in each round."""

    def __init__(self, comparisons: Comparisons, ruled_out: RuledOut, trainer: Trainer) -> None:
        self.pair, self.ruled_out, self.trainer = comparisons.values.pair, ruled_out, trainer
        self.seeds, self.types = self.pair.joint(Part.TRAIN), TypeEvidence(self.pair)
        trainer.tell("Comparing names and attributes.")
        self.pairs = distinct(comparisons.candidate_pairs(self.pair.sides), self.seeds, ruled_out.pairs)
        self.comparisons, self.likeness = comparisons, comparisons.features(self.pairs, NOTHING)
        self.weights, self.done = Weights({}, 0.0), 0
        self.clear_matches = self._clear_matches(self.likeness[:, comparisons.main_columns])
        self.runners_up = self._runners_up(np.ones(len(self.pairs), bool))

    def __call__(self, neighbours: NeighbourEvidence, matched: Anchors, _: Numbers) -> Weighed:
        self.done += 1
        if self.done <= PAIRING_ROUNDS:
            self._compare_fields(matched.pairs)
        shared = self.comparisons.names, self.types, neighbours, self.trainer.device
        evidence = AttributeEvidence(*shared, self.comparisons, self.runners_up, self.weights)
        self._add(distinct(evidence.further_pairs(self.pair.sides), matched.pairs))
        evidence = replace(evidence, runners_up=self.runners_up)
        features = evidence.features(self.pairs, likeness=self.likeness)
        self.weights = self._weights(evidence, features, matched)
        evidence = replace(evidence, weights=self.weights)
        return Weighed(evidence, self.pairs, evidence.weighed(self.pairs, features))

    def _clear_matches(self, likeness: Vectors) -> Numbers:
        """The pairs that are by far the most alike for both of their entities."""
        mean = _mean(likeness.T)[:, None]
        runners_up = RunnersUp.among(self.pairs, mean, self.pair.num_entities)
        leads = [runners_up.leads(self.pairs, mean, side)[:, 0] for side in self.pair.exclusive_sides]
        lead = np.min(leads, axis=0)
        # Where many share a name, no lead is large, so the clearest few have to do.
        few = max(MIN_START, min(map(len, self.pair.sides)) // 20)
        return self.pairs[(lead > 0) & (lead >= min(CLEAR_LEAD, np.sort(lead)[-few:][0]))]

    def _compare_fields(self, matched: Numbers) -> None:
        old = self.comparisons
        if (fields := paired_fields(old.values, matched)) == list(old.fields):
            return
        self.trainer.tell(f"Fields compared: {', '.join(field.title for field in fields) or 'none'}.")
        self.comparisons = replace(old, fields=fields)
        of_fields = (field.comparison(old.values).features(self.pairs, NOTHING) for field in fields)
        self.likeness = np.column_stack([self.likeness[:, : old.text_width], *of_fields])
        self.runners_up = self._runners_up(np.ones(len(self.pairs), bool))

    def _add(self, pairs: Numbers) -> None:
        if len(new := pairs[places_of(pairs, self.pairs) < 0]):
            listed = np.concatenate([self.pairs, new])
            order = np.lexsort(listed.T[::-1])
            self.likeness = np.concatenate([self.likeness, self.comparisons.features(new, NOTHING)])[order]
            self.pairs = listed[order]
            self.runners_up = self._runners_up(np.ones(len(listed), bool))

    def _runners_up(self, among: Flags) -> RunnersUp:
        likeness = self.likeness[:, self.comparisons.main_columns]
        return RunnersUp.among(self.pairs[among], likeness[among], self.pair.num_entities)

    def _weights(self, evidence: AttributeEvidence, features: Vectors, matched: Anchors) -> Weights:
        pairs, defaults = self.pairs, np.array(list(evidence.defaults.values()), np.float32)
        if is_first := self.done == 1:
            usual = _mean(features[places_of(matched.pairs, pairs)])
            evidence = replace(evidence, weights=Weights.of(evidence.defaults, defaults, usual, 0.0))
        competition = Competition.within(
            self.pair, pairs, evidence.weighed(pairs, features).sum(axis=1), pairs[:0]
        )
        # The smaller graph has the larger share of partners, and so the clearer mixture.
        side = min(self.pair.exclusive_sides, key=lambda side: len(self.pair.sides[side]))
        given, candidates = self._lists(competition, side)
        places = places_of(paired(given, candidates), pairs).reshape(candidates.shape)
        is_matched = are_among(pairs, matched.pairs)
        real, is_partner = features[places], is_matched[places]
        has_partner = is_partner.any(axis=1)
        runners_up = real[has_partner, is_partner[has_partner].argmin(axis=1)]
        centres = (_mean(real[is_partner]) + _mean(runners_up)) / 2
        if is_first:  # Pairs that the text alone has chosen would teach that it is all that counts.
            return Weights.of(evidence.defaults, defaults, centres, 0.0)

        def lists(table: Vectors, offsets: Vectors) -> Lists:
            return Lists(np.nan_to_num(table - centres), offsets)

        decoys = evidence.with_leads(
            self._runners_up(~is_matched), pairs[places.ravel()], features[places.ravel()], side
        )
        types, chances = self.types.odds(pairs), np.zeros(self.pair.num_entities, np.float32)
        offsets = types[places] - competition.competing_claims(given, candidates)
        chances[matched.pairs[:, side]] = matched.weights
        # Of a source without a counterpart, the best pair is as good as rejected.
        lonely = self.ruled_out.sources
        wrong = places_of(
            distinct(self.ruled_out.pairs, paired(lonely, competition.leaders(lonely, 1))), pairs
        )
        examples = Examples(
            lists(real, offsets),
            lists(decoys.reshape(real.shape), offsets),
            is_partner,
            chances[given] * has_partner,
            np.isin(given, self.seeds) & has_partner,
            lists(features[wrong, None], types[wrong, None]),
        )
        weights, base = fit_mixture(examples, defaults)
        return Weights.of(evidence.defaults, weights, centres, base)

    def _lists(self, competition: Competition, side: int) -> tuple[Numbers, Numbers]:
        """A sample of one side's entities, and their best candidates. A seed's partner is among them."""
        everyone, seeds = (
            each[:: len(each) // MAX_LISTS + 1] for each in (self.pair.sides[side], self.seeds)
        )
        given = np.union1d(everyone, seeds[:, side])
        candidates = competition.leaders(given, min(LIST_LENGTH, len(self.pair.sides[1 - side])))
        rows = np.searchsorted(given, seeds[:, side])
        is_lost = (candidates[rows] != seeds[:, 1 - side, None]).all(axis=1)
        candidates[rows[is_lost], -1] = seeds[is_lost, 1 - side]
        return given, candidates


def _mean(features: Vectors) -> Vectors:
    """Of each column's values that are not missing."""
    return (np.nansum(features, axis=0) / np.isfinite(features).sum(axis=0).clip(1)).astype(np.float32)
