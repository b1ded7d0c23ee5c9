"""ConvKB's score for many tails at once: exactly for answers, and approximately for training.

Given a head and a relation, the score is a sum over the dimensions. Each dimension's part is a
piecewise-linear function of the tail's value t_d, with a kink for each filter. Both forms build on that.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from .convkb import ConvKB
from .ops import rows

MAX_QUERIES_PER_BLOCK = 32


class SortedTails(NamedTuple):
    """Candidate tails with each dimension's values in order, which every query can share."""

    values: Tensor  # [dim, tails], ascending
    columns: Tensor  # [dim, tails]: where each tail's values stand in `values`
    places: Tensor  # [tails × dim]: the same in `values` flattened, one tail after another
    vectors: Tensor  # [tails, dim]

    @classmethod
    def of(cls, tails: Tensor) -> "SortedTails":
        values, order = tails.T.contiguous().sort(dim=1)
        columns = order.argsort(dim=1)
        places = columns.T + len(tails) * torch.arange(tails.shape[1], device=tails.device)
        return cls(values, columns, places.int().flatten(), tails.contiguous())


@torch.no_grad()
def score_tails(decoder: ConvKB, head: Tensor, relation: Tensor, tails: SortedTails) -> Tensor:
    """The exact score of every tail, at a cost that does not multiply by the number of filters.

    head, relation: [batch, dim]. Returns [batch, tails].
    """
    offsets = _offsets(decoder, head, relation)
    if len(offsets) == 1:
        return _score_alone(decoder, offsets[0], tails)[None]
    # The queries of a block share their search among the tails, but their table grows as its square.
    size = max(1, min(MAX_QUERIES_PER_BLOCK, math.isqrt(tails.values.shape[1] // len(decoder.bias))))
    return torch.cat([_score_block(decoder, block, tails) for block in offsets.split(size)])


def _score_alone(decoder: ConvKB, offsets: Tensor, tails: SortedTails) -> Tensor:
    """Running sums along each dimension's sorted values give the line that each value is on."""
    (dim, count), slopes = tails.values.shape, _slopes(decoder)
    terms = torch.stack([offsets, slopes.expand_as(offsets)]) * decoder.output
    # A rising filter switches on at its kink. A falling one is on from the start and switches off.
    changes = terms.new_zeros(2, dim, count + 1)
    changes[..., 0] = (terms * (slopes < 0)).sum(2)
    kinks = torch.searchsorted(tails.values, -offsets / slopes)
    changes.scatter_add_(2, kinks.expand_as(terms), terms * slopes.sign())
    intercepts, gradients = changes.cumsum_(2)[..., :-1]
    return intercepts.addcmul_(gradients, tails.values).gather(1, tails.columns).sum(0)


def _score_block(decoder: ConvKB, offsets: Tensor, tails: SortedTails) -> Tensor:
    """The block's kinks cut each dimension into pieces. A tail sums the lines of those it is in."""
    (dim, count), size, slopes = tails.values.shape, len(offsets), _slopes(decoder)
    offsets = offsets.transpose(0, 1)  # [dim, queries, filters]
    kinks, order = (-offsets / slopes).flatten(1).sort(dim=1)
    piece_after = (order.argsort(dim=1) + 1).view_as(offsets).transpose(1, 2)
    pieces = kinks.shape[1] + 1

    def lines(terms: Tensor) -> Tensor:
        terms = (terms * decoder.output[:, None]).expand_as(offsets)
        changes = terms.new_zeros(dim, pieces, size)
        changes[:, 0] = (terms * (slopes < 0)).sum(2)
        changes.scatter_(1, piece_after, (terms * slopes.sign()).transpose(1, 2))
        return changes.cumsum_(1).view(-1, size)

    # One running count over all dimensions numbers the pieces as the rows of those tables.
    first = count * torch.arange(dim, device=kinks.device)[:, None]
    begins = F.pad(torch.searchsorted(tails.values, kinks), (1, 0)) + first
    marks = tails.places.new_zeros(dim * count + 1).index_add_(
        0, begins.flatten()[1:], tails.places.new_ones(dim * pieces - 1)
    )
    piece = rows(marks.cumsum_(0), tails.places).view(count, dim)
    sloped = F.embedding_bag(piece, lines(slopes), mode="sum", per_sample_weights=tails.vectors)
    return (F.embedding_bag(piece, lines(offsets), mode="sum") + sloped).T


class Span(NamedTuple):
    """Each dimension's lowest and highest value."""

    low: Tensor
    high: Tensor

    @classmethod
    def of(cls, vectors: Tensor) -> "Span":
        return cls(vectors.detach().amin(0), vectors.detach().amax(0))


class Knots(NamedTuple):
    """Each dimension's part of the score at evenly spaced knots.

    Between two knots, it is read off the straight line that joins them.
    """

    low: Tensor  # [dim]: the first knot
    spacing: Tensor  # [dim]
    values: Tensor  # [dim, queries, knots]

    def score_own(self, tails: Tensor) -> Tensor:
        """Score each query's own tails: [queries, tails, dim] → [queries, tails]."""
        place = ((tails - self.low) / self.spacing).permute(2, 0, 1)
        below = place.detach().clamp(0, self.values.shape[2] - 2).long()
        start, end = self.values.gather(2, torch.cat([below, below + 1], 2)).chunk(2, 2)
        return start.lerp(end, place - below).sum(0)

    def score_shared(self, tails: Tensor) -> Tensor:
        """Score tails that all queries share, as one matrix product: [tails, dim] → [queries, tails]."""
        place = ((tails - self.low) / self.spacing)[..., None]
        nearness = (1 - (place - torch.arange(self.values.shape[2], device=tails.device)).abs()).relu()
        return self.values.transpose(0, 1).flatten(1) @ nearness.flatten(1).T


def at_knots(decoder: ConvKB, head: Tensor, relation: Tensor, span: Span, count: int) -> Knots:
    """For training: each dimension's part of the score, at knots across the span of the entities.

    head, relation: [batch, dim].
    """
    (batch, dim), slopes, device = head.shape, _slopes(decoder), head.device
    low, spacing = span.low, (span.high - span.low).clamp_min(1e-6) / (count - 1)
    knots = torch.arange(count, device=device, dtype=head.dtype)
    # At knot k a filter's input is asked @ start + k × step.
    asked = torch.stack([head.T, relation.T, head.new_ones(dim, batch)], 2)
    gains = (decoder.gain * decoder.filters[:, :2].T).expand(dim, -1, -1)
    start = torch.cat([gains, (decoder.bias + slopes * low[:, None])[:, None]], 1)  # [dim, 3, filters]
    step = (slopes * spacing[:, None])[:, None]  # [dim, 1, filters]
    # ReLU(x) = x + ReLU(−x), so a falling filter is a straight line and a rising one.
    turned, straight = (decoder.output * slopes.sign())[:, None], (decoder.output * (slopes < 0))[:, None]

    with torch.autocast(device.type, enabled=False):
        with torch.no_grad():
            first_on = (asked @ (-start / step)).add_(1).clamp_(0, count).long()
            first_on += (count + 1) * torch.arange(batch, device=device)[:, None]
        so_far = head.new_ones(count + 1, count).triu()

        def by_first_knot(terms: Tensor) -> Tensor:
            sums = head.new_zeros(dim, batch * (count + 1))
            return sums.scatter_add_(1, first_on.flatten(1), terms.flatten(1)).view(dim, batch, -1)

        line = (start * straight).sum(2, keepdim=True) * torch.ones_like(knots)
        line = line + F.pad((step * straight).sum(2, keepdim=True) * knots, (0, 0, 2, 0))
        values = by_first_knot(asked @ (start * turned)) @ so_far
        values += by_first_knot((step * turned).expand_as(first_on)) @ (so_far * knots)
        return Knots(low, spacing, values.baddbmm(asked, line))


def _slopes(decoder: ConvKB) -> Tensor:
    """A flat filter is tilted imperceptibly, so that it too has a kink."""
    slopes = decoder.gain * decoder.filters[:, 2]
    return slopes + 1e-20 * (slopes == 0)


def _offsets(decoder: ConvKB, head: Tensor, relation: Tensor) -> Tensor:
    """What each filter has summed before it meets the tail: [..., dim, filters]."""
    return torch.stack([head, relation], -1) @ (decoder.gain * decoder.filters[:, :2]).T + decoder.bias
