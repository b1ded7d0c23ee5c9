"""The two scorers on KBGAT's encoder: the paper's ConvKB, and a ComplEx decoder that is trained beside it."""

from abc import abstractmethod
from collections.abc import Callable
from functools import lru_cache
from typing import Self

import numpy as np
import torch
from torch import Tensor

from ...graph.graph import EVERYONE, Numbers, Which
from ...graph.index import GraphIndex
from ...graph.view import GraphView, Removals
from ...nn.convkb_fast import SortedTails, score_tails
from ...predictor import Trace
from ..evaluate import mean_reciprocal_rank
from ..query import Query
from ..scorer import Scorer, Setup, Training, Weights, load_network
from .encoded import EncodedGraph, MessageGraph, build_network
from .training import KbgatTraining

PANEL = 32  # entities are numbered at random, so the first ones are a sample
FEW_ENTITIES = 17  # for more, it is quicker to encode the whole graph
EDGES_PER_BLOCK = 100_000  # of the entities asked about, over all the block's removals
UNMET_SPREAD = 0.1  # about that of a starting vector

Tails = Tensor | SortedTails


class _DecoderScorer(Scorer):
    """A decoder's score, less its mean over a fixed panel of entities.

    Training fixes only the differences between one question's scores. Without the panel, a fact would seem
    to have an effect when it merely moves all of them.
    """

    is_papers_model = True

    def __init__(self, encoded: Callable[[GraphIndex], EncodedGraph], device: torch.device) -> None:
        super().__init__(device)
        self.encoded = encoded

    def score(self, graph: GraphView, query: Query, candidates: Which = EVERYONE) -> Tensor:
        encoded, count = self.encoded(graph.index), len(query.given)
        if not isinstance(candidates, slice) and count + len(candidates) <= FEW_ENTITIES:
            vectors = encoded.few((*query.given, *candidates.tolist()), (graph.hidden,)).vectors[0]
            return self._against_panel(encoded, query, vectors[:count], vectors[count:])
        encoding, tails = encoded.without(graph.hidden)
        given = encoding.entities[torch.as_tensor(query.entities, device=self.device)]
        return self._against_panel(encoded, query, given, tails)[:, candidates]

    def score_without(
        self, graph: GraphView, query: Query, candidates: Numbers, removals: Removals
    ) -> Tensor:
        encoded, entities = self.encoded(graph.index), (*query.given, *candidates.tolist())
        hidden = tuple(graph.without(facts).hidden for facts in removals)
        size = 1 + EDGES_PER_BLOCK // (1 + len(encoded.messages.edges.around(entities)))
        blocks = (hidden[start : start + size] for start in range(0, len(hidden), size))
        vectors = torch.cat([encoded.few(entities, block).vectors for block in blocks])
        return self._against_panel(encoded, query, vectors[:, 0], vectors[:, 1:])

    def trace(self, graph: GraphView, query: Query, answer: int) -> Trace:
        score = float(self.score(graph, query, np.array([answer])))
        _, edges, attention = self.encoded(graph.index).few((*query.given, answer), (graph.hidden,))
        kept = edges.avoid(graph.hidden)
        return Trace(score, edges.take(kept), attention.cpu().numpy()[kept])

    def _against_panel(self, encoded: EncodedGraph, query: Query, given: Tensor, tails: Tails) -> Tensor:
        relation, panel = query.directed_relation, encoded.intact.entities[:PANEL]
        own, usual = (self._decode(encoded, given, relation, each) for each in (tails, panel))
        return own - usual.mean(1, keepdim=True)

    @abstractmethod
    def _decode(self, encoded: EncodedGraph, given: Tensor, relation: int, tails: Tails) -> Tensor:
        """given: [given, dim]; tails: [tails, dim], or [given, tails, dim]. Returns [given, tails]."""


class KbgatScorer(_DecoderScorer):
    name = "kbgat"
    start_weight = 0.2
    entity_table = "entities"
    is_distributed = True

    @classmethod
    def train(cls, training: Training) -> Weights:
        def validate(encoded: EncodedGraph) -> float:
            scorer = cls(lambda _: encoded, training.trainer.device)
            return mean_reciprocal_rank(scorer, training.view, training.validation.stopping)

        own = KbgatTraining(training, validate if training.validation.stopping else None)
        own.run()
        return Weights(own.network.state_dict())

    @classmethod
    def restore(cls, weights: Weights, setup: Setup) -> Self:
        graph, settings, device, _ = setup
        network = build_network(graph, settings)
        load_network(network, weights, UNMET_SPREAD, device)

        @lru_cache(2)  # the graph that answers read, and one other
        def encoded(index: GraphIndex) -> EncodedGraph:
            return EncodedGraph(network, MessageGraph.of(index, settings, device))

        return cls(encoded, device)

    def _decode(self, encoded: EncodedGraph, given: Tensor, relation: int, tails: Tails) -> Tensor:
        decoder, link = encoded.network.decoder, encoded.intact.relations[relation].expand_as(given)
        if isinstance(tails, SortedTails):
            return score_tails(decoder, given, link, tails)
        return decoder(given[:, None], link[:, None], tails)


class ComplExScorer(_DecoderScorer):
    """Its weights are trained and stored with KBGAT's, since both decoders teach the one encoder."""

    name = "complex"
    start_weight = 0.1

    @classmethod
    def train(cls, training: Training) -> Weights | None:
        return Weights() if training.settings.has_second_decoder else None

    @classmethod
    def restore(cls, weights: Weights, setup: Setup) -> Self:
        kbgat = setup.scorers[KbgatScorer.name]
        assert isinstance(kbgat, KbgatScorer)
        return cls(kbgat.encoded, setup.device)

    def _decode(self, encoded: EncodedGraph, given: Tensor, relation: int, tails: Tails) -> Tensor:
        assert encoded.network.second_decoder
        asked = encoded.network.second_decoder(given, torch.full((1,), relation, device=self.device))
        vectors = tails.vectors if isinstance(tails, SortedTails) else tails
        return (asked[:, None] @ vectors.mT)[:, 0]
