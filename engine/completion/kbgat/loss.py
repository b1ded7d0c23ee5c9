"""The softmax loss of each answer against a large table of negatives."""

import math

import torch
from torch import Tensor

from .negatives import Rivals

LEFT_OUT = -1e4


def softmax_loss(own: Tensor, shared: Tensor, negatives: Rivals) -> Tensor:
    """own, shared: the scores of those two groups of negatives. This overwrites `shared`."""
    columns, left_out = negatives.shared_left_out
    shared = shared.to(own.dtype).scatter_add_(1, columns, left_out.to(own.dtype) * LEFT_OUT)
    sampled = shared.logsumexp(1, keepdim=True) + math.log(negatives.shared_stands_for)
    scores = torch.cat([own.masked_fill(negatives.own_left_out, LEFT_OUT), sampled], 1)
    return -scores.log_softmax(1)[:, 0].mean()
