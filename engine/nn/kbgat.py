"""KBGAT (Nathani et al., ACL 2019): two layers of attention over a graph's edges, read by ConvKB.

For an edge from j to i with relation k: c = W₁[h_i ‖ h_j ‖ g_k], α = softmax over i's edges of
LeakyReLU(w₂ · c), and h′_i = ELU(Σ α c). A two-hop edge's g is the sum of its two relations' vectors.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .convkb import ConvKB
from .embeddings import ComplExDecoder
from .ops import dropout, product, rows, segment_softmax, segment_sums
from .sparse import Pattern

NEGATIVE_SLOPE = 0.2


class Wiring:
    """The edges, as terms: each brings its neighbour and its relation, and a two-hop edge a second one."""

    def __init__(
        self, centre: Tensor, neighbour: Tensor, relations: Tensor, num_entities: int, num_relations: int
    ) -> None:
        """centre, neighbour: [edges]; relations: [edges, 2], where a one-hop edge's second is -1."""
        self.centre = centre
        self.two_hop = (relations[:, 1] >= 0).nonzero()[:, 0]
        # Rows of one table, which holds the entities and then the relations.
        self.neighbour, self.relation = neighbour, relations[:, 0].int() + num_entities
        self.second_relation = relations[self.two_hop, 1] + num_entities
        self.pattern = Pattern(
            self.for_each_term(centre),
            torch.cat([self.neighbour, self.relation, self.second_relation]),
            (num_entities, num_entities + num_relations),
        )

    def for_each_term(self, of_edges: Tensor) -> Tensor:
        return torch.cat([of_edges, of_edges, rows(of_edges, self.two_hop)])

    def sum_of_terms(self, table: Tensor) -> Tensor:
        """Add up the table's values for each edge's terms: [entities + relations] → [edges]."""
        first = rows(table, self.neighbour) + rows(table, self.relation)
        return first.index_add_(0, self.two_hop, rows(table, self.second_relation))


class Encoding(NamedTuple):
    entities: Tensor  # [entities, dim]
    relations: Tensor  # [relations, dim]
    attention: list[list[Tensor]]  # by layer, then by head: [edges]
    hidden: Tensor  # [entities, dim], after the first layer


class AttentionLayer(nn.Module):
    """W₁ splits into three blocks, so entities and relations are projected once instead of once an edge."""

    def __init__(self, in_dim: int, out_dim: int, num_heads: int, dropout: float, attention: bool) -> None:
        super().__init__()
        self.project = nn.Parameter(torch.randn(3, num_heads, in_dim, out_dim) / (3 * in_dim) ** 0.5)  # W₁
        attend = torch.randn(num_heads, out_dim) / out_dim**0.5
        self.attend = nn.Parameter(attend * attention, requires_grad=attention)  # w₂; zero weighs all alike
        self.dropout = dropout

    def forward(
        self, entities: Tensor, relations: Tensor, wiring: Wiring, present: Tensor
    ) -> tuple[list[Tensor], list[Tensor]]:
        """For each head, Σ α c as [entities, out_dim], and α as [edges]."""
        sums, attention = [], []
        for (for_own, for_neighbour, for_relation), attend in zip(
            self.project.unbind(1), self.attend, strict=True
        ):
            own = product(entities, for_own)
            brought = torch.cat([product(entities, for_neighbour), product(relations, for_relation)])
            with torch.autocast(own.device.type, enabled=False):
                logits = rows(own @ attend, wiring.centre) + wiring.sum_of_terms(brought @ attend)
            alpha = segment_softmax(F.leaky_relu(logits, NEGATIVE_SLOPE), wiring.centre, present, len(own))
            weights = dropout(alpha, self.dropout, self.training)
            total = segment_sums(weights, wiring.centre, len(own))
            sums.append(
                wiring.pattern.times(wiring.for_each_term(weights), brought).addcmul(total[:, None], own)
            )
            attention.append(alpha)
        return sums, attention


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
        input_dropout: float = 0.0,
        attention: bool = True,
        edge_relations: bool = True,
        second_decoder: bool = False,
    ) -> None:
        super().__init__()
        self.entities = nn.Parameter(torch.randn(num_entities, input_dim) / input_dim**0.5)
        self.relations = nn.Parameter(torch.randn(num_relations, input_dim) / input_dim**0.5)
        self.first = AttentionLayer(input_dim, dim // num_heads, num_heads, dropout, attention)
        self.second = AttentionLayer(dim, dim, num_heads, dropout, attention)
        # Starting both at the identity carries TransE's geometry through to the output.
        self.relation_map = nn.Parameter(torch.eye(input_dim, dim))  # W_R
        self.residual = nn.Parameter(torch.eye(input_dim, dim))  # W_E
        self.dropout, self.input_dropout = dropout, input_dropout
        self.edge_relations = edge_relations
        self.decoder = ConvKB(dim, num_filters)
        self.second_decoder = ComplExDecoder(num_relations, dim) if second_decoder else None

    def forward(self, wiring: Wiring, present: Tensor) -> Encoding:
        """present: [edges]. False hides an edge, with no change of shape to wait on a GPU for."""
        start = dropout(F.normalize(self.entities, dim=1), self.input_dropout, self.training)
        hidden, first_attention = self.first_layer(start, wiring, present)
        relations = product(self.relations, self.relation_map)
        entities, second_attention = self.second_layer(start, hidden, relations, wiring, present)
        return Encoding(entities, relations, [first_attention, second_attention], hidden)

    def start_of(self, entities: Tensor) -> Tensor:
        return F.normalize(rows(self.entities, entities), dim=1)

    def first_layer(self, start: Tensor, wiring: Wiring, present: Tensor) -> tuple[Tensor, list[Tensor]]:
        sums, attention = self.first(start, self.relations * self.edge_relations, wiring, present)
        return dropout(F.elu(torch.cat(sums, 1)), self.dropout, self.training), attention

    def second_layer(
        self, start: Tensor, hidden: Tensor, relations: Tensor, wiring: Wiring, present: Tensor
    ) -> tuple[Tensor, list[Tensor]]:
        sums, attention = self.second(hidden, relations * self.edge_relations, wiring, present)
        entities = product(start, self.residual) + F.elu(sum(sums[1:], sums[0]) / len(sums))
        return F.normalize(entities, dim=1), attention
