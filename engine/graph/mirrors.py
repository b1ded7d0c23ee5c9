"""Facts that state one thing twice: (a, borders, b) and (b, borders, a), or parent of and child of.

With one of the two in training, the other is no test: even pure noise would then score well.
"""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from .edges import rows_among
from .graph import Numbers

# A relation implies another backwards if more than this share of its facts, and so many, have that mirror.
MIRRORED_SHARE, MIN_MIRRORED = 0.5, 3


class Mirrors:
    def __init__(self, facts: Numbers) -> None:
        self.facts = facts
        table = pd.DataFrame(facts, columns=["head", "relation", "tail"]).reset_index().query("head != tail")
        found = table.merge(
            table, left_on=["head", "tail"], right_on=["tail", "head"], suffixes=("", "_back")
        )
        shared = found.groupby(["relation", "relation_back"]).size().reset_index(name="count")
        sizes = np.bincount(facts[:, 1])[shared["relation"]]
        kept = shared[(shared["count"] > MIRRORED_SHARE * sizes) & (shared["count"] >= MIN_MIRRORED)]
        self._implications = kept[["relation", "relation_back"]]
        # [pairs, 2]: the position of a fact, and of a mirror that it implies.
        self.pairs: Numbers = found.merge(self._implications)[["index", "index_back"]].to_numpy(np.int64)

    def groups(self) -> Numbers:
        """For each fact, the number of the group that it is held out with. They rise with its first fact."""
        count = len(self.facts)
        joined = sparse.coo_array((np.ones(len(self.pairs)), tuple(self.pairs.T)), shape=(count, count))
        return connected_components(joined, directed=False)[1].astype(np.int64)

    def relations_with(self, relation: int) -> Numbers:
        """The relation, and those that mirror it."""
        both = self._implications.to_numpy()
        return np.union1d([relation], both[(both == relation).any(axis=1)])

    def missing(self) -> Numbers:
        """[facts, 3]: the mirrors that the facts imply, but that are not among them."""
        table = pd.DataFrame(self.facts, columns=["tail", "relation", "head"])
        implied = table.merge(self._implications)[["head", "relation_back", "tail"]].drop_duplicates()
        facts = implied.to_numpy(np.int64)
        return facts[~rows_among(facts, self.facts)]
