"""ConvKB (Nguyen et al., NAACL 2018), KBGAT's decoder. `convkb_fast.py` scores many tails at once.

f(h, g, t) = Σ_filter Σ_d W[d, filter] · ReLU(ω_filter · (h_d, g_d, t_d) + b_filter). Higher is better.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class ConvKB(nn.Module):
    def __init__(self, dim: int, num_filters: int) -> None:
        super().__init__()
        filters = torch.randn(num_filters, 3) * 0.5
        output = torch.randn(dim, num_filters) * 0.01
        # With these two filters the score starts as TransE's, −‖h + g − t‖₁, which the start vectors suit.
        filters[:2] = torch.tensor([[1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]])
        output[:, :2] = -1.6 / dim**0.5
        self.filters = nn.Parameter(filters)  # ω
        self.bias = nn.Parameter(F.pad(torch.randn(num_filters - 2), (2, 0)))  # b
        self.output = nn.Parameter(output)  # W
        self.gain = dim**0.5  # brings the entries of a unit vector to about one

    def forward(self, head: Tensor, relation: Tensor, tail: Tensor) -> Tensor:
        """Score facts. head, relation, tail: [..., dim], which broadcast. Returns [...]."""
        columns = self.gain * torch.stack(torch.broadcast_tensors(head, relation, tail), -1)  # [..., dim, 3]
        features = F.linear(columns, self.filters, self.bias).relu()  # [..., dim, filters]
        return (features * self.output).sum((-1, -2))
