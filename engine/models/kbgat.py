"""KBGAT (Nathani et al., ACL 2019): two layers of attention over a graph's edges, read by ConvKB.

For an edge from j to i with relation k: c = W₁[h_i ‖ h_j ‖ g_k], α = softmax over i's edges of
LeakyReLU(w₂ · c), and h′_i = ELU(Σ α c). A two-hop edge's g is the sum of its two relations' vectors.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .convkb import ConvKB
from .operations import rows, segment_softmax, segment_starts, weighted_sums

NEGATIVE_SLOPE = 0.2


class EdgeTensors(NamedTuple):
    centre: Tensor  # [edges], ascending
    neighbour: Tensor  # [edges]
    relations: Tensor  # [edges, 2]; a one-hop edge's second is -1
    present: Tensor  # [edges]; false hides an edge, with no change of shape to wait on a GPU for


class Encoding(NamedTuple):
    entities: Tensor  # [entities, dim]
    relations: Tensor  # [relations, dim]
    attention: Tensor  # [edges, layers, num_heads]


class AttentionLayer(nn.Module):
    """W₁ splits into three blocks, so entities and relations are projected once instead of once an edge."""

    def __init__(self, in_dim: int, out_dim: int, num_heads: int, dropout: float) -> None:
        super().__init__()
        self.project = nn.Parameter(torch.randn(3, num_heads, in_dim, out_dim) / (3 * in_dim) ** 0.5)  # W₁
        self.attend = nn.Parameter(torch.randn(num_heads, out_dim) / out_dim**0.5)  # w₂
        self.dropout = nn.Dropout(dropout)

    def forward(self, entities: Tensor, relations: Tensor, edges: EdgeTensors) -> tuple[Tensor, Tensor]:
        """Σ α c as [entities, num_heads, out_dim], and α as [edges, num_heads]."""
        count = len(entities)
        own = entities @ self.project[0]  # [num_heads, entities, out_dim]
        # One table holds all that an edge can bring: a neighbour, no second relation, or a relation.
        brought = torch.cat([entities @ self.project[1], F.pad(relations, (0, 0, 1, 0)) @ self.project[2]], 1)
        terms = torch.cat([edges.neighbour[:, None], edges.relations + count + 1], 1)  # [edges, 3]

        def logit_of(projected: Tensor) -> Tensor:
            return torch.einsum("hnd,hd->nh", projected, self.attend).contiguous()

        logits = rows(logit_of(own), edges.centre) + rows(logit_of(brought), terms).sum(1)
        attention = segment_softmax(F.leaky_relu(logits, NEGATIVE_SLOPE), edges.centre, edges.present, count)

        weights = self.dropout(attention)
        starts = 3 * segment_starts(edges.centre, count)
        sums = [
            weighted_sums(table, terms.flatten(), weight.repeat_interleave(3), starts)
            for table, weight in zip(brought, weights.T, strict=True)
        ]
        total = weights.new_zeros(count, weights.shape[1]).index_add(0, edges.centre, weights)
        return torch.stack(sums, 1) + total[..., None] * own.transpose(0, 1), attention


class KBGAT(nn.Module):
    def __init__(
        self,
        num_entities: int,
        num_relations: int,
        *,
        input_dim: int,
        dim: int,
        num_heads: int,
        num_filters: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.entities = nn.Parameter(torch.randn(num_entities, input_dim) / input_dim**0.5)
        self.relations = nn.Parameter(torch.randn(num_relations, input_dim) / input_dim**0.5)
        self.first = AttentionLayer(input_dim, dim // num_heads, num_heads, dropout)
        self.second = AttentionLayer(dim, dim, num_heads, dropout)
        # Starting both at the identity carries TransE's geometry through to the output.
        self.relation_map = nn.Parameter(torch.eye(input_dim, dim))  # W_R
        self.residual = nn.Parameter(torch.eye(input_dim, dim))  # W_E
        self.dropout = nn.Dropout(dropout)
        self.decoder = ConvKB(dim, num_filters)

    def forward(self, edges: EdgeTensors) -> Encoding:
        start = F.normalize(self.entities, dim=1)
        summed, first_attention = self.first(start, self.relations, edges)
        hidden = self.dropout(F.elu(summed).flatten(1))
        relations = self.relations @ self.relation_map
        summed, second_attention = self.second(hidden, relations, edges)
        entities = F.normalize(start @ self.residual + F.elu(summed.mean(1)), dim=1)
        return Encoding(entities, relations, torch.stack([first_attention, second_attention], 1))
