"""FSRL as a scorer. The query's right examples are its references."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import torch
from torch import Tensor

from ...caching import cached
from ...device import block_size
from ...graph.graph import EVERYONE, Numbers, Which
from ...graph.index import GraphIndex
from ...graph.view import GraphView
from ...nn.fsrl import FSRL, ReferenceSet
from ...predictor import Trace
from ..evaluate import mean_reciprocal_rank
from ..query import Query
from ..scorer import Scorer, Setup, Training, Weights, load_network
from .settings import FewShotSettings
from .training import FsrlTraining, NeighbourTable, build_network, derive_missing_relations

PAIRS_PER_BLOCK = 2048
ENTITIES_PER_BLOCK = 512


class FsrlScorer(Scorer):
    name = "fsrl"
    start_weight = 0.1
    entity_table = "neighbours.entity_vectors"
    is_papers_model = is_distributed = is_costly = True

    def __init__(self, network: FSRL, settings: FewShotSettings, device: torch.device) -> None:
        super().__init__(device)
        self.network, self.settings = network, settings

    @classmethod
    def train(cls, training: Training) -> Weights:
        own, stopping = FsrlTraining(training), training.validation.stopping

        def validate() -> float:
            return mean_reciprocal_rank(cls(own.network, own.settings, own.device), training.view, stopping)

        own.pretrain_vectors()
        own.train(validate if stopping else None)
        return Weights(own.network.state_dict())

    @classmethod
    def restore(cls, weights: Weights, setup: Setup) -> Self:
        network = build_network(setup.graph, setup.settings)
        load_network(network, weights, 0, setup.device)
        derive_missing_relations(network, setup.graph)
        return cls(network, setup.settings, setup.device)

    def score(self, graph: GraphView, query: Query, candidates: Which = EVERYONE) -> Tensor:
        references, heads = self.references(graph, query), self.encoded(graph, query.entities)[:, None]
        pairs = block_size(self.device, PAIRS_PER_BLOCK, floats_each=48 * self.settings.dim)
        blocks = self.encoded(graph, np.arange(graph.index.size)[candidates]).split(
            max(1, pairs // len(heads))
        )
        return torch.cat([self.network(heads, tails, references) for tails in blocks], 1)

    def as_logits(self, scores: Tensor) -> Tensor:
        return scores * self.settings.dim**-0.5

    def trace(self, graph: GraphView, query: Query, answer: int) -> Trace:
        ends, table = [*query.given, answer], self._intact(graph.index)[0]
        references = self.references(graph, query)
        (head, tail), attention = self.network.neighbours(
            table.around(self._tensor(ends), self._tensor(graph.hidden))
        )
        edges = table.edges.around(ends)
        weights = attention.cpu().numpy()[(edges.centre == answer).astype(int), edges.places()]
        kept, score = edges.avoid(graph.hidden), float(self.network(head, tail, references))
        return Trace(score, edges.take(kept), weights[kept, None, None], references.weights.cpu().numpy())

    def references(self, graph: GraphView, query: Query) -> ReferenceSet:
        return self.network.summarise(self.encoded(graph, query.right_pairs.ravel()).unflatten(0, (-1, 2)))

    def encoded(self, graph: GraphView, entities: Numbers) -> Tensor:
        """[entities, dim]. Only those that have lost a neighbour are encoded again."""
        table, intact = self._intact(graph.index)
        vectors, losing = (
            intact[self._tensor(entities)],
            table.edges.centre[table.edges.standing_on(graph.hidden)],
        )
        if len(stale := np.flatnonzero(np.isin(entities, losing))):
            around = table.around(self._tensor(entities[stale]), self._tensor(graph.hidden))
            vectors[self._tensor(stale)] = self.network.neighbours(around)[0]
        return vectors

    @cached(2)  # the graph that answers read, and one other
    def _intact(self, index: GraphIndex) -> tuple[NeighbourTable, Tensor]:
        table = NeighbourTable(index, self.settings.neighbours, self.device)
        floats_each = 6 * table.facts.shape[1] * self.settings.dim
        blocks = torch.arange(index.size, device=self.device).split(
            block_size(self.device, ENTITIES_PER_BLOCK, floats_each)
        )
        return table, torch.cat([self.network.neighbours(table.around(block))[0] for block in blocks])

    def _tensor(self, numbers: Numbers | Sequence[int]) -> Tensor:
        return torch.as_tensor(numbers, dtype=torch.int64, device=self.device)
