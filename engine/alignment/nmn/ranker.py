"""NMN as a ranker: over the whole graph, and with some facts taken out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from ...graph.graph import Numbers, Vectors
from ...nn.nmn import NMN, Adjacency, Comparison, Sample
from ...nn.ops import rows
from ...predictor import Trace
from ..rankers import VectorRanker
from ..settings import AlignmentSettings
from .structure import Structure, top_neighbours

FEW_ENTITIES = 256  # for more, all that a removal touches is encoded once


def build_network(names: Tensor, settings: AlignmentSettings) -> NMN:
    return NMN(
        names,
        neighbourhood_dim=settings.neighbourhood_dim,
        beta=settings.beta,
        sampling_temperature=settings.sampling_temperature,
        matching_temperature=settings.matching_temperature,
        unit_length=settings.unit_length,
    )


def sampling_weights(network: NMN, vectors: Tensor, graph: Adjacency, settings: AlignmentSettings) -> Tensor:
    """p(j|i) for each edge. Zero vectors make all of an entity's neighbours equally likely."""
    return network.sampling_weights(vectors if settings.learned_sampling else 0 * vectors, graph)


@dataclass(frozen=True)
class Matching:
    """How NMN compared two sampled neighbourhoods."""

    entity_distance: float
    neighbourhood_distance: float
    source_sample: Numbers
    target_sample: Numbers
    source_attention: Vectors  # [source sample, target sample]
    target_attention: Vectors  # [target sample, source sample]


class NmnRanker(VectorRanker):
    """The score is minus NMN's distance, which is the same in both directions."""

    removed: Sequence[int] = ()

    def __init__(self, network: NMN, structure: Structure, settings: AlignmentSettings) -> None:
        super().__init__(settings.candidates, settings.shortlist)
        self.network, self.structure, self.settings = network, structure, settings

    def without(self, facts: Sequence[int], values: Sequence[int] = ()) -> "NmnRanker":
        return _Reduced(self, facts) if facts else self

    def score_pairs(self, pairs: Numbers) -> Vectors:
        sources, targets = self._tensor(pairs).T
        return self.rescore(sources, targets[:, None])[:, 0].cpu().numpy()

    def trace(self, source: int, target: int) -> tuple[Trace, Matching]:
        ends, structure = np.array([source, target]), self.structure
        pair = self._tensor(ends)
        comparison = self._compare(pair[0], pair[1])
        neighbours, weights = (column.cpu().numpy() for column in self._sample_of(pair))
        ours, theirs = weights > 0
        matching = Matching(
            float(comparison.entity_distance),
            float(comparison.neighbourhood_distance),
            neighbours[0, ours],
            neighbours[1, theirs],
            comparison.source_attention.cpu().numpy()[np.ix_(ours, theirs)],
            comparison.target_attention.cpu().numpy()[np.ix_(theirs, ours)],
        )
        own = structure.around(ends)
        graph = structure.adjacency(self.removed, own)
        by_neighbour = sampling_weights(self.network, self.vectors, graph, self.settings).cpu().numpy()
        shown = np.isin(structure.joined_by, own)
        shown[structure.edges.standing_on(self.removed)] = False
        # The weight is the neighbour's, so the facts that lead to one neighbour share it.
        place = np.searchsorted(own, structure.joined_by[shown])
        attention = (by_neighbour[place] / np.bincount(place)[place]).astype(np.float32)
        edges = structure.edges.take(np.flatnonzero(shown))
        return Trace(-float(comparison.distance), edges, attention[:, None, None]), matching

    @cached_property
    def _graph(self) -> Adjacency:
        return self.structure.adjacency()

    @cached_property
    def vectors(self) -> Tensor:  # type: ignore[override]
        return self.network.encode(self._graph)

    @cached_property
    def _before_second_layer(self) -> tuple[Tensor, Tensor]:
        """The input of each of the two layers. Only a removal needs them."""
        start = self.network.start()
        return start, self.network.layers[0](start, self._graph)

    @cached_property
    def _gates(self) -> Tensor:
        return self.network.gate_terms(self.vectors)

    @cached_property
    def _sample(self) -> Sample:
        graph, settings = self._graph, self.settings
        # Equal weights would leave the choice to the entities' numbers, which would favour the same few.
        learned = settings.learned_sampling
        priority = self.network.sampling_weights(self.vectors, graph) if learned else self.structure.lots
        size = settings.sample_size if settings.matching else 0
        return top_neighbours(
            graph, priority, torch.ones_like(graph.weight), size, self.structure.num_entities
        )

    @property
    def _floats_per_pair(self) -> int:
        return 32 * self.settings.sample_size * self.settings.dim

    def _sample_of(self, entities: Tensor) -> Sample:
        return self._sample.of(entities)

    def _score_block(self, given: Tensor, candidates: Tensor) -> Tensor:
        return -self._compare(given, candidates).distance

    def _compare(self, sources: Tensor, targets: Tensor) -> Comparison:
        samples = (self._sample_of(sources), self._sample_of(targets))
        return self.network(self.vectors, self._gates, (sources, targets), samples)

    def _tensor(self, numbers: Numbers) -> Tensor:
        return torch.as_tensor(numbers, device=self.structure.device)


class _Reduced(NmnRanker):
    """Works out only the vectors that a removal changes. A sampled neighbour cut off by it leaves a gap."""

    def __init__(self, whole: NmnRanker, removed: Sequence[int]) -> None:
        super().__init__(whole.network, structure := whole.structure, whole.settings)
        self._whole, self.removed = whole, removed
        cut = structure.cut_by(removed)
        self._cut = self._tensor(structure.centre[cut] * structure.num_entities + structure.neighbour[cut])
        # An entity's degree is in the weight of each of its edges, so its neighbours change with it.
        self._moved_by_first = structure.and_neighbours(structure.centre[cut])

    @cached_property
    def vectors(self) -> Tensor:  # type: ignore[override]
        moved = self.structure.and_neighbours(self._moved_by_first)
        return self._whole.vectors.index_copy(0, self._tensor(moved), self._encode(moved))

    def _encode(self, entities: Numbers) -> Tensor:
        """The entities must be in ascending order."""
        structure, (start, first) = self.structure, self._whole._before_second_layer
        needed = structure.and_neighbours(entities)
        stale, _, places = np.intersect1d(self._moved_by_first, needed, True, return_indices=True)
        inner, outer = (
            structure.adjacency(self.removed, structure.around(some)) for some in (stale, entities)
        )
        table = self._tensor(needed)
        hidden = rows(first, table)
        hidden[self._tensor(places)] = self.network.layers[0](start, inner, self._tensor(stale))
        centre, neighbour, centres = (
            torch.searchsorted(table, numbers)
            for numbers in (outer.centre, outer.neighbour, self._tensor(entities))
        )
        return self.network.second_layer(hidden, Adjacency(centre, neighbour, outer.weight), centres)

    def _sample_of(self, entities: Tensor) -> Sample:
        neighbours, weights = self._whole._sample_of(entities)
        keys = entities[..., None] * self.structure.num_entities + neighbours
        return Sample(neighbours, weights * ~torch.isin(keys, self._cut))

    def _compare(self, sources: Tensor, targets: Tensor) -> Comparison:
        ours, theirs = self._sample_of(sources), self._sample_of(targets)
        columns = (sources, targets, ours.neighbours, theirs.neighbours)
        read = torch.cat([column.flatten() for column in columns]).unique()
        vectors = self._encode(read.cpu().numpy()) if len(read) <= FEW_ENTITIES else rows(self.vectors, read)
        gates = rows(self._whole._gates, read)
        changed = (vectors != rows(self._whole.vectors, read)).any(1)
        gates[changed] = self.network.gate_terms(vectors[changed])
        source, target, our_sample, their_sample = (torch.searchsorted(read, c.contiguous()) for c in columns)
        samples = (Sample(our_sample, ours.weights), Sample(their_sample, theirs.weights))
        return self.network(vectors, gates, (source, target), samples)
