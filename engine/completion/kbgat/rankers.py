"""The rankers of link prediction: KBGAT, KBGAT with the evidence, and the relation's most frequent answers.

Relations are directed here: 2r asks for tails, and 2r + 1 for heads.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...graph.edges import Edges
from ...graph.graph import EVERYONE, Graph, Numbers, Which
from ...graph.view import View
from ...nn.convkb_fast import score_tails
from ...nn.weigher import Weigher
from ...predictor import BASELINE, COMBINED, Trace
from ..evidence.combined import CombinedRanker
from ..evidence.facts import FactEvidence
from ..evidence.rulebook import Rulebook
from ..predictor import CompletionRanker, Question, Topic
from .encoded import EncodedGraph

KBGAT = "kbgat"
PANEL = 32  # entities are numbered at random, so the first ones are a sample
FEW_ANSWERS = 16  # for more, it is quicker to encode the whole graph


def directed_relation(topic: Topic, for_heads: bool) -> int:
    assert topic.relation is not None
    return 2 * topic.relation + for_heads


def question_of(relation: int, given: int) -> Question:
    return Question(Topic(relation // 2), given, bool(relation % 2))


class KbgatRanker:
    """ConvKB's score, less its mean over a fixed panel of entities.

    Training fixes only the differences between one question's scores. Without the panel, a fact would seem
    to have an effect when it merely moves all of them.
    """

    def __init__(self, encoded: EncodedGraph, second_weight: float = 0.0) -> None:
        """second_weight: of the second decoder's score, which only `combined` adds."""
        self.encoded, self.second_weight = encoded, second_weight
        self.network, self.device = encoded.network, encoded.messages.device

    def grid(self, relation: int, given: Numbers, without: Sequence[int] = ()) -> Tensor:
        """[given, entities]"""
        encoding, tails = self.encoded.without(without)
        head = encoding.entities[torch.as_tensor(given, device=self.device)]
        link = encoding.relations[relation].expand_as(head)
        scores = score_tails(self.network.decoder, head, link, tails) - self._panel_mean(head, link)
        if self.second_weight:
            scores += self.second_weight * self._second(head, relation, encoding.entities)
        return scores

    def second_grid(self, relation: int, given: Numbers) -> Tensor:
        entities = self.encoded.intact.entities
        return self._second(entities[torch.as_tensor(given, device=self.device)], relation, entities)

    def scores(self, question: Question, without: Sequence[int] = (), among: Which = EVERYONE) -> Tensor:
        if not isinstance(among, slice) and len(among) <= FEW_ANSWERS:
            return self._of_few(question, self.encoded.few([question.given, *among], without).vectors)
        relation = directed_relation(question.topic, question.for_heads)
        return self.grid(relation, np.array([question.given]), without)[0, among]

    def trace(self, question: Question, answer: int, without: Sequence[int] = ()) -> Trace:
        vectors, edges, attention = self.encoded.few([question.given, answer], without)
        kept = edges.avoid(without)
        return Trace(float(self._of_few(question, vectors)), edges.take(kept), attention.cpu().numpy()[kept])

    def _of_few(self, question: Question, vectors: Tensor) -> Tensor:
        """vectors: the given entity's, then the answers'."""
        relation = directed_relation(question.topic, question.for_heads)
        head, link, tails = vectors[:1], self.encoded.intact.relations[relation, None], vectors[1:]
        scores = self.network.decoder(head, link, tails) - self._panel_mean(head, link)
        return (scores + self.second_weight * self._second(head, relation, tails))[0]

    def _panel_mean(self, head: Tensor, link: Tensor) -> Tensor:
        return self.network.decoder(head[:, None], link[:, None], self._panel).mean(1, keepdim=True)

    def _second(self, head: Tensor, relation: int, tails: Tensor) -> Tensor:
        if self.network.second_decoder is None:
            return head.new_zeros(len(head), len(tails))
        asked = self.network.second_decoder(head, torch.full((1,), relation, device=self.device))
        return asked @ tails.T - asked @ self._panel.mean(0)[:, None]

    @property
    def _panel(self) -> Tensor:
        return self.encoded.intact.entities[:PANEL]


class FrequencyRanker:
    """An answer's score is the number of facts in which it answers this relation, whoever is asked about."""

    def __init__(self, view: View, device: torch.device) -> None:
        self.view, self.device = view, device

    def grid(self, relation: int, given: Numbers, without: Sequence[int] = ()) -> Tensor:
        counts = np.bincount(self._answering(relation, without).centre, minlength=self.view.layout.size)
        return torch.as_tensor(counts.astype(np.float32), device=self.device).expand(len(given), -1)

    def scores(self, question: Question, without: Sequence[int] = (), among: Which = EVERYONE) -> Tensor:
        relation = directed_relation(question.topic, question.for_heads)
        return self.grid(relation, np.array([question.given]), without)[0, among]

    def trace(self, question: Question, answer: int, without: Sequence[int] = ()) -> Trace:
        edges = self._answering(directed_relation(question.topic, question.for_heads), without)
        own = edges.take(edges.centre == answer)
        return Trace(float(len(own)), own)

    def _answering(self, relation: int, without: Sequence[int]) -> Edges:
        """The relation's edges as its answers see them, which is in the other direction."""
        edges = self.view.layout.edges.take(self.view.edges_by(relation ^ 1))
        return edges.take(edges.avoid(without))


class Weights(NamedTuple):
    """What `combined` has learned."""

    rulebook: Rulebook
    weigher: Weigher
    second_weight: float


class Rankers:
    """Over one set of facts. `combined` is made of the other scores, so they are computed together."""

    def __init__(self, graph: Graph, encoded: EncodedGraph, view: View, weights: Weights) -> None:
        self.view, self.weights, self.device = view, weights, encoded.messages.device
        self.kbgat = KbgatRanker(encoded)
        both_decoders = KbgatRanker(encoded, weights.second_weight)
        self.combined = CombinedRanker(both_decoders, graph, self._gather, weights.weigher, self.device)
        self.baseline = FrequencyRanker(view, self.device)

    @property
    def by_name(self) -> dict[str, CompletionRanker]:
        return {COMBINED: self.combined, KBGAT: self.kbgat, BASELINE: self.baseline}

    def grids(self, relation: int, given: Numbers) -> dict[str, Tensor]:
        """By ranker: [given, entities]"""
        return self.grids_and_model_part(relation, given)[0]

    def grid(self, ranker: str, relation: int, given: Numbers) -> Tensor:
        if ranker == COMBINED:
            return self.grids(relation, given)[COMBINED]
        return (self.kbgat if ranker == KBGAT else self.baseline).grid(relation, given)

    def grids_and_model_part(self, relation: int, given: Numbers) -> tuple[dict[str, Tensor], Tensor]:
        kbgat = self.kbgat.grid(relation, given)
        second = self.weights.second_weight * self.kbgat.second_grid(relation, given)
        part = self.combined.model_part(kbgat + second)
        evidence = self.combined.evidence_grid(Topic(relation // 2), bool(relation % 2), given)
        return {COMBINED: evidence + part, KBGAT: kbgat, BASELINE: self.baseline.grid(relation, given)}, part

    def _gather(self, topic: Topic, for_heads: bool) -> FactEvidence:
        return self.weights.rulebook.evidence(self.view, directed_relation(topic, for_heads))
