"""Asking for the missing end of a fact: the part that FSRL and KBGAT share."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor, nn

from ..graph.graph import EVERYONE, Graph, Numbers, Vectors, Which
from ..metrics import require_numbers
from ..predictor import COMBINED, Predictor, Trace
from ..results import Completion, Completions, Rule

Pair = tuple[int, int]
NamedPairs = Sequence[tuple[str, str]]
REASONS_GIVEN = 1000  # for each given entity


@dataclass(frozen=True)
class Topic:
    """The relation in question: one of the graph's, or one taught by reference pairs, or both."""

    relation: int | None
    references: tuple[Pair, ...] = ()
    wrong: tuple[Pair, ...] = ()
    own_facts: tuple[int, ...] = ()  # those that the references are, where the user named their relation
    name: str | None = field(default=None, compare=False)  # that new facts go under
    notes: tuple[str, ...] = field(default=(), compare=False)

    def right_pairs(self, for_heads: bool) -> Numbers:
        return _as_asked(self.references, for_heads)

    def wrong_pairs(self, for_heads: bool) -> Numbers:
        return _as_asked(self.wrong, for_heads)


def _as_asked(pairs: Sequence[Pair], for_heads: bool) -> Numbers:
    """As (given, answer): asking for heads is asking for the tails of the reversed pairs."""
    return np.array([pair[::-1] if for_heads else pair for pair in pairs], np.int64).reshape(-1, 2)


@dataclass(frozen=True)
class Question:
    topic: Topic
    given: int
    for_heads: bool = False  # the given entity is the tail


@dataclass(frozen=True)
class Standings:
    scores: dict[str, Tensor]  # by ranker: [entities]
    model_part: Tensor | None = None  # of the combined score
    confidence: Vectors | None = None  # under the ranker in use
    notes: Sequence[str] = ()


class CompletionRanker(Protocol):
    """`without` holds the numbers of facts to take out of what the ranker reads."""

    def scores(self, question: Question, without: Sequence[int] = (), among: Which = EVERYONE) -> Tensor:
        """[among]. For a few answers, only what the removed facts touch is worked out again."""

    def trace(self, question: Question, answer: int, without: Sequence[int] = ()) -> Trace: ...


class ReasoningRanker(CompletionRanker, Protocol):
    """`combined`, whose evidence gives the reasons whichever ranker answers."""

    def reasons(self, question: Question, answers: Sequence[int]) -> list[str]: ...

    def rules(self, topic: Topic, for_heads: bool) -> list[Rule]: ...


class Answering(Protocol):
    """A task's rankers, over the facts that answers may read."""

    @property
    def combined(self) -> ReasoningRanker: ...

    @property
    def by_name(self) -> Mapping[str, CompletionRanker]: ...


class HeldOut(NamedTuple):
    """A test query."""

    question: Question
    answer: int
    rivals: Numbers  # the candidates, less every right answer


def best_first(scores: Tensor) -> Tensor:
    """Ties fall in the entities' own order, which is arbitrary but always the same."""
    return require_numbers(scores).argsort(dim=-1, descending=True, stable=True)


class CompletionPredictor(Predictor[CompletionRanker]):
    def __init__(self, graph: Graph, network: nn.Module, device: torch.device) -> None:
        super().__init__(graph, network, device)
        self.graph = graph
        self._has_facts = (
            np.bincount(graph.facts[graph.readable, ::2].ravel(), minlength=len(graph.entities)) > 0
        )

    @property
    @abstractmethod
    def answering(self) -> Answering: ...

    @property
    def rankers(self) -> Mapping[str, CompletionRanker]:
        return self.answering.by_name

    @abstractmethod
    def topic(self, relation: str | None, references: NamedPairs, wrong: NamedPairs = ()) -> Topic:
        """Look the names up, and check that this model can answer such a question."""

    def complete(
        self, topic: Topic, given: Sequence[int], for_heads: bool, top: int, ranker: str, new_only: bool
    ) -> Completions:
        ids = self.graph.entities.ids
        named = [*given, *(entity for pair in topic.references for entity in pair)]
        notes, rows = [*self.notes, *topic.notes, *self.about_lone_entities(named)], []
        if topic.wrong and ranker != COMBINED:
            notes.append("Only the combined ranker learns from wrong examples.")
        for question in (Question(topic, entity, for_heads) for entity in given):
            standings = self._standings(question, ranker)
            rows += self._answers(question, standings, top, ranker, new_only)
            notes += standings.notes
        return Completions(
            ranker,
            None if topic.relation is None else self.graph.relations.ids[topic.relation],
            topic.name,
            [(ids[head], ids[tail]) for head, tail in topic.references],
            rows,
            self.answering.combined.rules(topic, for_heads),
            notes,
        )

    @abstractmethod
    def held_out(
        self, count: int, shots: int | None, max_candidates: int | None
    ) -> tuple[Mapping[str, CompletionRanker], list[HeldOut]]:
        """The rankers that `evaluate` measures, and a fixed sample of its queries."""

    @abstractmethod
    def _standings(self, question: Question, ranker: str) -> Standings: ...

    def _answers(
        self, question: Question, standings: Standings, top: int, ranker: str, new_only: bool
    ) -> list[Completion]:
        ids, labels = self.graph.entities.ids, self.graph.entities.labels
        readable, relation = self.known_answers(question), question.topic.relation
        orders = {name: best_first(scores) for name, scores in standings.scores.items()}
        order = orders[ranker]
        if new_only:
            order = order[~torch.isin(order, order.new_tensor(list(readable)))]
        order = order[: top or None]
        answers = order.tolist()
        model_parts = standings.model_part if ranker == COMBINED else None
        columns: Iterable[tuple[Any, ...]] = zip_longest(
            answers,
            standings.scores[ranker][order].tolist(),
            [] if standings.confidence is None else standings.confidence[answers].tolist(),
            torch.stack([other.argsort()[order] + 1 for other in orders.values()], 1).tolist(),
            [] if model_parts is None else model_parts[order].tolist(),
            self.answering.combined.reasons(question, answers[:REASONS_GIVEN]),
        )
        rows = []
        for answer, score, confidence, ranks, model_part, reason in columns:
            head, tail = (answer, question.given) if question.for_heads else (question.given, answer)
            by_ranker = dict(zip(orders, ranks, strict=True))
            rows.append(
                Completion(
                    head=ids[head],
                    relation=None if relation is None else self.graph.relations.ids[relation],
                    tail=ids[tail],
                    label=labels[answer],
                    rank=by_ranker[ranker],
                    score=score,
                    confidence=None if readable.get(answer) else confidence,
                    known=answer in readable,
                    held_out=not readable.get(answer, True),
                    ranks=by_ranker,
                    model_part=model_part,
                    reason=reason or "",
                )
            )
        return rows

    def known_answers(self, question: Question) -> dict[int, bool]:
        """The answers that the data holds, and whether the model can read each one's fact."""
        if question.topic.relation is None:
            return {}
        given, asked = (2, 0) if question.for_heads else (0, 2)
        facts = self.graph.facts
        found = np.flatnonzero((facts[:, 1] == question.topic.relation) & (facts[:, given] == question.given))
        return dict(zip(facts[found, asked].tolist(), self.graph.readable[found].tolist(), strict=True))

    def about_lone_entities(self, named: Sequence[int]) -> list[str]:
        return [
            f"The model reads no fact about {self.graph.entities.labels[entity]}, so it has little to go on."
            for entity in dict.fromkeys(named)
            if not self._has_facts[entity]
        ]
