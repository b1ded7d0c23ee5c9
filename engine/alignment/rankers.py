"""The rankers of alignment: NMN, and names alone. Entities are numbered as in the joint graph."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ..graph.graph import Numbers, Vectors
from ..models.nmn import NMN, Adjacency, Comparison, Sample
from ..models.operations import rows
from ..ranking.predictor import Trace
from .search import nearest
from .settings import AlignmentSettings
from .structure import Structure, edges_of, top_neighbours

PAIRS_PER_BLOCK = 256


def build_network(names: Tensor, settings: AlignmentSettings) -> NMN:
    return NMN(
        names,
        neighbourhood_dim=settings.neighbourhood_dim,
        beta=settings.beta,
        matching_temperature=settings.matching_temperature,
        unit_length=settings.unit_length,
    )


def sampling_weights(network: NMN, vectors: Tensor, graph: Adjacency, settings: AlignmentSettings) -> Tensor:
    """p(j|i) for each edge. Zero vectors make all of an entity's neighbours equally likely."""
    return network.sampling_weights(vectors * settings.learned_sampling, graph)


class AlignmentRanker(ABC):
    """Draws up a cheap shortlist, and scores that properly. The given entities may be of either graph."""

    @property
    @abstractmethod
    def size(self) -> int:
        """Of a shortlist."""

    @abstractmethod
    def shortlist(self, given: Tensor, among: Tensor, size: int) -> Tensor:
        """[given, size]"""

    @abstractmethod
    def rescore(self, given: Tensor, candidates: Tensor) -> Tensor:
        """given: [given]; candidates and the result: [given, candidates]."""

    def parts(self, given: Numbers, candidates: Numbers) -> dict[str, Vectors]:
        """Named parts that add up to the scores, if it has any at hand."""
        return {}

    def narrowed(self, sides: Sequence[Numbers]) -> "AlignmentRanker":
        """As if the graphs had only these entities to match."""
        return self

    def best(self, given: Tensor, among: Tensor, at_least: int = 0) -> tuple[Tensor, Tensor]:
        """Each entity's candidates, best first, and their scores: both [given, candidates]."""
        # Sorted, so that ties keep one order.
        candidates = self.shortlist(given, among, min(max(self.size, at_least), len(among))).sort().values
        scores, order = self.rescore(given, candidates).sort(descending=True, stable=True)
        return candidates.gather(1, order), scores


class VectorRanker(AlignmentRanker):
    """Shortlists by cosine, which is one matrix product."""

    def __init__(self, size: int) -> None:
        self._size = size

    @property
    def size(self) -> int:
        return self._size

    @property
    @abstractmethod
    def vectors(self) -> Tensor: ...

    @abstractmethod
    def _score_block(self, given: Tensor, candidates: Tensor) -> Tensor: ...

    def shortlist(self, given: Tensor, among: Tensor, size: int) -> Tensor:
        return nearest(self._directions, given, among, size)[0]

    def rescore(self, given: Tensor, candidates: Tensor) -> Tensor:
        count = max(1, PAIRS_PER_BLOCK // candidates.shape[1])
        return torch.cat(
            [
                torch.cat([self._score_block(ours, some) for some in theirs.split(PAIRS_PER_BLOCK, 1)], 1)
                for ours, theirs in zip(given[:, None].split(count), candidates.split(count), strict=True)
            ]
        )

    @cached_property
    def _directions(self) -> Tensor:
        return F.normalize(self.vectors, dim=1)


class NameRanker(VectorRanker):
    """The score is the cosine of the two name vectors."""

    def __init__(self, names: Tensor, size: int) -> None:
        super().__init__(size)
        self.names = names

    @property
    def vectors(self) -> Tensor:
        return self.names

    def _score_block(self, given: Tensor, candidates: Tensor) -> Tensor:
        return (rows(self.names, candidates) * rows(self.names, given)).sum(2)


class DistanceRanker(NameRanker):
    """NMN before matching: the score is minus the L1 distance of the two entities' vectors."""

    def _score_block(self, given: Tensor, candidates: Tensor) -> Tensor:
        return -(rows(self.vectors, candidates) - rows(self.vectors, given)).abs().sum(2)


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

    def __init__(
        self,
        network: NMN,
        structure: Structure,
        settings: AlignmentSettings,
        removed: Sequence[int] = (),
        sample: Sample | None = None,
    ) -> None:
        super().__init__(settings.candidates)
        self.network = network
        self.structure = structure
        self.settings = settings
        self.removed = removed
        self._given_sample = sample

    def without(self, facts: Sequence[int]) -> "NmnRanker":
        """A ranker that does not read these facts. A sampled neighbour cut off by that leaves a gap."""
        if not facts:
            return self
        return NmnRanker(self.network, self.structure, self.settings, [*self.removed, *facts], self.sample)

    @cached_property
    def graph(self) -> Adjacency:
        return self.structure.adjacency(self.removed)

    @cached_property
    def _vectors(self) -> Tensor:
        return self.network.encode(self.graph)

    @property
    def vectors(self) -> Tensor:
        return self._vectors

    @cached_property
    def sampling_weights(self) -> Tensor:
        return sampling_weights(self.network, self.vectors, self.graph, self.settings)

    @cached_property
    def sample(self) -> Sample:
        count, graph = self.structure.num_entities, self.graph
        if self._given_sample is None:
            # Equal weights leave the choice to the entities' numbers, which would favour the same few.
            priority = self.sampling_weights if self.settings.learned_sampling else self.structure.lots
            size = self.settings.sample_size * self.settings.matching
            return top_neighbours(graph, priority, torch.ones_like(graph.weight), size, count)
        neighbours, weights = self._given_sample
        cut = (graph.centre * count + graph.neighbour)[graph.weight == 0]
        keys = torch.arange(count, device=cut.device)[:, None] * count + neighbours
        return Sample(neighbours, weights * ~torch.isin(keys, cut))

    def _score_block(self, given: Tensor, candidates: Tensor) -> Tensor:
        return -self._compare(given, candidates).distance

    def score_pairs(self, pairs: Numbers) -> Vectors:
        sources, targets = torch.as_tensor(pairs, device=self.structure.device).T
        return self.rescore(sources, targets[:, None])[:, 0].cpu().numpy()

    def score(self, source: int, target: int) -> float:
        """One pair's score, from only the part of the graph that two layers can reach."""
        pair = torch.tensor([source, target], device=self.structure.device)
        sample = self.sample.of(pair)
        read = torch.cat([pair, sample.neighbours.flatten()]).unique()
        near = edges_of(self.graph, torch.cat([read, edges_of(self.graph, read).neighbour]))
        entities = torch.cat([read, near.neighbour, near.centre]).unique()
        local = Adjacency(
            torch.searchsorted(entities, near.centre),
            torch.searchsorted(entities, near.neighbour),
            near.weight,
        )
        vectors = self.network.encode(local, entities)[torch.searchsorted(entities, read)]
        ours, theirs = (
            Sample(torch.searchsorted(read, n.contiguous()), w) for n, w in zip(*sample, strict=True)
        )
        places = torch.searchsorted(read, pair)
        return -float(
            self.network(
                vectors, self.network.gate_terms(vectors), (places[0], places[1]), (ours, theirs)
            ).distance
        )

    def trace(self, source: int, target: int) -> tuple[Trace, Matching]:
        pair = torch.tensor([source, target], device=self.structure.device)
        comparison = self._compare(pair[0], pair[1])
        neighbours, weights = (column.cpu().numpy() for column in self.sample.of(pair))
        ours, theirs = weights > 0
        matching = Matching(
            float(comparison.entity_distance),
            float(comparison.neighbourhood_distance),
            neighbours[0, ours],
            neighbours[1, theirs],
            comparison.source_attention.cpu().numpy()[np.ix_(ours, theirs)],
            comparison.target_attention.cpu().numpy()[np.ix_(theirs, ours)],
        )
        structure = self.structure
        shown = np.isin(structure.edges.centre, [source, target]) & structure.edges.avoid(self.removed)
        joined_by = structure.joined_by[shown]
        # The weight is the neighbour's, so the facts that lead to one neighbour share it.
        attention = self.sampling_weights.cpu().numpy()[joined_by] / np.bincount(joined_by)[joined_by]
        trace = Trace(
            -float(comparison.distance),
            structure.edges.take(shown),
            attention.astype(np.float32)[:, None, None],
        )
        return trace, matching

    @cached_property
    def _gates(self) -> Tensor:
        return self.network.gate_terms(self.vectors)

    def _compare(self, sources: Tensor, targets: Tensor) -> Comparison:
        samples = (self.sample.of(sources), self.sample.of(targets))
        return self.network(self.vectors, self._gates, (sources, targets), samples)
