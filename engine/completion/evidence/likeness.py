"""How every entity stands to the example pairs: alike, or near. Tables are [examples, entities]."""

import numpy as np
from scipy import sparse

from ...graph.graph import EVERYONE, Numbers, Vectors, Which
from ...graph.view import View, rows_of

LIKELY_HEAD_SHARE = 0.6  # of the likeness that the example heads have to each other


class Likeness:
    """Entities of a *kind* have the same relations; entities in *company* have the same neighbours."""

    def __init__(self, view: View, examples: Numbers, answers: Which = EVERYONE) -> None:
        """answers: the only candidates that will be asked about. Others' columns may be left at 0."""
        self.view, self.examples, self._answers = view, examples, answers
        heads, tails = examples.T
        self.head_kind, self.head_company = cosines(view.kinds, heads), cosines(view.company, heads)
        self.tail_kind = cosines(view.kinds, tails)
        self.tail_company = self._widened(cosines(view.company, tails, answers))
        self.head_reach, self.tail_reach = (
            list(map(self._widened, view.reach(ends, answers))) for ends in (heads, tails)
        )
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
        return self._widened(np.ascontiguousarray((rows_of(self.view.links, self._answers) @ table.T).T))

    def _widened(self, of_answers: Vectors) -> Vectors:
        if isinstance(self._answers, slice):
            return of_answers
        table = np.zeros((len(of_answers), self.view.layout.size), np.float32)
        table[:, self._answers] = of_answers
        return table


def cosines(profiles: sparse.csr_array, entities: Numbers, others: Which = EVERYONE) -> Vectors:
    """[entities, others]"""
    return np.ascontiguousarray((rows_of(profiles, others) @ profiles[entities].toarray().T).T)
