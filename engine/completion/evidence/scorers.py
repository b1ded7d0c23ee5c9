"""The `evidence` scorer: plain features of each candidate, weighed by a small network."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from functools import partial
from typing import cast

import torch
from torch import Tensor

from ...caching import cached
from ...graph.graph import EVERYONE, Which
from ...graph.view import GraphView
from ...nn.weigher import Weigher, blocks_of
from ...predictor import EVIDENCE, Trace
from ...results import Rule
from ..query import Query
from ..scorer import Scorer, Setup, Training, Weights, load_network
from . import examples, facts, names
from .reasons import Evidence, best_reasons, paths_to, rules_in_words
from .rulebook import Rulebook, mine_rulebook
from .training import train_on_episodes, train_on_facts

QUERIES_KEPT = 4
UNTRAINED = "This graph has too few relations to learn from, so the evidence has its default weights."


class EvidenceScorer(Scorer):
    """It also gives the rules, whichever ranker answers, and a reason where no other scorer has one."""

    name = EVIDENCE
    start_weight = 1.0

    def __init__(self, weights: Weights, device: torch.device) -> None:
        super().__init__(device)
        self.features, self.weigher = weights.features, Weigher(dict.fromkeys(weights.features, 0.0))
        load_network(self.weigher, weights, 0, device)

    @classmethod
    def restore(cls, weights: Weights, setup: Setup) -> "EvidenceScorer":
        return cls(weights, setup.device)

    def evidence(self, graph: GraphView, query: Query) -> Evidence:
        """Rules are found with nothing hidden. Like any weight, they then stay as they are."""
        return self._gathered(graph.whole, query.about())

    def score(self, graph: GraphView, query: Query, candidates: Which = EVERYONE) -> Tensor:
        evidence, rows = self.evidence(graph, query), []
        context = torch.as_tensor(evidence.context, device=self.device)
        if graph.hidden:
            evidence = evidence.reading(graph.without(query.own_facts), candidates)
        for features in evidence.features(query.entities, candidates):
            blocks = blocks_of(torch.as_tensor(features.T, device=self.device))
            rows.append(torch.cat([self.weigher(block, context) for block in blocks]))
        return torch.stack(rows)

    def trace(self, graph: GraphView, query: Query, answer: int) -> Trace:
        paths = paths_to(self.evidence(graph, query), query.given[0], answer, graph.hidden)
        return replace(super().trace(graph, query, answer), paths=paths)

    def reasons(self, graph: GraphView, query: Query, answers: Sequence[int]) -> list[str]:
        return best_reasons(self.evidence(graph, query), query.given[0], answers)

    def rules(self, graph: GraphView, query: Query) -> list[Rule]:
        return rules_in_words(graph.graph, self.evidence(graph, query), query.for_heads)

    @cached(QUERIES_KEPT)
    def _gathered(self, graph: GraphView, query: Query) -> Evidence:
        return self._gather(graph, query)

    @abstractmethod
    def _gather(self, graph: GraphView, query: Query) -> Evidence: ...


class FactScorer(EvidenceScorer):
    """For a relation of the graph, whose facts are its examples. Its rules are mined in training."""

    def __init__(self, weights: Weights, device: torch.device) -> None:
        super().__init__(weights, device)
        stored = [weights.tensors[f"rules.{part.name}"] for part in fields(Rulebook)]
        self.rulebook = Rulebook(*(tensor.numpy() for tensor in stored))

    @classmethod
    def train(cls, training: Training) -> Weights:
        view, features = training.view, list(facts.DEFAULT_WEIGHTS)
        rulebook = mine_rulebook(view, training.settings.rule_walks, training.trainer)
        weigher = Weigher(facts.DEFAULT_WEIGHTS).to(training.trainer.device)
        if training.validation.learning:
            train_on_facts(weigher, partial(rulebook.evidence, names=features), training)
        rules = {f"rules.{name}": torch.from_numpy(array) for name, array in vars(rulebook).items()}
        return Weights(weigher.state_dict() | rules, features)

    def _gather(self, graph: GraphView, query: Query) -> Evidence:
        return self.rulebook.evidence(graph, query.directed_relation, self.features)


class ExampleScorer(EvidenceScorer):
    """For a relation that is taught by examples. Its rules are mined from them, for each query."""

    @property
    def notes(self) -> list[str]:
        return [] if self.weigher.output.any() else [UNTRAINED]

    @classmethod
    def train(cls, training: Training) -> Weights:
        unread = {} if training.settings.read_names else names.DEFAULT_WEIGHTS
        defaults = {name: weight for name, weight in examples.DEFAULT_WEIGHTS.items() if name not in unread}
        weigher = Weigher(defaults).to(training.trainer.device)
        train_on_episodes(weigher, list(defaults), training)
        return Weights(weigher.state_dict(), list(defaults))

    def likely_given(self, graph: GraphView, query: Query) -> list[int]:
        """The entities worth asking about, which are those like the examples' own."""
        return self.evidence(graph, query).likeness.likely_heads().tolist()

    def evidence(self, graph: GraphView, query: Query) -> examples.ExampleEvidence:
        return cast(examples.ExampleEvidence, super().evidence(graph, query))

    def _gather(self, graph: GraphView, query: Query) -> Evidence:
        # A rule never counts an example's own fact as its evidence.
        view = graph.without(query.own_facts)
        return examples.ExampleEvidence.gather(view, query.right_pairs, query.wrong_pairs, self.features)


def evidence_scorer(scorers: Mapping[str, Scorer]) -> EvidenceScorer:
    scorer = scorers[EVIDENCE]
    assert isinstance(scorer, EvidenceScorer)
    return scorer


def example_scorer(scorers: Mapping[str, Scorer]) -> ExampleScorer:
    scorer = scorers[EVIDENCE]
    assert isinstance(scorer, ExampleScorer)
    return scorer


def rulebook_of(scorers: Mapping[str, Scorer]) -> Rulebook:
    scorer = scorers[EVIDENCE]
    assert isinstance(scorer, FactScorer)
    return scorer.rulebook
