"""The rankers of alignment: NMN, and names alone. Entities are numbered as in the joint graph."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ..graph.graph import Numbers, Vectors
from ..models.nmn import NMN, Adjacency, Comparison, Sample
from ..ranking.predictor import Trace
from .settings import AlignmentSettings
from .structure import Structure, edges_of, top_neighbours

SOURCES_PER_BLOCK = 256
PAIRS_PER_BLOCK = 256


def build_network(names: Tensor, settings: AlignmentSettings) -> NMN:
    return NMN(
        names,
        neighbourhood_dim=settings.neighbourhood_dim,
        beta=settings.beta,
        matching_temperature=settings.matching_temperature,
        unit_length=settings.unit_length,
    )


class AlignmentRanker(ABC):
    """Shortlists by cosine, which is one matrix product, and then scores the shortlist properly."""

    @property
    @abstractmethod
    def vectors(self) -> Tensor: ...

    @abstractmethod
    def rescore(self, sources: Tensor, candidates: Tensor) -> Tensor:
        """sources: [sources]; candidates and the result: [sources, candidates]."""

    def shortlists(
        self, sources: Tensor, targets: Tensor, size: int
    ) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """By block of sources: cosines to all `targets`, the shortlist's places among them, its scores."""
        directions = F.normalize(self.vectors[targets], dim=1)
        for block in sources.split(SOURCES_PER_BLOCK):
            cosines = F.normalize(self.vectors[block], dim=1) @ directions.T
            places = (
                cosines.topk(min(size, len(targets))).indices.sort().values
            )  # so that ties keep one order
            yield cosines, places, self.rescore(block, targets[places])

    def best(self, sources: Tensor, targets: Tensor, size: int) -> tuple[Tensor, Tensor]:
        """Each source's candidates, best first, and their scores: both [sources, size]."""
        blocks = [(targets[places], scores) for _, places, scores in self.shortlists(sources, targets, size)]
        candidates, scores = (torch.cat(column) for column in zip(*blocks, strict=True))
        scores, order = scores.sort(descending=True, stable=True)
        return candidates.gather(1, order), scores

    def standings(self, sources: Tensor, targets: Tensor, size: int) -> Iterator[Tensor]:
        """By block of sources, values that order all `targets`: the shortlist, then the rest by cosine."""
        for cosines, places, scores in self.shortlists(sources, targets, size):
            yield (cosines - 2 + scores.amin(1, keepdim=True)).scatter(1, places, scores)


class NameRanker(AlignmentRanker):
    """The score is the cosine of the two name vectors."""

    def __init__(self, names: Tensor) -> None:
        self.names = names

    @property
    def vectors(self) -> Tensor:
        return self.names

    def rescore(self, sources: Tensor, candidates: Tensor) -> Tensor:
        return (self.names[candidates] @ self.names[sources, :, None]).squeeze(2)


class DistanceRanker(NameRanker):
    """NMN before matching: the score is minus the L1 distance of the two entities' vectors."""

    def rescore(self, sources: Tensor, candidates: Tensor) -> Tensor:
        return -(self.vectors[candidates] - self.vectors[sources, None]).abs().sum(2)


@dataclass(frozen=True)
class Matching:
    """How NMN compared two sampled neighbourhoods."""

    entity_distance: float
    neighbourhood_distance: float
    source_sample: Numbers
    target_sample: Numbers
    source_attention: Vectors  # [source sample, target sample]
    target_attention: Vectors  # [target sample, source sample]


class NmnRanker(AlignmentRanker):
    """The score is minus NMN's distance."""

    def __init__(
        self,
        network: NMN,
        structure: Structure,
        sample_size: int,
        removed: Sequence[int] = (),
        sample: Sample | None = None,
    ) -> None:
        self.network = network
        self.structure = structure
        self.sample_size = sample_size
        self.removed = removed
        self._given_sample = sample

    def without(self, facts: Sequence[int]) -> "NmnRanker":
        """A ranker that does not read these facts. A sampled neighbour cut off by that leaves a gap."""
        if not facts:
            return self
        return NmnRanker(self.network, self.structure, self.sample_size, [*self.removed, *facts], self.sample)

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
        return self.network.sampling_weights(self.vectors, self.graph)

    @cached_property
    def sample(self) -> Sample:
        count, graph = self.structure.num_entities, self.graph
        if self._given_sample is None:
            return top_neighbours(
                graph, self.sampling_weights, torch.ones_like(graph.weight), self.sample_size, count
            )
        neighbours, weights = self._given_sample
        cut = (graph.centre * count + graph.neighbour)[graph.weight == 0]
        keys = torch.arange(count, device=cut.device)[:, None] * count + neighbours
        return Sample(neighbours, weights * ~torch.isin(keys, cut))

    def rescore(self, sources: Tensor, candidates: Tensor) -> Tensor:
        count = max(1, PAIRS_PER_BLOCK // candidates.shape[1])
        scores = []
        for ours, block in zip(sources[:, None].split(count), candidates.split(count), strict=True):
            scores.append(
                torch.cat(
                    [-self._compare(ours, some).distance for some in block.split(PAIRS_PER_BLOCK, 1)], 1
                )
            )
        return torch.cat(scores)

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
