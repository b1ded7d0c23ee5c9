"""The rankers of few-shot completion: FSRL, FSRL with the evidence, and likeness to the example answers."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from ...device import block_size
from ...graph.edges import Edges
from ...graph.graph import EVERYONE, Flags, Graph, Numbers, Which
from ...graph.view import Layout
from ...nn.fsrl import FSRL, Modules
from ...nn.weigher import Weigher
from ...predictor import BASELINE, COMBINED, Trace
from ..evidence.combined import CombinedRanker
from ..evidence.examples import DEFAULT_WEIGHTS, ExampleEvidence
from ..predictor import CompletionRanker, Question, Standings, Topic
from .neighbours import NeighbourTable
from .settings import FewShotSettings

PAIRS_PER_BLOCK = 2048
ENTITIES_PER_BLOCK = 512
WITHOUT_FSRL = "evidence"  # measured beside the rankers: `combined` with FSRL's score left out


def build_network(graph: Graph, settings: FewShotSettings) -> FSRL:
    return FSRL(
        len(graph.entities),
        2 * len(graph.relations),
        dim=settings.dim,
        dropout=settings.dropout,
        own_vector=settings.own_vector,
        modules=Modules(*(getattr(settings, name) for name in Modules._fields)),
    )


def build_weigher(settings: FewShotSettings) -> Weigher:
    return Weigher(DEFAULT_WEIGHTS, ignored=() if settings.read_names else ("spelling",))


def _references(question: Question) -> Numbers:
    return question.topic.right_pairs(question.for_heads)


class FsrlRanker:
    def __init__(self, network: FSRL, table: NeighbourTable, device: torch.device) -> None:
        self.network = network
        self.table = table
        self.device = device

    def grid(
        self, references: Numbers, given: Numbers, answers: Numbers, without: Sequence[int] = ()
    ) -> Tensor:
        """[given, answers]"""
        summary = self.network.summarise(self._encoded(references.ravel(), without).unflatten(0, (-1, 2)))
        heads = self._encoded(given, without)[:, None]
        pairs = block_size(self.device, PAIRS_PER_BLOCK, floats_each=48 * heads.shape[2])
        blocks = self._encoded(answers, without).split(max(1, pairs // len(given)))
        return torch.cat([self.network(heads, tails, summary) for tails in blocks], 1)

    def scores(self, question: Question, without: Sequence[int] = (), among: Which = EVERYONE) -> Tensor:
        answers = np.arange(len(self.table.facts))[among]
        return self.grid(_references(question), np.array([question.given]), answers, without)[0]

    def reference_weights(self, references: Numbers) -> list[float]:
        return self.network.summarise(self._intact[self._tensor(references)]).weights.tolist()

    def pair_vectors(self, pairs: Numbers) -> Tensor:
        """E: [pairs, width]"""
        return self.network.pairs(*self._intact[self._tensor(pairs)].unbind(1))

    def trace(self, question: Question, answer: int, without: Sequence[int] = ()) -> Trace:
        ends = [question.given, answer]
        around = self.table.around(
            self._tensor(np.append(ends, _references(question))), self._tensor(without)
        )
        encoded, attention = self.network.neighbours(around)
        summary = self.network.summarise(encoded[2:].unflatten(0, (-1, 2)))
        edges = self.table.edges.around(ends)
        weights = attention.cpu().numpy()[(edges.centre == answer).astype(int), edges.places()]
        kept = edges.avoid(without)
        score = float(self.network(encoded[0], encoded[1], summary))
        return Trace(score, edges.take(kept), weights[kept, None, None], summary.weights.cpu().numpy())

    @cached_property
    def _intact(self) -> Tensor:
        (count, neighbours), dim = self.table.facts.shape, self.network.neighbours.entity_vectors.shape[1]
        size = block_size(self.device, ENTITIES_PER_BLOCK, floats_each=6 * neighbours * dim)
        blocks = torch.arange(count, device=self.device).split(size)
        return torch.cat([self.network.neighbours(self.table.around(block))[0] for block in blocks])

    def _encoded(self, entities: Numbers, without: Sequence[int]) -> Tensor:
        """Only those that lose a neighbour are encoded again."""
        vectors, edges = self._intact[self._tensor(entities)], self.table.edges
        if len(stale := np.flatnonzero(np.isin(entities, edges.centre[edges.standing_on(without)]))):
            around = self.table.around(self._tensor(entities[stale]), self._tensor(without))
            vectors[self._tensor(stale)] = self.network.neighbours(around)[0]
        return vectors

    def _tensor(self, numbers: Numbers | Sequence[int]) -> Tensor:
        return torch.as_tensor(numbers, dtype=torch.int64, device=self.device)


class LikenessRanker:
    """Prefers the example answers, and entities with their relations and neighbours, whoever is asked about.

    The score is the share of examples with this answer, plus the mean of two cosines to the example answers.
    """

    def __init__(self, graph: Graph, read: Flags, device: torch.device) -> None:
        self.edges = Edges.of(graph.facts, read)
        self.shape = (len(graph.entities), 2 * len(graph.relations))
        self.device = device

    def grid(self, references: Numbers, given: Numbers, answers: Numbers) -> Tensor:
        likeness = _likeness(self._intact, references[:, 1], answers)
        return torch.as_tensor(likeness, device=self.device).expand(len(given), -1)

    def scores(self, question: Question, without: Sequence[int] = (), among: Which = EVERYONE) -> Tensor:
        examples, answers = _references(question)[:, 1], np.arange(self.shape[0])[among]
        profiles = (
            self._profiles(self._read(np.append(examples, answers), without)) if without else self._intact
        )
        return torch.as_tensor(_likeness(profiles, examples, answers), device=self.device)

    def trace(self, question: Question, answer: int, without: Sequence[int] = ()) -> Trace:
        answers = np.array([answer])
        return Trace(float(self.scores(question, without, answers)), self._read(answers, without))

    def _read(self, entities: Numbers, without: Sequence[int]) -> Edges:
        edges = self.edges.around(entities)
        return edges.take(edges.avoid(without))

    @cached_property
    def _intact(self) -> sparse.csr_array:
        return self._profiles(self.edges)

    def _profiles(self, edges: Edges) -> sparse.csr_array:
        """A row for each entity: which relations it has, then which neighbours, each half of equal length."""
        halves = []
        for columns, width in ((edges.neighbour, self.shape[0]), (edges.relations[:, 0], self.shape[1])):
            counts = sparse.csr_array(
                (np.ones(len(edges)), (edges.centre, columns)), shape=(self.shape[0], width)
            )
            counts.data = np.log1p(counts.data)
            length = np.sqrt(2 * counts.multiply(counts).sum(axis=1))
            halves.append(sparse.diags_array(1 / np.maximum(length, 1e-9)) @ counts)
        return sparse.csr_array(sparse.hstack(halves))


def _likeness(profiles: sparse.csr_array, examples: Numbers, answers: Numbers) -> np.ndarray:
    shared = (answers[:, None] == examples).mean(axis=1)
    return (shared + profiles[answers] @ profiles[examples].mean(axis=0)).astype(np.float32)


class Rankers:
    """Over one set of facts. `combined` is made of the other scores, so they are computed together."""

    def __init__(self, graph: Graph, read: Flags, fsrl: FsrlRanker, weigher: Weigher) -> None:
        self.layout, self.fsrl, device = Layout(graph, read), fsrl, fsrl.device
        self.combined = CombinedRanker(self.fsrl, graph, self._gather, weigher, device)
        self.baseline = LikenessRanker(graph, read, device)

    @property
    def by_name(self) -> dict[str, CompletionRanker]:
        return {COMBINED: self.combined, "fsrl": self.fsrl, BASELINE: self.baseline}

    def standings(self, question: Question) -> Standings:
        fsrl = self.fsrl.scores(question)
        part = self.combined.model_part(fsrl)
        combined = self.combined.evidence_part(question) + part
        return Standings({COMBINED: combined, "fsrl": fsrl, BASELINE: self.baseline.scores(question)}, part)

    def grids(self, references: Numbers, heads: Numbers, tails: Numbers) -> dict[str, Tensor]:
        fsrl = self.fsrl.grid(references, heads, tails)
        evidence = self.combined.evidence_grid(
            Topic(None, tuple(map(tuple, references))), False, heads, tails
        )
        return {
            COMBINED: evidence + self.combined.model_part(fsrl),
            WITHOUT_FSRL: evidence,
            "fsrl": fsrl,
            BASELINE: self.baseline.grid(references, heads, tails),
        }

    def _gather(self, topic: Topic, for_heads: bool) -> ExampleEvidence:
        # A rule never counts an example's own fact as its evidence.
        view = self.layout.whole.without(topic.own_facts)
        return ExampleEvidence.gather(view, topic.right_pairs(for_heads), topic.wrong_pairs(for_heads))
