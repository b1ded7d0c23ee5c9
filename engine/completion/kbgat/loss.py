"""The softmax loss of each answer against a large table of rivals."""

import math
from typing import Any

import torch
from torch import Tensor

from .negatives import Rivals

LEFT_OUT = -1e4


def softmax_loss(own: Tensor, shared: Tensor, rivals: Rivals) -> Tensor:
    """The scores of `rivals.own`, and of `rivals.shared`, which this overwrites."""
    sampled = _LogSumExp.apply(shared, *rivals.shared_left_out) + math.log(rivals.shared_stands_for)
    scores = torch.cat([own.masked_fill(rivals.own_left_out, LEFT_OUT), sampled], 1)
    return -scores.log_softmax(1)[:, 0].mean()


class _LogSumExp(torch.autograd.Function):
    """Over each row, but for the cells left out. Torch's own ways take several more passes over the table."""

    @staticmethod
    def forward(context: Any, scores: Tensor, columns: Tensor, left_out: Tensor) -> Tensor:
        scores.scatter_add_(1, columns, left_out.to(scores.dtype) * LEFT_OUT)
        context.shares = shares = scores.softmax(1, dtype=scores.dtype)
        wide = torch.promote_types(scores.dtype, torch.float32)
        return scores.amax(1, keepdim=True).to(wide) - shares.amax(1, keepdim=True).to(wide).log()

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return context.shares.mul_(gradient.to(context.shares.dtype)), None, None
