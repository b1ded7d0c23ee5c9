"""The `combined` ranker: the evidence's score, plus the paper's model's at its weight."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Generic, TypeVar

import numpy as np
import torch
from torch import Tensor

from ...graph.graph import EVERYONE, Graph, Numbers, Which
from ...nn.weigher import Weigher, blocks_of
from ...predictor import Trace
from ...results import Rule
from ..predictor import CompletionRanker, Question, Topic
from .reasons import best_reasons, paths_to, rules_in_words
from .source import Evidence

TOPICS_KEPT = 4
CALLED_WRONG = 100.0  # puts a wrong example's own answer below all the others

Gathered = TypeVar("Gathered", bound=Evidence)


class CombinedRanker(Generic[Gathered]):
    def __init__(
        self,
        model: CompletionRanker,
        graph: Graph,
        gather: Callable[[Topic, bool], Gathered],
        weigher: Weigher,
        device: torch.device,
    ) -> None:
        """gather: the evidence for a topic, and whether heads are asked for."""
        self.model = model
        self.graph = graph
        self.weigher = weigher
        self.device = device
        self.evidence = lru_cache(TOPICS_KEPT)(gather)

    def model_part(self, model_scores: Tensor) -> Tensor:
        return self.weigher.model_weight * model_scores

    def evidence_grid(
        self, topic: Topic, for_heads: bool, given: Numbers, answers: Which = EVERYONE
    ) -> Tensor:
        """[given, answers]"""
        return self._weigh(self.evidence(topic, for_heads), given, answers, ())

    def evidence_part(
        self, question: Question, without: Sequence[int] = (), among: Which = EVERYONE
    ) -> Tensor:
        evidence = self.evidence(question.topic, question.for_heads)
        return self._weigh(evidence, np.array([question.given]), among, without)[0]

    def scores(self, question: Question, without: Sequence[int] = (), among: Which = EVERYONE) -> Tensor:
        model = self.model.scores(question, without, among)
        return self.evidence_part(question, without, among) + self.model_part(model)

    def trace(self, question: Question, answer: int, without: Sequence[int] = ()) -> Trace:
        trace = self.model.trace(question, answer, without)
        parts = {
            "evidence": float(self.evidence_part(question, without, np.array([answer]))),
            "model": float(self.weigher.model_weight) * trace.score,
        }
        evidence = self.evidence(question.topic, question.for_heads)
        paths = paths_to(self.graph, evidence, question.given, answer, without)
        return replace(trace, score=sum(parts.values()), score_parts=parts, paths=paths)

    def reasons(self, question: Question, answers: Sequence[int]) -> list[str]:
        evidence = self.evidence(question.topic, question.for_heads)
        return best_reasons(self.graph, evidence, question.given, answers)

    def rules(self, topic: Topic, for_heads: bool) -> list[Rule]:
        return rules_in_words(self.graph, self.evidence(topic, for_heads), for_heads)

    def _weigh(self, evidence: Evidence, given: Numbers, answers: Which, without: Sequence[int]) -> Tensor:
        context = torch.as_tensor(evidence.context, device=self.device)
        if without:
            evidence = evidence.reading(evidence.view.without(without), answers)
        entities, wrong = np.arange(len(self.graph.entities))[answers], evidence.wrong
        rows = []
        for head, features in zip(given, evidence.features(given, answers), strict=True):
            blocks = blocks_of(torch.as_tensor(features.T, device=self.device))
            called_wrong = torch.as_tensor(
                np.isin(entities, wrong[wrong[:, 0] == head, 1]), device=self.device
            )
            rows.append(
                torch.cat([self.weigher(block, context) for block in blocks]) - CALLED_WRONG * called_wrong
            )
        return torch.stack(rows)
