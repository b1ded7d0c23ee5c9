"""Asking for the missing end of a fact: the part that FSRL and KBGAT share."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn

from ..graph.graph import Graph
from ..metrics import require_numbers
from .predictor import Predictor, Trace
from .results import Completion, Completions

Pair = tuple[int, int]


@dataclass(frozen=True)
class Topic:
    """The relation in question: one of the graph's, or one taught by reference pairs, or both."""

    relation: int | None
    references: tuple[Pair, ...] = ()


@dataclass(frozen=True)
class Question:
    topic: Topic
    given: int
    for_heads: bool = False  # the given entity is the tail


class CompletionRanker(Protocol):
    """`without` holds the numbers of facts to take out of what the ranker reads."""

    def scores(self, question: Question, without: Sequence[int] = ()) -> Tensor:
        """[entities]"""

    def trace(self, question: Question, answer: int, without: Sequence[int] = ()) -> Trace: ...


def best_first(scores: Tensor) -> Tensor:
    """Ties fall in the entities' own order, which is arbitrary but always the same."""
    return require_numbers(scores).argsort(dim=-1, descending=True, stable=True)


class CompletionPredictor(Predictor[CompletionRanker]):
    def __init__(self, graph: Graph, network: nn.Module, device: torch.device) -> None:
        super().__init__(graph, network, device)
        self.graph = graph

    @abstractmethod
    def topic(self, relation: str | None, references: Sequence[tuple[str, str]]) -> Topic:
        """Look the names up, and check that this model can answer such a question."""

    def complete(
        self, topic: Topic, given: Sequence[int], for_heads: bool, top: int, ranker: str
    ) -> Completions:
        ids = self.graph.entities.ids
        questions = [Question(topic, entity, for_heads) for entity in given]
        return Completions(
            ranker,
            None if topic.relation is None else self.graph.relations.ids[topic.relation],
            [(ids[head], ids[tail]) for head, tail in topic.references],
            [row for question in questions for row in self._answers(question, top, ranker)],
        )

    def _answers(self, question: Question, top: int, ranker: str) -> list[Completion]:
        entities = self.graph.entities
        scores = self.rankers[ranker].scores(question)
        order = best_first(scores)[: top or None]
        readable = self._known_answers(question)
        rows = []
        for rank, (answer, score) in enumerate(zip(order.tolist(), scores[order].tolist(), strict=True), 1):
            head, tail = (answer, question.given) if question.for_heads else (question.given, answer)
            known, held_out = answer in readable, not readable.get(answer, True)
            label = entities.labels[answer]
            rows.append(
                Completion(entities.ids[head], entities.ids[tail], label, rank, score, known, held_out)
            )
        return rows

    def _known_answers(self, question: Question) -> dict[int, bool]:
        """The answers that the data holds, and whether the model can read each one's fact."""
        if question.topic.relation is None:
            return {}
        given, asked = (2, 0) if question.for_heads else (0, 2)
        facts = self.graph.facts
        found = np.flatnonzero((facts[:, 1] == question.topic.relation) & (facts[:, given] == question.given))
        return dict(zip(facts[found, asked].tolist(), self.graph.readable[found].tolist(), strict=True))
