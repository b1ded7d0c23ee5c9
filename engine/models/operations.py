"""Attention's small parts, shared by the three networks."""

import torch
from torch import Tensor
from torch.nn import functional as F


def rows(table: Tensor, index: Tensor) -> Tensor:
    """`table[index]`, with a backward pass that is quick and repeatable."""
    return table.index_select(0, index.flatten()).view(*index.shape, *table.shape[1:])


def masked_softmax(logits: Tensor, present: Tensor) -> Tensor:
    """Softmax over the last axis. Padding gets no weight, even in a row that holds nothing else."""
    return logits.masked_fill(~present, torch.finfo(logits.dtype).min).softmax(-1) * present


def segment_softmax(logits: Tensor, segment: Tensor, present: Tensor, num_segments: int) -> Tensor:
    """Softmax within each segment. logits: [edges, columns]; segment, present: [edges]."""
    present = present[:, None]
    lowest = torch.finfo(logits.dtype).min
    logits = logits.masked_fill(~present, lowest)
    peak = logits.new_full((num_segments, logits.shape[1]), lowest)
    peak.scatter_reduce_(0, segment[:, None].expand_as(logits), logits.detach(), "amax")
    weights = (logits - rows(peak, segment)).exp() * present
    # A segment's peak alone adds one, so only an empty segment's total is raised here.
    total = torch.zeros_like(peak).index_add(0, segment, weights).clamp_min(0.5)
    return weights / rows(total, segment)


def segment_starts(segment: Tensor, num_segments: int) -> Tensor:
    return torch.searchsorted(segment, torch.arange(num_segments, device=segment.device))


def weighted_sums(table: Tensor, index: Tensor, weights: Tensor, starts: Tensor) -> Tensor:
    """Σ weights × table[index] over each segment, without ever making an edges × width tensor."""
    return F.embedding_bag(index, table, starts, mode="sum", per_sample_weights=weights)
