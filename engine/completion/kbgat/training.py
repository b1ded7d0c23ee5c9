"""Training KBGAT."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ...graph.edges import directed
from ...graph.graph import Part
from ...nn.convkb_fast import Span, at_knots
from ...nn.embeddings import TransE
from ...nn.kbgat import KBGAT, Encoding
from ...nn.ops import dropout, rows
from ...training.pretraining import pretrain
from ...training.sampling import batches, step_budget
from ...training.stage import Stage
from ..known import KnownFacts
from ..scorer import Training
from .encoded import EncodedGraph, MessageGraph, build_network
from .negatives import Negatives, NegativeSampler, softmax_loss
from .settings import LinkSettings

# A batch's own facts are hidden from the encoder, so a batch must be a small part of the graph.
MIN_BATCHES = 32
WARM_UP = 0.03
SAMPLES = 4  # They take turns. Wiring a new one for each step would cost what sampling saves.
ENCODER_NEGATIVES = 2
DECODER_L2 = 1e-5
# Of a time limit, and of a training without one. The other scorers have the rest.
SHARES, SHARES_BEFORE_PATHS = (0.55, 0.55), (0.22, 0.36)


class NeighbourSamples:
    """The edges that a training step encodes: all of them or, on a large graph, a few of each entity's."""

    def __init__(self, whole: MessageGraph, num_facts: int, limit: int, seed: int) -> None:
        """limit: on an entity's edges in one sample, unless its share of them is more; 0 for none."""
        graphs = [whole]
        if limit:
            edges, random = whole.edges, np.random.default_rng(seed)
            shuffled = np.argsort(edges.centre + random.random(len(edges)), kind="stable")
            places, degree = edges.places(), np.bincount(edges.centre)[edges.centre]
            # From only a few of its edges, a hub would get another vector than it has in answers.
            share = np.maximum(limit, -(-degree // SAMPLES))
            # Each sample goes on where the last left off, so together they cover every edge.
            kept = (shuffled[(places - turn * share) % degree < share] for turn in range(SAMPLES))
            graphs = [replace(whole, edges=edges.take(np.sort(which))) for which in kept]
        self.num_facts, self.wirings = num_facts, [graph.wiring for graph in graphs]
        # A one-hop edge's absent second fact, -1, becomes a spare last place that is never hidden.
        self.facts = [
            torch.as_tensor(graph.edges.facts.T % (num_facts + 1), device=whole.device).int().contiguous()
            for graph in graphs
        ]

    def encode(self, network: KBGAT, step: int, hidden: Tensor) -> Encoding:
        """hidden: facts. One that the encoder could read would teach it to copy, which is no use."""
        turn = step % len(self.wirings)
        visible = torch.ones(self.num_facts + 1, dtype=torch.bool, device=hidden.device)
        visible.index_fill_(0, hidden, False)[-1:].fill_(True)
        first, second = rows(visible, self.facts[turn])
        return network(self.wirings[turn], first & second)


class _Group(NamedTuple):
    """The queries that share a sample of negatives, and their vectors."""

    negatives: Negatives
    shared: Tensor
    own: Tensor
    head: Tensor
    link: Tensor
    relation: Tensor  # as numbers
    is_right: Tensor  # false for a rejected fact


class KbgatTraining:
    def __init__(self, training: Training, validate: Callable[[EncodedGraph], float] | None = None) -> None:
        self.settings: LinkSettings = training.settings
        self.graph, self.trainer, self.device = training.view.graph, training.trainer, training.trainer.device
        graph, settings, trainer, device = self.graph, self.settings, self.trainer, self.device
        self.network, read = build_network(graph, settings).to(device), training.view.index.read
        self.messages, self.validate = MessageGraph.of(training.view.index, settings, device), validate
        self.samples = NeighbourSamples(self.messages, len(graph.facts), settings.sampled_edges, trainer.seed)
        rejected = graph.rejected if settings.recipe == "joint" else graph.rejected[:0]
        asked = np.concatenate([graph.facts[read], rejected])
        self.queries = torch.as_tensor(directed(asked), device=device)
        # The fact that each query asks for. A rejected one is not in the graph, so it takes the spare place.
        own_facts = np.append(np.flatnonzero(read), np.full(len(rejected), len(graph.facts)))
        self.own_facts = torch.as_tensor(np.tile(own_facts, 2), device=device)
        # Drawn as its own negative, a rejected answer would be pushed up as much as down.
        self.known = KnownFacts(graph, asked, device)
        self.negatives = NegativeSampler(
            self.messages.wiring, self.known, settings.negatives, settings.near_negatives
        )
        self.batch_size = min(settings.batch_size, math.ceil(len(self.queries) / MIN_BATCHES))
        self.batches = batches(len(self.queries), trainer.processes.share(self.batch_size), device)
        self.ends_at, self.usually_ends_at = SHARES_BEFORE_PATHS if settings.pathnet else SHARES
        self.steps = step_budget(settings.steps, len(self.queries), self.batch_size, settings.epochs)
        if settings.encodings:
            self.steps = min(self.steps, math.ceil(settings.encodings / len(graph.entities)))

    def run(self) -> None:
        transe = TransE(*self.messages.sizes, self.settings.input_dim)
        pretrain(transe, directed(self.graph.part(Part.TRAIN)), self.trainer, self.ends_at / 7)
        self.network.load_state_dict(transe.state_dict(), strict=False)
        if self.settings.recipe == "joint":
            self._train(replace(self._last_stage("KBGAT", self.joint_loss), warm_up=WARM_UP))
        else:
            self._train(
                Stage("KBGAT encoder", self.settings.encoder_epochs, self._encoder_loss, 0.6 * self.ends_at)
            )
            self._train_decoder()

    def _last_stage(self, name: str, loss: Callable[[int], Tensor]) -> Stage:
        own = self.validate
        validate = (lambda: own(EncodedGraph(self.network, self.messages))) if own else None
        return Stage(name, self.steps, loss, self.ends_at, validate, usually_ends_at=self.usually_ends_at)

    def _train(self, stage: Stage) -> None:
        vectors = ("entities", "relations", "second_decoder.relations")
        speeds = dict.fromkeys(vectors, self.settings.vector_speed)
        self.trainer.run(self.network, replace(stage, speeds=speeds, divided=True))

    def _train_decoder(self) -> None:
        with torch.no_grad():
            entities, relations = self.messages.encode(self.network)[:2]
        decoder, span = self.network.decoder, Span.of(entities)

        def loss(_: int) -> Tensor:
            given, relation, answer = self.queries[next(self.batches)].T
            answers, counted = self._with_corruptions(given, relation, answer, self.settings.negatives)
            knots = at_knots(decoder, entities[given], relations[relation], span, self.settings.knots)
            scores = knots.score_own(rows(entities, answers))
            wrong = (F.softplus(scores[:, 1:]) * counted).mean()
            return F.softplus(-scores[:, 0]).mean() + wrong + DECODER_L2 / 2 * decoder.output.square().sum()

        self._train(replace(self._last_stage("ConvKB", loss), parameters=decoder.parameters()))

    def joint_loss(self, step: int) -> Tensor:
        picked = next(self.batches)
        given, relation, _ = (queries := self.queries[picked]).T
        drawn = self.negatives.draw_in_groups(queries, self.trainer.processes.turn(step))
        with self.trainer.quick_products(even_on_cpu=True):
            own_facts = self.own_facts[picked]
            entities, relations, *_ = self.samples.encode(self.network, step, own_facts)
        # One lookup for all groups, because each makes a gradient the size of the whole table.
        own = rows(entities, torch.cat([negatives.own for negatives in drawn]))
        shared = rows(entities, torch.cat([negatives.shared for negatives in drawn]))
        head, link = (
            dropout(vectors, self.settings.decoder_dropout, training=True)
            for vectors in (rows(entities, given), rows(relations, relation))
        )
        span, sizes = Span.of(entities), [len(negatives.own) for negatives in drawn]
        groups = map(
            _Group,
            drawn,
            shared.split([len(negatives.shared) for negatives in drawn]),
            *(each.split(sizes) for each in (own, head, link, relation, own_facts < len(self.graph.facts))),
        )
        return torch.stack([self._group_loss(group, span) for group in groups]).mean()

    def _group_loss(self, group: _Group, span: Span) -> Tensor:
        network, (negatives, shared, own, head, link, relation, is_right) = self.network, group
        with self.trainer.quick_products(even_on_cpu=True):
            knots = at_knots(network.decoder, head, link, span, self.settings.knots)
            scores = [(knots.score_own(own), knots.score_shared(shared))]
            if network.second_decoder:
                asked = network.second_decoder(head, relation)
                scores.append(((asked[:, None] * own).sum(2), asked @ shared.T))
        return torch.stack([softmax_loss(*pair, negatives, is_right) for pair in scores]).sum()

    def _encoder_loss(self, _: int) -> Tensor:
        entities, relations = self.messages.encode(self.network)[:2]
        given, relation, answer = self.queries[self.trainer.processes.rank :: self.trainer.processes.count].T
        answers, counted = self._with_corruptions(given, relation, answer, ENCODER_NEGATIVES)
        aimed_at = rows(entities, given) + rows(relations, relation)
        distance = (aimed_at[:, None] - rows(entities, answers)).abs().sum(2)
        return ((distance[:, :1] - distance[:, 1:] + self.settings.margin).relu() * counted).mean()

    def _with_corruptions(
        self, given: Tensor, relation: Tensor, answer: Tensor, count: int
    ) -> tuple[Tensor, Tensor]:
        """The answer and `count` random entities; and which of those count, being no training answer."""
        drawn = torch.randint(len(self.graph.entities), (len(given), count), device=self.device)
        is_known = self.known.hold(given[:, None], relation[:, None], drawn)
        return torch.cat([answer[:, None], drawn], 1), ~is_known
