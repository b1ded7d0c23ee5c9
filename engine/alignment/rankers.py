"""What alignment's rankers share, and the two that only compare vectors. Numbers are the joint graph's."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from itertools import product

import torch
from torch import Tensor
from torch.nn import functional as F

from ..device import block_size
from ..graph.graph import Numbers, Vectors
from ..nn.ops import rows
from .candidates import nearest, nearest_by_l1

PAIRS_PER_BLOCK = 256


class AlignmentRanker(ABC):
    """Draws up a cheap shortlist, and scores that properly. The given entities may be of either graph."""

    size: int  # the number of candidates on a shortlist

    @abstractmethod
    def shortlist(self, given: Tensor, among: Tensor, size: int) -> Tensor:
        """The likeliest partners of each given entity, as [given, size]."""

    @abstractmethod
    def rescore(self, given: Tensor, candidates: Tensor) -> Tensor:
        """Score each entity's candidates. given: [given]; candidates and the result: [given, candidates]."""

    def parts(self, given: Numbers, candidates: Numbers) -> dict[str, Vectors]:
        """Named parts that add up to the scores, if it has any at hand."""
        return {}

    def narrowed(self, sides: Sequence[Numbers]) -> "AlignmentRanker":
        """A ranker that works as if the graphs had only these entities to match."""
        return self

    def without(self, facts: Sequence[int], values: Sequence[int] = ()) -> "AlignmentRanker":
        """A ranker that reads neither these facts nor these rows of the attributes' values."""
        return self

    def best(self, given: Tensor, among: Tensor, at_least: int = 0) -> tuple[Tensor, Tensor]:
        """Each entity's candidates, best first, and their scores: both [given, candidates]."""
        # Sorted, so that ties keep one order.
        candidates = self.shortlist(given, among, min(max(self.size, at_least), len(among))).sort().values
        scores, order = self.rescore(given, candidates).sort(descending=True, stable=True)
        return candidates.gather(1, order), scores


class VectorRanker(AlignmentRanker):
    """Shortlists by cosine, which is one matrix product, or by L1 distance as NMN's paper does."""

    vectors: Tensor

    def __init__(self, size: int, metric: str) -> None:
        self.size, self._metric = size, metric

    @abstractmethod
    def _score_block(self, given: Tensor, candidates: Tensor) -> Tensor: ...

    def shortlist(self, given: Tensor, among: Tensor, size: int) -> Tensor:
        if self._metric == "l1":
            return nearest_by_l1(self.vectors, given, among, size)
        return nearest(self._directions, given, among, size)[0]

    def rescore(self, given: Tensor, candidates: Tensor) -> Tensor:
        pairs = block_size(given.device, PAIRS_PER_BLOCK, self._floats_per_pair)
        count = max(1, pairs // candidates.shape[1])
        scores = torch.empty(candidates.shape, device=candidates.device)  # in place, as in `nearest`
        for row, column in product(range(0, len(given), count), range(0, scores.shape[1], pairs)):
            block = slice(row, row + count), slice(column, column + pairs)
            scores[block] = self._score_block(given[block[0], None], candidates[block])
        return scores

    @property
    def _floats_per_pair(self) -> int:
        return 3 * self.vectors.shape[1]

    @cached_property
    def _directions(self) -> Tensor:
        return F.normalize(self.vectors, dim=1)


class NameRanker(VectorRanker):
    """The score is the cosine of the two name vectors."""

    def __init__(self, names: Tensor, size: int, metric: str = "cosine") -> None:
        super().__init__(size, metric)
        self.vectors = names

    def _score_block(self, given: Tensor, candidates: Tensor) -> Tensor:
        return (rows(self.vectors, candidates) * rows(self.vectors, given)).sum(2)


class DistanceRanker(NameRanker):
    """NMN before matching: the score is minus the L1 distance of the two entities' vectors."""

    def _score_block(self, given: Tensor, candidates: Tensor) -> Tensor:
        return -(rows(self.vectors, candidates) - rows(self.vectors, given)).abs().sum(2)
