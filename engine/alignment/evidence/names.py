"""How alike two entities' names are, and how much that means beside the other names.

An entity may have several names. Two entities are as alike as their two most alike names.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
import torch
from scipy import sparse

from ...graph.edges import NONE, ranges
from ...graph.graph import GraphPair, Numbers, Vectors
from ...graph.ngrams import gram_table
from ...graph.words import in_word_order
from ..candidates import nearest
from ..names import NameVectors, all_names
from ..pairs import dot_products

CROWD = 10
CLEAR_LEAD = 0.15  # in cosine, over the second most alike name
NAMES_PER_ENTITY = 3  # how many more names are searched for than entities are wanted
NAME_WEIGHTS = {
    "vectors": 16.0,
    "spelling": 0.0,
    "translated spelling": 3.0,
    "source's best": -4.0,
    "source's crowd": -4.0,
    "target's best": -4.0,
    "target's crowd": -4.0,
}


class NameIndex:
    """Every name of both graphs: first one of each entity, and then all their other names."""

    def __init__(self, pair: GraphPair, names: NameVectors) -> None:
        self.pair, self.names = pair, names
        self.texts, self.owners = all_names(pair)
        self.has_other_names = len(self.owners) > pair.num_entities
        self.vectors = (
            np.concatenate([names.vectors, names.other_vectors]) if self.has_other_names else names.vectors
        )
        self._by_owner, self._counts = self.owners.argsort(kind="stable"), np.bincount(self.owners)

    def name_pairs(self, pairs: Numbers) -> tuple[Numbers, Numbers]:
        """Each name of a pair's source with each of its target's, labels first; and where each run begins."""
        if not self.has_other_names:
            return pairs, np.arange(len(pairs))
        starts, (ours, theirs) = self._counts.cumsum() - self._counts, self._counts[pairs.T]
        pair, place = ranges(np.zeros_like(ours), ours * theirs)
        rows = starts[pairs[pair]] + np.column_stack(np.divmod(place, theirs[pair]))
        return self._by_owner[rows], np.flatnonzero(place == 0)

    def likeness(self, table: Vectors | sparse.csr_array, pairs: Numbers) -> Vectors:
        """For each pair, the cosine of its two most alike names. The table has a row for each name."""
        names, starts = self.name_pairs(pairs)
        return np.maximum.reduceat(dot_products(table, names), starts)

    def features(self, pairs: Numbers, crowding: Vectors) -> Vectors:
        """[pairs, NAME_WEIGHTS]"""
        spelled = [self.likeness(table, pairs) for table in self.gram_tables]
        return np.column_stack(
            [self.likeness(self.vectors, pairs), spelled[0], spelled[-1], *crowding[pairs.T]]
        )

    def most_alike(
        self, given: Numbers, among: Numbers, size: int, device: torch.device
    ) -> tuple[Numbers, Vectors]:
        """The entities with the most alike names, best first, and the cosines: both [given, size]."""
        ours, theirs = (np.flatnonzero(np.isin(self.owners, entities)) for entities in (given, among))
        wanted = size * NAMES_PER_ENTITY if self.has_other_names else size
        vectors, our_rows, their_rows = (
            torch.as_tensor(part, device=device) for part in (self.vectors, ours, theirs)
        )
        rows, cosines = (part.cpu().numpy() for part in nearest(vectors, our_rows, their_rows, wanted))
        given_of, entity_of = self.owners[ours].repeat(rows.shape[1]), self.owners[rows].ravel()
        found = pd.DataFrame({"given": given_of, "entity": entity_of, "cosine": cosines.ravel()})
        found = found.sort_values("cosine", ascending=False, kind="stable")
        found = found.drop_duplicates(["given", "entity"])
        found = found.assign(place=found.groupby("given").cumcount()).query(f"place < {size}")
        cells = pd.Index(given).get_indexer(pd.Index(found.given)), found.place
        entities, likeness = np.full((len(given), size), NONE), np.zeros((len(given), size), np.float32)
        entities[cells], likeness[cells] = found.entity, found.cosine
        # Where too few were found, the best stands in again, with a cosine of 0.
        return np.where(entities == NONE, entities[:, :1], entities), likeness

    def clear_matches(self, sides: Sequence[Numbers], device: torch.device) -> tuple[Numbers, Vectors]:
        """The pairs whose names are each other's most alike, by a clear lead; and the names' crowding."""
        count = self.pair.num_entities
        best, cosines = np.full(count, NONE), np.zeros((count, CROWD), np.float32)
        for given, among in (sides, sides[::-1]) if all(map(len, sides)) else ():
            entities, cosines[given] = self.most_alike(given, among, CROWD, device)
            best[given] = entities[:, 0]
        sources, targets, is_clear = sides[0], best[sides[0]], cosines[:, 0] - cosines[:, 1] >= CLEAR_LEAD
        matched = (best[targets] == sources) & is_clear[sources] & is_clear[targets]
        crowding = np.column_stack([cosines[:, 0], cosines[:, 1:].mean(axis=1)])
        return np.column_stack([sources, targets])[matched], crowding

    @cached_property
    def gram_tables(self) -> list[sparse.csr_array]:
        """The names' n-grams, and a second table with the source's labels translated, if they are."""
        translations = self.names.translations
        translated = [[*translations, *self.texts[len(translations) :]]] if translations else []
        lists = [self.texts, *translated]
        return [gram_table(in_word_order(texts) if self.names.sorts_words else texts) for texts in lists]
