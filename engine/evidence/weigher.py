"""The small model that turns a candidate's evidence into a score."""

from collections.abc import Collection, Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional as F

HIDDEN = 32
GAIN = 2.0  # features are small; this lets the hidden units bend while weight decay keeps the weights small


class Weigher(nn.Module):
    """The default weights, plus a correction that starts at zero and reads what sort of relation is asked."""

    defaults: Tensor
    ignored: Tensor
    learned: Tensor
    model_weight: Tensor

    def __init__(self, defaults: Mapping[str, float], ignored: Collection[str] = ()) -> None:
        super().__init__()
        count = len(defaults)
        self.register_buffer("defaults", torch.tensor(list(defaults.values())))
        self.register_buffer("ignored", torch.tensor([name in ignored for name in defaults]))
        self.register_buffer("learned", torch.tensor(False))
        self.register_buffer("model_weight", torch.tensor(0.0))  # of the paper's model, in `combined`
        self.correction = nn.Parameter(torch.zeros(count))
        self.from_features = nn.Linear(count, HIDDEN)
        self.from_distance = nn.Linear(count, HIDDEN, bias=False)
        self.from_context = nn.Linear(count + 1, HIDDEN, bias=False)
        self.output = nn.Parameter(torch.zeros(HIDDEN))

    def forward(self, features: Tensor, context: Tensor) -> Tensor:
        """features: [..., candidates, features]; context: [..., features + 1]. Returns [..., candidates]."""
        features = features.masked_fill(self.ignored, 0)
        context = context.masked_fill(F.pad(self.ignored, (0, 1)), 0)[..., None, :]
        distance = (features - context[..., :-1]).abs()
        hidden = self.from_features(features) + self.from_distance(distance) + self.from_context(context)
        return features @ (self.defaults + GAIN * self.correction) + 3 * F.silu(GAIN * hidden) @ self.output
