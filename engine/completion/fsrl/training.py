"""Building FSRL for a graph, and training it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ...graph.edges import NONE, directed, num_directed_relations, undirected
from ...graph.graph import Graph, Part
from ...graph.index import GraphIndex
from ...nn.embeddings import ComplEx, complex_product
from ...nn.fsrl import FSRL, Modules, Neighbourhoods
from ...training.pretraining import pretrain
from ...training.sampling import step_budget
from ...training.stage import Stage
from ..scorer import Training
from .episodes import Episode, Episodes
from .settings import FewShotSettings

MARGIN = 5.0
RECONSTRUCTION_WEIGHT = 1e-4
AVERAGED_FROM = 0.15  # of the steps
DEGREE_EVERY, DEGREE_SCALE = 16, 0.7  # one coordinate in 16 holds the degree


class NeighbourTable:
    """The neighbours that FSRL reads for each entity, as padded tables on its device."""

    def __init__(self, index: GraphIndex, limit: int, device: torch.device) -> None:
        self.edges = edges = index.edges.capped(limit)
        places = edges.places()
        table = np.zeros((3, index.size, places.max() + 1), np.int64)
        table[2] = NONE
        table[:, edges.centre, places] = edges.relations[:, 0], edges.neighbour, edges.facts[:, 0]
        self.relations, self.neighbours, self.facts = torch.as_tensor(table, device=device)

    def around(self, entities: Tensor, without: Tensor | None = None) -> Neighbourhoods:
        """A removed fact leaves a gap: no other neighbour takes its place."""
        facts = self.facts[entities]
        present = facts != NONE
        if without is not None:
            present &= ~torch.isin(facts, without)
        return Neighbourhoods(entities, self.relations[entities], self.neighbours[entities], present)


def build_network(graph: Graph, settings: FewShotSettings) -> FSRL:
    return FSRL(
        len(graph.entities),
        num_directed_relations(graph),
        dim=settings.dim,
        dropout=settings.dropout,
        own_vector=settings.own_vector,
        modules=Modules(*(getattr(settings, name) for name in Modules._fields)),
    )


def derive_missing_relations(network: FSRL, graph: Graph) -> None:
    """Answers on a plain file read its held-out relations too, which pretraining has never seen.

    Each gets the vector that scores its facts highest under ComplEx: the sum of conj(h) ∘ t.
    """
    entities, relations = network.neighbours.entity_vectors, network.neighbours.relation_vectors
    facts = torch.as_tensor(directed(graph.facts[graph.readable]), device=entities.device)
    head, relation, tail = facts[~relations.any(1)[facts[:, 1]]].T
    products = complex_product(entities[head], entities[tail], conjugate_left=True)
    derived = _standardise(torch.zeros_like(relations).index_add_(0, relation, products))
    network.neighbours.relation_vectors = relations + derived


class FsrlTraining:
    def __init__(self, training: Training) -> None:
        self.settings: FewShotSettings = training.settings
        self.graph, self.trainer, self.device = training.view.graph, training.trainer, training.trainer.device
        graph, settings, trainer = self.graph, self.settings, self.trainer
        own = replace(settings, batch_size=trainer.processes.share(settings.batch_size))
        self.episodes = Episodes(graph, own, trainer.seed + trainer.processes.rank, self.device)
        self.network = build_network(graph, settings).to(self.device)
        if settings.agreement_start:
            self.network.pairs.start_from_agreement()
        self.table = NeighbourTable(training.view.index, settings.neighbours, self.device)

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

    def train(self, validate: Callable[[], float] | None) -> None:
        settings = self.settings
        steps = step_budget(settings.steps, self.episodes.num_pairs, settings.batch_size, settings.epochs)
        averaged_from = AVERAGED_FROM if settings.average_weights else None
        stage = Stage("FSRL", steps, self.loss, 0.5, validate, averaged_from=averaged_from, divided=True)
        self.trainer.run(self.network, stage)

    def loss(self, _: int) -> Tensor:
        with self.trainer.quick_products():
            return self._loss_of(self.episodes.draw())

    def _loss_of(self, episode: Episode) -> Tensor:
        groups = (episode.references, episode.queries, episode.negatives)
        around = self.table.around(torch.cat([group.flatten() for group in groups]))
        # The relation being taught must be as absent from the graph as a new one will be.
        around = around._replace(present=around.present & (undirected(around.relations) != episode.relation))
        encoded = self.network.neighbours(around)[0].split([group.numel() for group in groups])
        references, queries, negatives = (
            vectors.view(*group.shape, -1) for vectors, group in zip(encoded, groups, strict=True)
        )
        summary = self.network.summarise(references)
        right = self.network(queries[:, :1], queries[:, 1:], summary)
        wrong = self.network(queries[:, :1], negatives, summary)
        if self.settings.loss == "hinge":
            ranking = ((MARGIN + wrong - right).relu() * episode.weights).mean()
        else:
            # The head is a negative too: it agrees with itself best, and a sample would rarely hold it.
            wrong = torch.cat([wrong, self.network(queries[:, :1], queries[:, :1], summary)], 1)
            weights = torch.cat([episode.weights, episode.queries[:, :1] != episode.queries[:, 1:]], 1)
            scale = self.settings.dim**-0.5
            ranking = (
                -torch.cat([right * scale, wrong * scale + weights.log()], 1).log_softmax(1)[:, 0].mean()
            )
        return ranking + RECONSTRUCTION_WEIGHT * summary.reconstruction


def _standardise(vectors: Tensor) -> Tensor:
    return F.layer_norm(vectors, vectors.shape[-1:], eps=1e-12)
