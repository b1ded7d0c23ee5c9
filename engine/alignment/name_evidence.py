"""How alike two entities' names are, and how much that means beside the other names."""

from functools import cached_property

import numpy as np
import torch
from scipy import sparse

from ..graph.graph import GraphPair, Numbers, Vectors
from .names import Names
from .pairs import dot_products
from .search import nearest
from .spelling import gram_table

CROWD = 10
CLEAR_LEAD = 0.15  # in cosine, over the second most alike name
NAME_WEIGHTS = {
    "vectors": 16.0,
    "spelling": 0.0,
    "translated spelling": 3.0,
    "source's best": -4.0,
    "source's crowd": -4.0,
    "target's best": -4.0,
    "target's crowd": -4.0,
}


class NameEvidence:
    def __init__(self, pair: GraphPair, names: Names, crowding: Vectors) -> None:
        """crowding: [entities, 2], the cosine to the most alike name opposite, and the mean to the next."""
        self.pair, self.names, self.crowding = pair, names, crowding

    def features(self, pairs: Numbers) -> Vectors:
        spelled = [dot_products(table, pairs) for table in self._gram_tables]
        columns = [dot_products(self.names.vectors, pairs), spelled[0], spelled[-1]]
        return np.column_stack([*columns, *self.crowding[pairs.T]])

    @cached_property
    def _gram_tables(self) -> list[sparse.csr_array]:
        ours = filter(None, (self.pair.source.entities.labels, self.names.translations))
        return [gram_table([*labels, *self.pair.target.entities.labels]) for labels in ours]


def compare_names(pair: GraphPair, names: Names, device: torch.device) -> tuple[NameEvidence, Numbers]:
    """The evidence, and the pairs whose names are each other's most alike, by a clear lead."""
    vectors = torch.as_tensor(names.vectors, device=device)
    sides = [torch.as_tensor(side, device=device) for side in pair.sides]
    best, crowding, lead = [], [], []
    for given, among in (sides, sides[::-1]):
        entities, cosines = (part.cpu().numpy() for part in nearest(vectors, given, among, CROWD))
        cosines = np.pad(cosines, ((0, 0), (0, CROWD - cosines.shape[1])))
        best.append(entities[:, 0])
        crowding.append(np.column_stack([cosines[:, 0], cosines[:, 1:].mean(axis=1)]))
        lead.append(cosines[:, 0] - cosines[:, 1])
    sources, targets, is_clear = pair.sides[0], best[0], np.concatenate(lead) >= CLEAR_LEAD
    matched = (np.concatenate(best)[targets] == sources) & is_clear[sources] & is_clear[targets]
    return NameEvidence(pair, names, np.concatenate(crowding)), np.column_stack([sources, targets])[matched]
