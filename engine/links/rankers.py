"""The rankers of link prediction: KBGAT, and the relation's most frequent answers."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from ..graph.edges import Edges
from ..graph.graph import Flags, Graph
from ..models.convkb import SortedTails
from ..models.kbgat import KBGAT, EdgeTensors, Encoding
from ..ranking.completion import Question
from ..ranking.predictor import Trace
from .settings import LinkSettings


def build_network(graph: Graph, settings: LinkSettings) -> KBGAT:
    return KBGAT(
        len(graph.entities),
        2 * len(graph.relations),
        input_dim=settings.input_dim,
        dim=settings.dim,
        num_heads=settings.num_heads,
        num_filters=settings.num_filters,
        dropout=settings.dropout,
    )


def message_edges(graph: Graph, read: Flags, settings: LinkSettings) -> Edges:
    return Edges.of(graph.facts, read).with_two_hop(settings.two_hop)


def edge_tensors(edges: Edges, device: torch.device, without: Sequence[int] = ()) -> EdgeTensors:
    columns = (edges.centre, edges.neighbour, edges.relations, edges.avoid(without))
    return EdgeTensors(*(torch.as_tensor(column, device=device) for column in columns))


def _directed_relation(question: Question) -> int:
    assert question.topic.relation is not None
    return 2 * question.topic.relation + question.for_heads


class KbgatRanker:
    def __init__(self, network: KBGAT, edges: Edges, device: torch.device) -> None:
        self.network = network
        self.edges = edges
        self.device = device

    def batch_scores(self, given: Tensor, relation: Tensor, without: Sequence[int] = ()) -> Tensor:
        """[queries, entities], for directed relations."""
        encoding, tails = self._encode(without) if without else self._intact
        return self.network.decoder.score_tails(encoding.entities[given], encoding.relations[relation], tails)

    def scores(self, question: Question, without: Sequence[int] = ()) -> Tensor:
        given, relation = torch.tensor([[question.given], [_directed_relation(question)]], device=self.device)
        return self.batch_scores(given, relation, without)[0]

    def trace(self, question: Question, answer: int, without: Sequence[int] = ()) -> Trace:
        # Two layers reach no further than the edges of the two entities' neighbours.
        ends = [question.given, answer]
        reached = np.append(self.edges.neighbour[np.isin(self.edges.centre, ends)], ends)
        edges = self.edges.take(np.isin(self.edges.centre, reached))
        entities, relations, attention = self.network(edge_tensors(edges, self.device, without))
        score = self.network.decoder(
            entities[ends[0]], relations[_directed_relation(question)], entities[answer]
        )
        shown = np.isin(edges.centre, ends) & edges.avoid(without)
        return Trace(float(score), edges.take(shown), attention.cpu().numpy()[shown])

    @cached_property
    def _intact(self) -> tuple[Encoding, SortedTails]:
        return self._encode(())

    def _encode(self, without: Sequence[int]) -> tuple[Encoding, SortedTails]:
        encoding = self.network(edge_tensors(self.edges, self.device, without))
        return encoding, SortedTails.of(encoding.entities)


class FrequencyRanker:
    """An answer's score is the number of facts in which it answers this relation, whoever is asked about."""

    def __init__(self, graph: Graph, read: Flags, device: torch.device) -> None:
        self.edges = Edges.of(graph.facts, read)
        self.num_entities = len(graph.entities)
        self.device = device

    def batch_scores(self, given: Tensor, relation: Tensor) -> Tensor:
        relations, row = relation.unique(return_inverse=True)
        return torch.stack([self._counts(self._answering(each, ())) for each in relations.tolist()])[row]

    def scores(self, question: Question, without: Sequence[int] = ()) -> Tensor:
        return self._counts(self._answering(_directed_relation(question), without))

    def trace(self, question: Question, answer: int, without: Sequence[int] = ()) -> Trace:
        edges = self._answering(_directed_relation(question), without)
        own = edges.take(edges.centre == answer)
        return Trace(float(len(own)), own)

    def _answering(self, relation: int, without: Sequence[int]) -> Edges:
        """The relation's edges as its answers see them, which is in the other direction."""
        edges = self.edges.take(self.edges.relations[:, 0] == relation ^ 1)
        return edges.take(edges.avoid(without))

    def _counts(self, edges: Edges) -> Tensor:
        counts = np.bincount(edges.centre, minlength=self.num_entities)
        return torch.as_tensor(counts.astype(np.float32), device=self.device)
