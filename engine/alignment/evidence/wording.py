"""The words that one name has and the other lacks, and how much that matters.

"Eye muscle tissue" loses little with "tissue", but "left eye" is not "eye". The matched pairs and the
synonyms show which words true partners often drop, and which they swap for one another. As with neighbours,
an anchor is never evidence for itself.
"""

import numpy as np
from scipy import sparse

from ...graph.graph import Numbers, Vectors
from .lexicon import Lexicon, WordForms, cells
from .neighbours import Anchors
from .values import Hidden

PRIOR_USES = 1.5  # each word counts as seen this often, at the usual rate of dropping
SYNONYM_WEIGHT = 0.5  # of a label and its synonym, beside a matched pair
PAIRS_PER_BLOCK = 200_000
# "Unexplained" words are unmatched, and neither in the other's attributes nor in what its facts lead to.
WORDING_WEIGHTS = {
    f"{side}'s {feature}": 1.0
    for side in ("source", "target")
    for feature in ("words covered", "few unmatched", "few unexplained")
} | {"numbers agree": 1.0}


class Wording:
    def __init__(self, lexicon: Lexicon, anchors: Anchors) -> None:
        self.lexicon, self.names, pair = lexicon, lexicon.names, lexicon.values.pair
        is_offered = anchors.pairs[:, 0] < len(pair.sources)
        matched, weights = anchors.pairs[is_offered], anchors.weights[is_offered]
        spellings = lexicon.spellings
        self.forms = spellings.with_swaps(
            np.concatenate([self._closest(matched, spellings), lexicon.synonyms])
        )

        # Two tables of [entities, words]: which words an entity's anchor uses, and which of them it drops.
        ends, word, is_lacking = self.forms.lacking(_both_ways(self._closest(matched, self.forms)))
        places, weight = (matched.T.ravel()[ends], word), np.tile(weights, 2)[ends]
        shape = pair.num_entities, lexicon.words.shape[1]
        self._own = [sparse.csr_array((each, places), shape) for each in (weight, weight * is_lacking)]
        _, word, is_lacking = self.forms.lacking(_both_ways(lexicon.synonyms))
        by_synonyms = np.array([np.bincount(word, each, shape[1]) for each in (None, is_lacking)])
        self._totals = [
            np.array([table[side].sum(axis=0) for table in self._own]) + SYNONYM_WEIGHT * by_synonyms
            for side in (slice(pair.offset), slice(pair.offset, None))
        ]
        self._usual_rates = [(dropped.sum() + 1) / (used.sum() + 10) for used, dropped in self._totals]

    def features(self, pairs: Numbers, hidden: Hidden) -> Vectors:
        """[pairs, WORDING_WEIGHTS], for the two names that leave the least unmatched."""
        entities = np.flatnonzero(np.bincount(pairs.ravel()))
        context = self.forms.reach_of(self.lexicon.context(entities, hidden))
        blocks = np.array_split(pairs, len(pairs) // PAIRS_PER_BLOCK + 1)
        return np.concatenate([self._features(block, entities, context) for block in blocks])

    def _features(self, pairs: Numbers, entities: Numbers, context: sparse.csr_array) -> Vectors:
        names, starts = self.names.name_pairs(pairs)
        owners, columns = self.names.owners[names], []
        all_unmatched, numbers_differ = np.zeros(len(names)), np.ones(len(names), bool)
        for side in (0, 1):
            pair, word, is_lacking = self.forms.lacking(names[:, ::-1] if side else names)
            cost = self._costs(side, owners[pair, side], word)
            is_elsewhere = cells(context, np.searchsorted(entities, owners[:, 1 - side])[pair], word) > 0
            whole, unmatched, unexplained = (
                np.bincount(pair, cost * counted, len(names))
                for counted in (1, is_lacking, is_lacking & ~is_elsewhere)
            )
            covered = 1 - unmatched / np.where(whole > 0, whole, np.nan)
            columns += [covered, -np.log1p(unmatched) / 2, -np.log1p(unexplained) / 2]
            all_unmatched += unmatched
            numbers_differ &= np.bincount(pair, is_lacking & self.lexicon.is_number[word], len(names)) > 0
        features = np.column_stack([*columns, ~numbers_differ]).astype(np.float32)
        is_nameless = np.isnan(features).any(axis=1)
        features[is_nameless] = np.nan
        return features[_least(np.where(is_nameless, np.inf, all_unmatched), starts)]

    def _costs(self, side: int, entities: Numbers, words: Numbers) -> np.ndarray:
        """How surprising it is for a partner to drop each word, going by the other entities' partners."""
        own = np.array([cells(table, entities, words) for table in self._own])
        used, dropped = (self._totals[side][:, words] - own).clip(0)
        return -np.log((dropped + PRIOR_USES * self._usual_rates[side]) / (used + PRIOR_USES))

    def _closest(self, pairs: Numbers, forms: WordForms) -> Numbers:
        """For each pair, the two of its names that differ in the fewest words."""
        names, starts = self.names.name_pairs(pairs)
        ends, _, is_lacking = forms.lacking(_both_ways(names))
        return names[_least(np.bincount(ends, is_lacking, 2 * len(names)).reshape(2, -1).sum(axis=0), starts)]


def _both_ways(pairs: Numbers) -> Numbers:
    return np.concatenate([pairs, pairs[:, ::-1]])


def _least(values: np.ndarray, starts: Numbers) -> Numbers:
    """The place of the least value in each run."""
    if len(starts) == len(values):
        return starts
    return np.lexsort((values, np.searchsorted(starts, np.arange(len(values)), "right")))[starts]
