"""The small model that turns a candidate's evidence into a score."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..device import block_size

HIDDEN = 32
CANDIDATES_PER_BLOCK = 8192
GAIN = 2.0  # features are small; this lets the hidden units bend while weight decay keeps the weights small


def blocks_of(features: Tensor) -> tuple[Tensor, ...]:
    """features: [candidates, features], to be weighed a block at a time."""
    return features.split(block_size(features.device, CANDIDATES_PER_BLOCK, 4 * (features.shape[1] + HIDDEN)))


class _Corrected(nn.Module):
    """The default weights, plus a correction that starts at zero."""

    defaults: Tensor

    def __init__(self, defaults: Mapping[str, float]) -> None:
        super().__init__()
        self.register_buffer("defaults", torch.tensor(list(defaults.values())))
        self.correction = nn.Parameter(torch.zeros(len(defaults)))
        self.from_features = nn.Linear(len(defaults), HIDDEN)
        self.output = nn.Parameter(torch.zeros(HIDDEN))

    def score(self, features: Tensor, hidden: Tensor) -> Tensor:
        """This overwrites `hidden`."""
        return features @ (self.defaults + GAIN * self.correction) + F.silu(hidden.mul_(GAIN)) @ (
            3 * self.output
        )


class PlainWeigher(_Corrected):
    def forward(self, features: Tensor) -> Tensor:
        """[..., features] → [...]"""
        return self.score(features, self.from_features(features))


class Weigher(_Corrected):
    """Its correction also reads what sort of relation is asked."""

    def __init__(self, defaults: Mapping[str, float]) -> None:
        super().__init__(defaults)
        self.from_distance = nn.Linear(len(defaults), HIDDEN, bias=False)
        self.from_context = nn.Linear(len(defaults) + 1, HIDDEN, bias=False)

    def forward(self, features: Tensor, context: Tensor) -> Tensor:
        """features: [..., candidates, features]; context: [..., features + 1]. Returns [..., candidates]."""
        context = context[..., None, :]
        distance = (features - context[..., :-1]).abs()
        hidden = self.from_features(features).add_(self.from_distance(distance))
        return self.score(features, hidden.add_(self.from_context(context)))
