"""FSRL (Zhang et al., AAAI 2020): how well does a pair of entities match a few reference pairs?

As in the authors' code, both attentions have an inner tanh, and a pair passes through a residual block.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from .ops import masked_softmax, rows


class Neighbourhoods(NamedTuple):
    entity: Tensor  # [entities]
    relations: Tensor  # [entities, neighbours]
    neighbours: Tensor  # [entities, neighbours]
    present: Tensor  # [entities, neighbours]; false for padding and for hidden facts


class ReferenceSet(NamedTuple):
    summary: Tensor  # s: [width]
    weights: Tensor  # β: [references]
    reconstruction: Tensor  # L_re


class Modules(NamedTuple):
    """Switch one off for the paper's ablation of it. A mean takes the place of an attention."""

    neighbour_attention: bool = True
    autoencoder: bool = True
    reference_attention: bool = True
    decoder: bool = True
    matching_steps: int = 2  # with none, the score is E · s


def _attention_logit(in_dim: int, dim: int) -> nn.Sequential:
    """uᵀ tanh(W x + b)"""
    return nn.Sequential(nn.Linear(in_dim, dim), nn.Tanh(), nn.Linear(dim, 1, bias=False), nn.Flatten(-2))


class NeighbourEncoder(nn.Module):
    """α = softmax(uᵀ tanh(W[e_r ‖ e_t] + b)), f(h) = tanh(Σ α e_t), over frozen pretrained vectors."""

    entity_vectors: Tensor
    relation_vectors: Tensor

    def __init__(
        self, num_entities: int, num_relations: int, dim: int, dropout: float, own_vector: bool, attend: bool
    ) -> None:
        super().__init__()
        self.register_buffer("entity_vectors", torch.zeros(num_entities, dim))
        self.register_buffer("relation_vectors", torch.zeros(num_relations, dim))
        self.logit = _attention_logit(2 * dim, dim) if attend else None
        self.dropout = nn.Dropout(dropout)
        # The paper's f ties entities that have the same neighbours, and hardly tells a city from a currency.
        # These weigh in the entity's own vector, and its attended relations' vectors, inside the tanh.
        self.own = nn.Parameter(torch.cat([torch.eye(dim) / 2, torch.eye(dim)])) if own_vector else None

    def forward(self, around: Neighbourhoods) -> tuple[Tensor, Tensor]:
        """f as [entities, dim], and α as [entities, neighbours]."""
        neighbours = self.dropout(rows(self.entity_vectors, around.neighbours))
        relations = rows(self.relation_vectors, around.relations)
        logits = self.logit(torch.cat([relations, neighbours], -1)) if self.logit else 0 * relations[..., 0]
        attention = masked_softmax(logits, around.present)
        summed = (attention[:, None] @ neighbours).squeeze(1)
        if self.own is not None:
            itself = self.dropout(rows(self.entity_vectors, around.entity))
            summed = summed + torch.cat([itself, (attention[:, None] @ relations).squeeze(1)], 1) @ self.own
        return summed.tanh(), attention


class PairEncoder(nn.Module):
    """E = LayerNorm(x + W₂ ReLU(W₁ x)) for x = [f(h) ‖ f(t)]. Heads and tails broadcast."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.expand = nn.Linear(width, 2 * width)
        self.contract = nn.Linear(2 * width, width)
        self.norm = nn.LayerNorm(width)

    @torch.no_grad()
    def start_from_agreement(self) -> None:
        """Set the weights so that E's first half is (|h + t| − |h − t|) / 4, how far head and tail agree.

        Left to itself the block learns the training relations by heart and a new one hardly depends on the
        head. From this start, E · s asks whether a pair agrees in the dimensions where the references do.
        """
        identity = torch.eye(self.contract.out_features // 2, device=self.contract.weight.device)
        sums = identity.new_tensor([[1, 1], [-1, -1], [1, -1], [-1, 1]])
        # The four ReLUs also add up to h, which is taken off to cancel the residual's.
        agreement, head = identity.new_tensor([[1, 1, -1, -1], [1, -1, 1, -1]])
        first_half = torch.stack([agreement / 4 - head / 2, torch.zeros_like(head)])
        for layer, pattern in ((self.expand, sums), (self.contract, first_half)):
            layer.weight.copy_(torch.kron(pattern, identity))
            layer.bias.zero_()

    def forward(self, head: Tensor, tail: Tensor) -> Tensor:
        for_head, for_tail = self.expand.weight.chunk(2, 1)
        hidden = (head @ for_head.T + self.expand.bias + tail @ for_tail.T).relu()
        return self.norm(self.contract(hidden) + torch.cat(torch.broadcast_tensors(head, tail), -1))


class ReferenceAggregator(nn.Module):
    """A recurrent autoencoder over the references: m′ = m + E, β = softmax(uᵀ tanh(W m′ + b)), s = Σ β m′."""

    def __init__(self, width: int, modules: Modules) -> None:
        super().__init__()
        self.encoder = nn.LSTMCell(width, width) if modules.autoencoder else None
        self.decoder = nn.LSTMCell(width, width) if modules.autoencoder and modules.decoder else None
        attend = modules.autoencoder and modules.reference_attention
        self.logit = _attention_logit(width, width // 2) if attend else None

    def forward(self, pairs: Tensor) -> ReferenceSet:
        """pairs: [references, width], for any number of references."""
        hidden, reconstruction = pairs, pairs.new_zeros(())
        if self.encoder:
            state, encoded = None, []
            for pair in pairs.split(1):
                state = self.encoder(pair, state)
                encoded.append(state[0])
            hidden = torch.cat(encoded) + pairs
        if self.decoder:
            decoded = [encoded[-1]]
            for _ in encoded:
                state = self.decoder(decoded[-1], state)
                decoded.append(state[0])
            reconstruction = (torch.cat(decoded[1:]) - pairs.flip(0)).square().sum()
        weights = (self.logit(hidden) if self.logit else pairs.new_zeros(len(pairs))).softmax(0)
        return ReferenceSet(weights @ hidden, weights, reconstruction)


class Matcher(nn.Module):
    """g′, c = LSTM(E, [g ‖ s], c) and g = g′ + E, from a state of zeros. The score is the last g · s.

    The paper's cell is as wide as [g ‖ s], but only the first half of its output is ever read, and an LSTM's
    units do not mix. So only that half is kept, and the terms that repeat are computed once.
    """

    def __init__(self, width: int, steps: int) -> None:
        super().__init__()
        self.steps = steps
        self.from_query = nn.Linear(width, 4 * width)
        self.from_state = nn.Linear(width, 4 * width, bias=False)
        self.from_summary = nn.Linear(width, 4 * width, bias=False)

    def forward(self, query: Tensor, summary: Tensor) -> Tensor:
        """query: [..., width]; summary: [width]. Returns [...]."""
        gates = from_query = self.from_query(query)
        matched, cell = query, None
        for _ in range(self.steps):
            if cell is not None:
                gates = from_query + self.from_state(matched) + self.from_summary(summary)
            admit, keep, update, emit = gates.chunk(4, -1)
            admitted = admit.sigmoid() * update.tanh()
            cell = admitted if cell is None else admitted + keep.sigmoid() * cell
            matched = emit.sigmoid() * cell.tanh() + query
        return matched @ summary


class FSRL(nn.Module):
    def __init__(
        self,
        num_entities: int,
        num_relations: int,
        *,
        dim: int,
        dropout: float,
        own_vector: bool,
        modules: Modules,
    ) -> None:
        super().__init__()
        self.neighbours = NeighbourEncoder(
            num_entities, num_relations, dim, dropout, own_vector, modules.neighbour_attention
        )
        self.pairs = PairEncoder(2 * dim)
        self.aggregator = ReferenceAggregator(2 * dim, modules)
        self.matcher = Matcher(2 * dim, modules.matching_steps) if modules.matching_steps else None

    def summarise(self, references: Tensor) -> ReferenceSet:
        """references: [references, 2, dim], the encoded head and tail of each."""
        return self.aggregator(self.pairs(references[:, 0], references[:, 1]))

    def forward(self, head: Tensor, tail: Tensor, references: ReferenceSet) -> Tensor:
        """head, tail: [..., dim], encoded, broadcasting against each other. Returns [...]."""
        query = self.pairs(head, tail)
        return self.matcher(query, references.summary) if self.matcher else query @ references.summary
