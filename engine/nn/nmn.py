"""NMN (Wu et al., ACL 2020): two entities match if they, and a sample of their neighbours, do.

As in the authors' code, the GCN has no self loop and a diagonal W, so name similarity holds from the start.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..device import block_size
from .ops import masked_softmax, rows, rows_needed, segment_softmax, segment_starts, weighted_sums

EDGES_PER_BLOCK = 4096
GATE_BIAS = 3.0
NEIGHBOUR_GAIN = 3.0  # Â and the ReLU leave the neighbours' sum about a third as long as a name


class Adjacency(NamedTuple):
    """Â: each pair of neighbours once in each direction."""

    centre: Tensor  # [edges], ascending
    neighbour: Tensor  # [edges]
    weight: Tensor  # [edges]: 1 / √(degree × degree), or zero where the pair has been removed


class Sample(NamedTuple):
    neighbours: Tensor  # [..., sample size]
    weights: Tensor  # [..., sample size]: each one's weight in the aggregation; zero for padding

    def of(self, entities: Tensor) -> "Sample":
        return Sample(rows(self.neighbours, entities), rows(self.weights, entities))


class Comparison(NamedTuple):
    """The two parts add up to the paper's distance."""

    entity_distance: Tensor  # [...]
    neighbourhood_distance: Tensor  # [...]
    source_attention: Tensor  # [..., source sample, target sample]; rows sum to one
    target_attention: Tensor  # [..., target sample, source sample]

    @property
    def distance(self) -> Tensor:
        return self.entity_distance + self.neighbourhood_distance


class HighwayLayer(nn.Module):
    """z = ReLU(Â h W), T = σ(h W_T + b_T), h′ = T ⊙ z + (1 − T) ⊙ h"""

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.diagonal = nn.Parameter(torch.ones(dim))
        self.gate = nn.Linear(dim, dim)

    def forward(self, hidden: Tensor, graph: Adjacency, centres: Tensor | None = None) -> Tensor:
        """For every row of `hidden`, or for the ascending `centres`, whose edges are then all of `graph`."""
        if centres is None:
            own, starts = hidden, segment_starts(graph.centre, len(hidden))
        else:
            own, starts = rows(hidden, centres), torch.searchsorted(graph.centre, centres)
        spread = weighted_sums(hidden, graph.neighbour, graph.weight, starts)
        return torch.lerp(own, (spread * self.diagonal).relu(), self.gate(own).to(own.dtype).sigmoid())


class NMN(nn.Module):
    def __init__(
        self,
        names: Tensor,
        *,
        neighbourhood_dim: int,
        beta: float,
        sampling_temperature: float,
        matching_temperature: float,
        unit_length: bool,
    ) -> None:
        """names: [entities of both graphs, dim], the vectors that entities start from."""
        super().__init__()
        dim = names.shape[1]
        self.beta = beta
        self.sampling_temperature, self.matching_temperature = sampling_temperature, matching_temperature
        self.unit_length = unit_length
        self.entities = nn.Parameter(names.clone())
        self.layers = nn.ModuleList([HighwayLayer(dim), HighwayLayer(dim)])
        self.sampler = nn.Parameter(torch.eye(dim))  # W_s
        self.gate = nn.Parameter(torch.randn(2 * dim, 2 * dim) / (2 * dim) ** 0.5)  # W_gate
        # Small, so that matching starts as a correction to the pretrained distance and does not swamp it.
        self.output = nn.Parameter(torch.randn(2 * dim, neighbourhood_dim) * 0.1 / (2 * dim) ** 0.5)  # W_N

    @torch.no_grad()
    def divide_channels(self) -> None:
        """Start with two gates in five shut, to keep the entity's name, and the rest open to its neighbours'.

        Where every channel mixes the two, an entity looks much like its own neighbours.
        """
        first, second = self.layers
        assert isinstance(first, HighwayLayer) and isinstance(second, HighwayLayer)
        for layer in (first, second):
            layer.gate.weight.zero_()
            layer.gate.bias.fill_(-GATE_BIAS)
        for channel in (2, 3, 4):
            first.gate.bias[channel::5] = GATE_BIAS
        first.diagonal.fill_(NEIGHBOUR_GAIN)

    def encode(self, graph: Adjacency) -> Tensor:
        """The GCN's output h, as [entities, dim]."""
        return self.second_layer(self.layers[0](self.start(), graph), graph)

    def start(self) -> Tensor:
        return F.normalize(self.entities, dim=1)

    def second_layer(self, hidden: Tensor, graph: Adjacency, centres: Tensor | None = None) -> Tensor:
        vectors = self.layers[1](hidden, graph, centres)
        return F.normalize(vectors, dim=1) if self.unit_length else vectors

    def sampling_weights(self, vectors: Tensor, graph: Adjacency) -> Tensor:
        """p(j|i) = softmax(h_i W_s h_jᵀ / temperature) for each edge."""
        centres, places = rows_needed(graph.centre, len(vectors))
        queries = rows(vectors, centres) @ self.sampler
        size = block_size(vectors.device, EDGES_PER_BLOCK, floats_each=3 * vectors.shape[1])
        blocks = zip(places.split(size), graph.neighbour.split(size), strict=True)
        logits = torch.cat([(rows(queries, i) * rows(vectors, j)).sum(1) for i, j in blocks])
        logits = logits / self.sampling_temperature
        return segment_softmax(logits, graph.centre, graph.weight > 0, len(vectors))

    def gate_terms(self, vectors: Tensor) -> Tensor:
        """[ĥ W_gate's term for p itself, its term for each q], as [entities, 2, 2 × dim].

        ĥ_p = [h_p ‖ β(h_p − Σ a_pq h_q)] is linear in h, so this is once an entity, not once a pair.
        """
        for_vector, for_difference = self.gate.chunk(2)
        both = torch.cat([for_vector + self.beta * for_difference, self.beta * for_difference], 1)
        return (vectors @ both).unflatten(1, (2, -1))

    def forward(
        self, vectors: Tensor, gates: Tensor, pairs: tuple[Tensor, Tensor], samples: tuple[Sample, Sample]
    ) -> Comparison:
        """Compare sources with targets, which broadcast against each other. All numbers index `vectors`."""
        ours, theirs = (rows(vectors, sample.neighbours) for sample in samples)
        our_gates, their_gates = (rows(gates, sample.neighbours) for sample in samples)
        similarity = ours @ theirs.mT / self.matching_temperature
        our_attention = masked_softmax(similarity, samples[1].weights[..., None, :] > 0)
        their_attention = masked_softmax(similarity.mT, samples[0].weights[..., None, :] > 0)
        source = self._aggregate(ours, our_gates, samples[0].weights, our_attention, theirs, their_gates)
        target = self._aggregate(theirs, their_gates, samples[1].weights, their_attention, ours, our_gates)
        entity_distance = (rows(vectors, pairs[0]) - rows(vectors, pairs[1])).abs().sum(-1)
        neighbourhood_distance = ((source - target) @ self.output).abs().sum(-1)
        return Comparison(entity_distance, neighbourhood_distance, our_attention, their_attention)

    def _aggregate(
        self,
        own: Tensor,
        own_gates: Tensor,
        weights: Tensor,
        attention: Tensor,
        other: Tensor,
        other_gates: Tensor,
    ) -> Tensor:
        """Σ σ(ĥ_p W_gate) ⊙ ĥ_p. Facing no neighbours at all, m_p is h_p: nothing matched it."""
        difference = self.beta * (own - attention @ other)
        for_vector, for_difference = (
            (own_gates[..., 0, :] - attention @ other_gates[..., 1, :]).sigmoid().chunk(2, -1)
        )
        weights = weights[..., None, :]
        halves = weights @ (for_vector * own), weights @ (for_difference * difference)
        return torch.cat(halves, -1).squeeze(-2)
