"""A score that is a sum of one function for each dimension, known at evenly spaced knots."""

from typing import NamedTuple

import torch
from torch import Tensor


class Span(NamedTuple):
    """Each dimension's lowest and highest value."""

    low: Tensor
    high: Tensor

    @classmethod
    def of(cls, vectors: Tensor) -> "Span":
        return cls(vectors.detach().amin(0), vectors.detach().amax(0))


class Knots(NamedTuple):
    """Between two knots, a function is read off the straight line that joins them."""

    low: Tensor  # [dim]: the first knot
    spacing: Tensor  # [dim]
    values: Tensor  # [dim, queries, knots]

    def score_own(self, tails: Tensor) -> Tensor:
        """[queries, tails, dim] → [queries, tails]"""
        place = ((tails - self.low) / self.spacing).permute(2, 0, 1)
        below = place.detach().clamp(0, self.values.shape[2] - 2).long()
        start, end = self.values.gather(2, torch.cat([below, below + 1], 2)).chunk(2, 2)
        return start.lerp(end, place - below).sum(0)

    def score_shared(self, tails: Tensor) -> Tensor:
        """[tails, dim] → [queries, tails], as one matrix product."""
        place = ((tails - self.low) / self.spacing)[..., None]
        nearness = (1 - (place - torch.arange(self.values.shape[2], device=tails.device)).abs()).relu()
        return self.values.transpose(0, 1).flatten(1) @ nearness.flatten(1).T
