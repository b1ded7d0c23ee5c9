"""Attention's small parts, shared by the three networks."""

import torch
from torch import Tensor
from torch.nn import functional as F

from ..device import CPU


def answer_loss(scores: Tensor, answer: Tensor, is_right: Tensor) -> Tensor:
    """The mean of −log p for right answers and of −log(1 − p) for rejected ones, under a softmax.

    scores: [queries, candidates]; answer, is_right: [queries].
    """
    others = scores.scatter(1, answer[:, None], torch.finfo(scores.dtype).min).logsumexp(1)
    lead = scores.gather(1, answer[:, None])[:, 0] - others
    return F.softplus(torch.where(is_right, -lead, lead)).mean()


def rows(table: Tensor, index: Tensor) -> Tensor:
    """`table[index]`, with a backward pass that is quick and repeatable."""
    return table.index_select(0, index.flatten()).view(*index.shape, *table.shape[1:])


def rows_needed(index: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Which of a table's `count` rows to work out, and the place of each of `index` among those.

    Leaving repeats out saves a CPU work. A GPU would have to be waited for, to learn how many rows are left.
    """
    if index.device == CPU:
        return index.unique(return_inverse=True)
    in_order = torch.arange(min(count, len(index)), device=index.device)
    return (in_order, index) if count <= len(index) else (index, in_order)


def product(left: Tensor, right: Tensor) -> Tensor:
    """`left @ right` in `left`'s type, even where autocast computes it in a shorter one."""
    return (left @ right).to(left.dtype)


def masked_softmax(logits: Tensor, present: Tensor) -> Tensor:
    """Softmax over the last axis. Padding gets no weight, even in a row that holds nothing else."""
    return logits.masked_fill(~present, torch.finfo(logits.dtype).min).softmax(-1) * present


def segment_softmax(logits: Tensor, segment: Tensor, present: Tensor, num_segments: int) -> Tensor:
    """Softmax within each segment. logits, segment, present: [edges]."""
    lowest = torch.finfo(logits.dtype).min
    with torch.no_grad():
        peak = logits.new_full((num_segments,), lowest)
        peak.scatter_reduce_(0, segment, logits.masked_fill(~present, lowest), "amax")
        # Shifting a hidden edge by itself keeps its exponential finite, and quick.
        shift = torch.where(present, rows(peak, segment), logits)
    weights = (logits - shift).exp() * present
    # A segment's peak alone adds one, so only an empty segment's total is raised here.
    total = segment_sums(weights, segment, num_segments).clamp_min(0.5)
    return weights * rows(1 / total, segment)


def segment_sums(values: Tensor, segment: Tensor, num_segments: int) -> Tensor:
    """values: [terms, ...]; segment: [terms]. Returns [segments, ...]."""
    # In place: given no terms, MPS's `index_add` returns memory that it never set.
    return values.new_zeros(num_segments, *values.shape[1:]).index_add_(0, segment, values)


def dropout(values: Tensor, share: float, training: bool) -> Tensor:
    """`F.dropout`, from eight random bits an entry: on a CPU, torch's draws outlast the layers they thin."""
    dropped = round(256 * share)
    if not training or not dropped:
        return values
    words = torch.empty(values.numel() // 8 + 1, dtype=torch.int64, device=values.device)
    bits = words.random_(-(2**63), None).view(torch.uint8)[: values.numel()].view(values.shape)
    return values * (bits >= dropped).view(torch.uint8).to(values.dtype).mul_(256 / (256 - dropped))


def segment_starts(segment: Tensor, num_segments: int) -> Tensor:
    return torch.searchsorted(segment, torch.arange(num_segments, device=segment.device))


def weighted_sums(table: Tensor, index: Tensor, weights: Tensor, starts: Tensor) -> Tensor:
    """Σ weights × table[index] over each segment, without ever making an edges × width tensor."""
    return F.embedding_bag(index, table, starts, mode="sum", per_sample_weights=weights)
