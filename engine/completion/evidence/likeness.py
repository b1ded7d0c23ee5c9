"""How every entity stands to the example pairs: alike, or near. Tables are [examples, entities]."""

from typing import Self

import numpy as np

from ...graph.graph import EVERYONE, Numbers, Vectors, Which
from ...graph.view import GraphView

LIKELY_HEAD_SHARE = 0.6  # of the likeness that the example heads have to each other


class Likeness:
    """A *profile* table compares entities by their relations, and an *overlap* table by their neighbours."""

    head_profile: Vectors
    head_overlap: Vectors
    tail_profile: Vectors

    def __init__(
        self, view: GraphView, examples: Numbers, answers: Which = EVERYONE, intact: Self | None = None
    ) -> None:
        """answers: the only candidates that will be asked about. Others' columns may be left at 0.

        intact: the same examples' with no fact hidden, from which most of the cosines can be taken.
        """
        self.view, self.examples, self._answers = view, examples, answers
        heads, tails = examples.T
        relations, neighbours = view.relation_profiles, view.neighbour_profiles
        if intact:
            self.head_profile = relations.amended(heads, intact.head_profile)
            self.head_overlap = neighbours.amended(heads, intact.head_overlap)
            self.tail_profile = relations.amended(tails, intact.tail_profile)
        else:
            self.head_profile, self.head_overlap = relations.cosines(heads), neighbours.cosines(heads)
            self.tail_profile = relations.cosines(tails)
        self.tail_overlap = self._widened(neighbours.cosines(tails, answers))
        self.head_reach, self.tail_reach = (
            list(map(self._widened, view.reach(ends, answers))) for ends in (heads, tails)
        )
        beside = view.neighbour_sums(self.tail_profile**2, answers) / view.degree[answers].clip(1)
        self.beside_tail_profile = self._widened(beside)
        # NumPy squares far more quickly than it cubes.
        self.beside_head_profile = self._around(self.head_profile**2 * self.head_profile)
        self.beside_head_overlap = self._around(self.head_overlap)

    def likely_heads(self) -> Numbers:
        """The entities with relations like the example heads', the most alike first."""
        heads = np.unique(self.examples[:, 0])
        alike = self.head_profile.mean(0)
        found = np.flatnonzero((alike > 0) & (alike >= LIKELY_HEAD_SHARE * np.median(alike[heads])))
        return found[np.argsort(-(alike + self.head_overlap.mean(0))[found], kind="stable")]

    def _around(self, table: Vectors) -> Vectors:
        """Each entity's sum over its neighbours."""
        return self._widened(self.view.neighbour_sums(table, self._answers))

    def _widened(self, of_answers: Vectors) -> Vectors:
        if isinstance(self._answers, slice):
            return of_answers
        table = np.zeros((len(of_answers), self.view.index.size), np.float32)
        table[:, self._answers] = of_answers
        return table
