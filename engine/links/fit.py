"""Training KBGAT."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ..graph.dataset import Dataset
from ..graph.edges import directed
from ..graph.graph import Graph, Part
from ..graph.splits import split_facts
from ..models.convkb import SortedTails
from ..models.embeddings import TransE
from ..models.kbgat import Encoding
from ..models.operations import rows
from ..ranking.known import KnownFacts
from ..training.loop import Stage, Trainer
from ..training.pretraining import pretrain
from ..training.sampling import batches, rivals, step_budget
from .evaluate import measure
from .predictor import LinkPredictor
from .rankers import KbgatRanker, build_network, edge_tensors, message_edges
from .settings import LinkSettings

VALIDATION_FACTS = 1000
MIN_BATCHES = (
    8  # a batch's own facts are hidden from the encoder, so a batch must be a small part of the graph
)
ENCODER_NEGATIVES = 2
DECODER_L2 = 1e-5


def fit(dataset: Dataset, settings: LinkSettings, trainer: Trainer) -> LinkPredictor:
    graph = split_facts(dataset.graph_for("kbgat"), trainer.seed)
    training = LinkTraining(graph, settings, trainer)
    training.start_from_transe()
    if settings.recipe == "joint":
        training.train_jointly()
    else:
        training.train_encoder()
        training.train_decoder()
    return LinkPredictor(graph, training.network, settings, trainer.device)


class LinkTraining:
    def __init__(self, graph: Graph, settings: LinkSettings, trainer: Trainer) -> None:
        self.graph, self.settings, self.trainer = graph, settings, trainer
        self.device = device = trainer.device
        self.network = build_network(graph, settings).to(device)
        read = graph.parts == Part.TRAIN
        self.edges = message_edges(graph, read, settings)
        self.edge_tensors = edge_tensors(self.edges, device)
        self.edge_facts = torch.as_tensor(self.edges.facts, device=device)
        self.fact_numbers = torch.as_tensor(np.flatnonzero(read), device=device)
        self.queries = torch.as_tensor(directed(graph.facts[read]), device=device)
        self.known = KnownFacts(graph, graph.facts[read], device)
        self.batch_size = min(settings.batch_size, max(1, len(self.queries) // MIN_BATCHES))
        self.batches = batches(len(self.queries), self.batch_size, device)
        self.steps = step_budget(settings.steps, len(self.queries), self.batch_size, settings.epochs)

    def start_from_transe(self) -> None:
        transe = TransE(len(self.graph.entities), 2 * len(self.graph.relations), self.settings.input_dim)
        pretrain(
            transe, directed(self.graph.part(Part.TRAIN)), self.settings.pretraining_steps, self.trainer, 0.1
        )
        self.network.load_state_dict(transe.state_dict(), strict=False)

    def train_jointly(self) -> None:
        self.trainer.run(self.network, Stage("KBGAT", self.steps, self.joint_loss, 1.0, self._validator()))

    def train_encoder(self) -> None:
        self.trainer.run(
            self.network, Stage("KBGAT encoder", self.settings.encoder_epochs, self._encoder_loss, 0.55)
        )

    def train_decoder(self) -> None:
        with torch.no_grad():
            encoding = self.network(self.edge_tensors)
        decoder = self.network.decoder

        def loss(_: int) -> Tensor:
            given, relation, answer = self.queries[next(self.batches)].T
            answers, counted = self._with_corruptions(given, relation, answer, self.settings.negatives)
            entities = encoding.entities
            scores = decoder(entities[given, None], encoding.relations[relation, None], entities[answers])
            wrong = (F.softplus(scores[:, 1:]) * counted).mean()
            return F.softplus(-scores[:, 0]).mean() + wrong + DECODER_L2 / 2 * decoder.output.square().sum()

        self.trainer.run(
            self.network, Stage("ConvKB", self.steps, loss, 1.0, self._validator(), decoder.parameters())
        )

    def joint_loss(self, _: int) -> Tensor:
        picked = next(self.batches)
        given, relation, answer = self.queries[picked].T
        entities, relations, _attention = self._encode_hiding(
            self.fact_numbers[picked % len(self.fact_numbers)]
        )
        entities = F.dropout(entities, self.settings.decoder_dropout)
        asked = rows(entities, given), F.dropout(rows(relations, relation), self.settings.decoder_dropout)
        others = rivals(len(entities), self.settings.negatives, self.device)
        decoder = self.network.decoder
        # The given entity is always a rival: it is nearest to itself, and a sample would rarely hold it.
        scores = torch.cat(
            [
                decoder(*asked, torch.stack([rows(entities, answer), asked[0]])).T,
                decoder.score_tails(*asked, SortedTails.of(rows(entities, others))),
            ],
            1,
        )
        wrong = torch.cat([given[:, None], others.expand(len(given), -1)], 1)
        right = F.pad(self.known.hold(given[:, None], relation[:, None], wrong), (1, 0))
        return -scores.masked_fill(right, -torch.inf).log_softmax(1)[:, 0].mean()

    def _encode_hiding(self, facts: Tensor) -> Encoding:
        """A fact that the encoder could read would teach it to copy, which is no use on a missing one."""
        # The spare last place is what a one-hop edge's absent second fact, -1, looks up.
        visible = torch.ones(len(self.graph.facts) + 1, dtype=torch.bool, device=self.device)
        visible[facts] = False
        return self.network(self.edge_tensors._replace(present=visible[self.edge_facts].all(1)))

    def _encoder_loss(self, _: int) -> Tensor:
        entities, relations, _attention = self.network(self.edge_tensors)
        given, relation, answer = self.queries.T
        answers, counted = self._with_corruptions(given, relation, answer, ENCODER_NEGATIVES)
        distance = (
            ((rows(entities, given) + rows(relations, relation))[:, None] - rows(entities, answers))
            .abs()
            .sum(2)
        )
        return ((distance[:, :1] - distance[:, 1:] + self.settings.margin).relu() * counted).mean()

    def _with_corruptions(
        self, given: Tensor, relation: Tensor, answer: Tensor, count: int
    ) -> tuple[Tensor, Tensor]:
        """The answer and `count` random entities; and which of those count, being no training answer."""
        drawn = torch.randint(len(self.graph.entities), (len(given), count), device=self.device)
        return torch.cat([answer[:, None], drawn], 1), ~self.known.hold(
            given[:, None], relation[:, None], drawn
        )

    def _validator(self) -> Callable[[], float] | None:
        valid = np.random.default_rng(self.trainer.seed).permutation(self.graph.part(Part.VALID))[
            :VALIDATION_FACTS
        ]
        if not len(valid):
            return None
        known = KnownFacts(self.graph, self.graph.part(Part.TRAIN, Part.VALID), self.device)
        return lambda: measure(KbgatRanker(self.network, self.edges, self.device).batch_scores, valid, known)[
            "mrr"
        ]
