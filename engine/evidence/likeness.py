"""How every entity stands to the example pairs: alike, or near. Tables are [examples, entities]."""

import numpy as np
from scipy import sparse

from ..graph.graph import EVERYONE, Numbers, Vectors, Which
from .view import View

LIKELY_HEAD_SHARE = 0.6  # of the likeness that the example heads have to each other


class Likeness:
    """Entities of a *kind* have the same relations; entities in *company* have the same neighbours."""

    def __init__(self, view: View, examples: Numbers) -> None:
        self.view = view
        self.examples = examples
        heads, tails = examples.T
        self.head_kind, self.head_company = cosines(view.kinds, heads), cosines(view.company, heads)
        self.tail_kind, self.tail_company = cosines(view.kinds, tails), cosines(view.company, tails)
        self.head_reach, self.tail_reach = view.reach(heads), view.reach(tails)
        self.beside_tail_kind = self._around(self.tail_kind**2) / view.degree.clip(1)
        self.beside_head_kind = self._around(self.head_kind**3)
        self.beside_head_company = self._around(self.head_company)

    def likely_heads(self) -> Numbers:
        """The entities of the example heads' kind, the most alike first."""
        heads = np.unique(self.examples[:, 0])
        alike = self.head_kind.mean(0)
        found = np.flatnonzero((alike > 0) & (alike >= LIKELY_HEAD_SHARE * np.median(alike[heads])))
        return found[np.argsort(-(alike + self.head_company.mean(0))[found], kind="stable")]

    def _around(self, table: Vectors) -> Vectors:
        """Each entity's sum over its neighbours."""
        return np.ascontiguousarray((self.view.links @ table.T).T)


def cosines(profiles: sparse.csr_array, entities: Numbers, others: Which = EVERYONE) -> Vectors:
    """[entities, others]"""
    return np.ascontiguousarray((rows_of(profiles, others) @ profiles[entities].toarray().T).T)


def rows_of(table: sparse.csr_array, which: Which) -> sparse.csr_array:
    return table if isinstance(which, slice) else table[which]  # even a full slice would copy
