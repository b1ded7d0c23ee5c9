"""Training FSRL."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ...graph.accepted import with_accepted
from ...graph.edges import directed
from ...graph.graph import Graph, Part
from ...graph.splits import split_relations
from ...io.dataset import Dataset
from ...nn.embeddings import ComplEx, complex_product
from ...nn.weigher import Weigher
from ...training.pretraining import pretrain
from ...training.sampling import step_budget
from ...training.stage import Stage
from ...training.trainer import Trainer
from ..evidence.fit import EvidenceTraining
from .episodes import Episode, Episodes
from .evaluate import measure, query_batches
from .neighbours import NeighbourTable
from .predictor import FewShotPredictor
from .rankers import FsrlRanker, build_network, build_weigher
from .settings import FewShotSettings
from .topics import DEFAULT_SHOTS

MARGIN = 5.0
RECONSTRUCTION_WEIGHT = 1e-4
DEGREE_EVERY, DEGREE_SCALE = 16, 0.7  # one coordinate in 16 holds the degree
VALIDATION_CANDIDATES = 500
VALIDATION_QUERIES = 128  # for each relation


def fit(dataset: Dataset, settings: FewShotSettings, trainer: Trainer) -> FewShotPredictor:
    graph = split_relations(dataset.graph_for("fsrl"), trainer.seed)
    graph = with_accepted(graph, dataset.accepted, whole_relations=True)
    training = FewShotTraining(graph, settings, trainer)
    training.pretrain_vectors()
    training.train()
    trainer.processes.part_ways()
    weigher = training.train_weigher()
    training.derive_missing_relations()
    return FewShotPredictor(graph, training.network, weigher, settings, trainer.device)


class FewShotTraining:
    def __init__(self, graph: Graph, settings: FewShotSettings, trainer: Trainer) -> None:
        self.graph, self.settings, self.trainer = graph, settings, trainer
        self.device = trainer.device
        own = replace(settings, batch_size=trainer.processes.share(settings.batch_size))
        self.episodes = Episodes(graph, own, trainer.seed + trainer.processes.rank, self.device)
        self.network = build_network(graph, settings).to(self.device)
        if settings.agreement_start:
            self.network.pairs.start_from_agreement()
        self.table = NeighbourTable(graph, graph.parts == Part.TRAIN, settings.neighbours, self.device)

    def pretrain_vectors(self) -> None:
        facts = directed(self.graph.part(Part.TRAIN))
        # Numbered apart, so that which relations are held out cannot touch the random draws.
        relations, facts[:, 1] = np.unique(facts[:, 1], return_inverse=True)
        vectors = ComplEx(len(self.graph.entities), len(relations), self.settings.dim)
        pretrain(vectors, facts, self.trainer, 0.25)
        encoder = self.network.neighbours
        encoder.entity_vectors.copy_(_standardise(vectors.entities.detach()))
        if self.settings.degree_in_vectors:
            # Standardising a vector drops its length, which is what said how well connected its entity is.
            degree = np.log1p(np.bincount(facts[:, 0], minlength=len(self.graph.entities)))
            standard = _standardise(torch.as_tensor(degree, dtype=torch.float32, device=self.device))
            encoder.entity_vectors[:, : self.settings.dim // DEGREE_EVERY] = DEGREE_SCALE * standard[:, None]
        places = torch.as_tensor(relations, device=self.device)
        encoder.relation_vectors[places] = _standardise(vectors.relations.detach())

    def train(self) -> None:
        settings = self.settings
        steps = step_budget(settings.steps, self.episodes.num_pairs, settings.batch_size, settings.epochs)
        self.trainer.run(self.network, Stage("FSRL", steps, self.loss, 0.5, self._validator(), divided=True))

    def train_weigher(self) -> Weigher:
        weigher = build_weigher(self.settings).to(self.device)
        training = EvidenceTraining(self.graph, weigher, self.trainer)
        training.train(self.settings.evidence_episodes, 0.95)
        fsrl, scale = FsrlRanker(self.network, self.table, self.device), self.settings.dim**-0.5
        weight = training.weigh_in(lambda *asked: scale * fsrl.grid(*asked), self.settings.evidence_episodes)
        weigher.model_weight.fill_(scale * weight)
        return weigher

    def loss(self, _: int) -> Tensor:
        with self.trainer.quick_products():
            return self._loss_of(self.episodes.draw())

    def _loss_of(self, episode: Episode) -> Tensor:
        groups = (episode.references, episode.queries, episode.rivals)
        around = self.table.around(torch.cat([group.flatten() for group in groups]))
        # The relation being taught must be as absent from the graph as a new one will be.
        around = around._replace(present=around.present & (around.relations // 2 != episode.relation))
        encoded = self.network.neighbours(around)[0].split([group.numel() for group in groups])
        references, queries, rivals = (
            vectors.view(*group.shape, -1) for vectors, group in zip(encoded, groups, strict=True)
        )
        summary = self.network.summarise(references)
        right = self.network(queries[:, :1], queries[:, 1:], summary)
        wrong = self.network(queries[:, :1], rivals, summary)
        if self.settings.loss == "hinge":
            ranking = ((MARGIN + wrong - right).relu() * episode.weights).mean()
        else:
            # The head is a rival too: it agrees with itself best, and a sample would rarely hold it.
            wrong = torch.cat([wrong, self.network(queries[:, :1], queries[:, :1], summary)], 1)
            weights = torch.cat([episode.weights, episode.queries[:, :1] != episode.queries[:, 1:]], 1)
            scale = self.settings.dim**-0.5
            ranking = (
                -torch.cat([right * scale, wrong * scale + weights.log()], 1).log_softmax(1)[:, 0].mean()
            )
        return ranking + RECONSTRUCTION_WEIGHT * summary.reconstruction

    def derive_missing_relations(self) -> None:
        """Answers on a plain file read its held-out relations too, which pretraining may never have seen.

        Each gets the vector that scores its facts highest under ComplEx: the sum of conj(h) ∘ t.
        """
        graph, encoder = self.graph, self.network.neighbours
        missing = graph.readable & ~np.isin(graph.facts[:, 1], graph.part(Part.TRAIN)[:, 1])
        head, relation, tail = torch.as_tensor(directed(graph.facts[missing]), device=self.device).T
        products = complex_product(
            encoder.entity_vectors[head], encoder.entity_vectors[tail], conjugate_left=True
        )
        encoder.relation_vectors += _standardise(
            torch.zeros_like(encoder.relation_vectors).index_add(0, relation, products)
        )

    def _validator(self) -> Callable[[], float] | None:
        batches = list(
            query_batches(self.graph, Part.VALID, DEFAULT_SHOTS, VALIDATION_CANDIDATES, VALIDATION_QUERIES)
        )
        if not batches:
            return None

        def validate() -> float:
            ranker = FsrlRanker(self.network, self.table, self.device)
            return measure(lambda *asked: {"fsrl": ranker.grid(*asked)}, batches)["fsrl"]["mrr"]

        return validate


def _standardise(vectors: Tensor) -> Tensor:
    return F.layer_norm(vectors, vectors.shape[-1:], eps=1e-12)
