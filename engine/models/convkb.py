"""ConvKB (Nguyen et al., NAACL 2018), KBGAT's decoder.

f(h, g, t) = Σ_filter Σ_d W[d, filter] · ReLU(ω_filter · (h_d, g_d, t_d) + b_filter). Higher is better.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn


class SortedTails(NamedTuple):
    """Candidate tails with each dimension's values in order, which every query can share."""

    values: Tensor  # [dim, tails], ascending
    places: Tensor  # [dim, tails]: where each tail's value stands in `values`

    @classmethod
    def of(cls, tails: Tensor) -> "SortedTails":
        values, order = tails.T.contiguous().sort(dim=1)
        return cls(values, order.argsort(dim=1))


class ConvKB(nn.Module):
    def __init__(self, dim: int, num_filters: int) -> None:
        super().__init__()
        filters = torch.randn(num_filters, 3) * 0.5
        output = torch.randn(dim, num_filters) * 0.01
        # With these two filters the score starts as TransE's, −‖h + g − t‖₁, which the start vectors suit.
        filters[:2] = torch.tensor([[1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]])
        output[:, :2] = -0.2
        self.filters = nn.Parameter(filters)
        self.bias = nn.Parameter(torch.zeros(num_filters))
        self.output = nn.Parameter(output)
        self.gain = dim**0.5  # brings the entries of a unit vector to about one

    def forward(self, head: Tensor, relation: Tensor, tail: Tensor) -> Tensor:
        """One score a triple. head, relation, tail: [..., dim]."""
        features = self._offsets(head, relation) + tail[..., None] * (self.gain * self.filters[:, 2])
        return (features.relu() * self.output).sum((-1, -2))

    def score_tails(self, head: Tensor, relation: Tensor, tails: SortedTails) -> Tensor:
        """`forward` for every tail, at a cost that does not multiply by the number of filters.

        In one dimension the score is piecewise linear in t_d, with a kink for each filter. Binary search
        places the kinks among the sorted values, and running sums give each piece's slope and intercept.
        head, relation: [batch, dim]. Returns [batch, tails].
        """
        dim, count = tails.values.shape
        offsets = self._offsets(head, relation).transpose(0, 1)  # [dim, batch, filters]
        slopes = self.gain * self.filters[:, 2]
        falling = slopes < 0
        with torch.no_grad():
            kinks = -offsets / torch.where(slopes == 0, torch.finfo(slopes.dtype).tiny, slopes)
            places = torch.searchsorted(tails.values, kinks.reshape(dim, -1), right=True).view_as(kinks)

        def running_sum(terms: Tensor) -> Tensor:
            # A rising filter switches on at its kink. A falling one is on from the start and switches off.
            terms = (terms * self.output[:, None]).expand_as(offsets)
            changes = torch.cat(
                [(terms * falling).sum(2, keepdim=True), torch.where(falling, -terms, terms)], 2
            )
            at = torch.cat([torch.zeros_like(places[..., :1]), places], 2)
            changes = changes * (at < count)
            return (
                terms.new_zeros(dim, len(head), count)
                .scatter_add_(2, at.clamp_max(count - 1), changes)
                .cumsum(2)
            )

        pieces = torch.addcmul(running_sum(offsets), running_sum(slopes), tails.values[:, None])
        return pieces.gather(2, tails.places[:, None].expand_as(pieces)).sum(0)

    def _offsets(self, head: Tensor, relation: Tensor) -> Tensor:
        """What each filter has summed before it meets the tail: [..., dim, filters]."""
        return torch.stack([head, relation], -1) @ (self.gain * self.filters[:, :2]).T + self.bias
