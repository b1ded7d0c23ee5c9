"""A completion by any ranker of FSRL or KBGAT, as a prediction to explain."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..completion.predictor import CompletionRanker, Question, best_first
from ..graph.graph import EVERYONE, Fact, Graph, Numbers, Vectors, Which
from ..predictor import Trace
from .prediction import Names, Prediction, Ranking, Reading, find_fact
from .result import Reference


class PredictedFact(Prediction):
    def __init__(
        self,
        graph: Graph,
        rankers: Mapping[str, CompletionRanker],
        ranker_name: str,
        question: Question,
        answer: int,
        rivals: Numbers | None = None,
    ) -> None:
        """rivals: the only other entities to rank, as in a test."""
        self.graph, self.ranker, self.ranker_name = graph, rankers[ranker_name], ranker_name
        self.question, self.answer = question, answer
        self.ranked: Which = EVERYONE if rivals is None else np.append(rivals, answer)
        self.ids, self.labels, self.facts = graph.entities.ids, graph.entities.labels, graph.facts
        head, tail = (answer, question.given) if question.for_heads else (question.given, answer)
        self.centres = {"head": head, "tail": tail}

    def read(self, without: Sequence[int]) -> Reading:
        trace, ids, labels = self.trace_at(self.answer, without), self.ids, self.labels
        if trace.reference_weights is None:
            return Reading(trace)
        weighted = zip(self.question.topic.references, trace.reference_weights.tolist(), strict=True)
        return Reading(trace, [Reference(ids[h], ids[t], labels[h], labels[t], w) for (h, t), w in weighted])

    def trace_at(self, entity: int, without: Sequence[int]) -> Trace:
        return self.ranker.trace(self.question, entity, without)

    def scores(self, among: Sequence[int], without: Sequence[int]) -> Vectors:
        return self.ranker.scores(self.question, without, np.array(among)).cpu().numpy()

    def ranking(self, without: Sequence[int]) -> Ranking:
        scores = self.ranker.scores(self.question, without, self.ranked)
        order = best_first(scores).cpu().numpy()
        return Ranking(np.arange(len(self.ids))[self.ranked][order], scores.cpu().numpy()[order])

    def fact(self, number: int) -> Fact:
        return self.graph.fact(number)

    def find_facts(self, names: Names) -> list[int]:
        return [find_fact(self.graph, names)]

    def find_entities(self, name: str) -> dict[str | None, int]:
        return {None: self.graph.entities.find(name)}
