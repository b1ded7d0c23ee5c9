"""What a confidence reads: how an answer stands among the others, and the traits of its question."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ...graph.graph import EVERYONE, Flags, Numbers, Vectors, Which
from ...graph.view import GraphView
from ..ensemble import Ensemble
from ..evidence.features import highest
from ..evidence.paths import follow
from ..evidence.roles import Role, having_at_least
from ..evidence.scorers import evidence_scorer, example_scorer
from ..query import Query

SUGGESTIONS_JUDGED = 10  # for each question
RISING = 4  # so many features come first, and rise with the score
SHORTLIST = 1500
RULES_BY_ROUND = [4, 12, 32]


class ConfidenceFeatures(ABC):
    """For the questions of one relation, asked one way."""

    default_weights: ClassVar[dict[str, float]]

    def __init__(self, ensemble: Ensemble, graph: GraphView, query: Query) -> None:
        self.ensemble, self.graph, self.query = ensemble, graph, query
        self.stats = evidence_scorer(ensemble.scorers).evidence(graph, query).stats

    @abstractmethod
    def known(self, given: Numbers) -> Flags:
        """[given, entities]: the answers that need no suggesting."""

    @property
    @abstractmethod
    def is_usual(self) -> Flags:
        """[entities]: those that people would ask about."""

    @property
    @abstractmethod
    def _entity_traits(self) -> Vectors:
        """[entities, features], of which the first is the constant."""

    def shortlist(self, given: Numbers) -> Which:
        """The candidates among which a confidence is fitted."""
        return EVERYONE

    def of(
        self, scores: Mapping[str, Tensor], given: Numbers, answers: Mapping[str, Tensor]
    ) -> dict[str, Vectors]:
        """By ranker: scores [given, entities], answers [given, answers] → [given, answers, features]."""
        traits, known = self._traits(given)[:, None], self.known(given)
        logits = self.ensemble.as_logits(scores)
        return {
            ranker: np.concatenate([_standing(logits[ranker], known, own), traits.repeat(own.shape[1], 1)], 2)
            for ranker, own in answers.items()
        }

    @classmethod
    def log_odds(cls, features: Vectors, weights: Mapping[str, float] | None) -> Vectors:
        """Without fitted weights, the defaults still order answers to different questions sensibly."""
        chosen = weights or cls.default_weights
        return features @ np.array([chosen.get(name, 0) for name in cls.default_weights], np.float32)

    def best_new(
        self, scores: Tensor, given: Numbers, offered: Flags | np.bool_ = np.True_
    ) -> tuple[Tensor, Flags]:
        """[given, suggestions]: the best answers that are not known; and false where they ran out."""
        known = torch.as_tensor(self.known(given) | ~offered, device=scores.device)
        best = scores.masked_fill(known, -torch.inf).topk(min(SUGGESTIONS_JUDGED, scores.shape[1])).indices
        return best, ~known.gather(1, best).cpu().numpy()

    def _traits(self, given: Numbers) -> Vectors:
        """[given, features]. They are the question's and not an answer's, so they change no order."""
        known, best_rule = self.known(given), np.zeros(len(given), np.float32)
        # The best rules make few walks and mostly suffice. For one entity, further rounds would cost more.
        rounds = RULES_BY_ROUND if len(given) > 1 else []
        for rules in np.split(np.argsort(-self.stats.confidence), rounds):
            lacking = np.flatnonzero(best_rule == 0)
            walks = follow(self.graph, given[lacking], self.stats.paths[rules])
            is_new = ~known[lacking[walks.start], walks.end]
            np.maximum.at(
                best_rule, lacking[walks.start[is_new]], self.stats.confidence[rules[walks.rule[is_new]]]
            )
        return np.column_stack([self._entity_traits[given], best_rule, np.log1p(100 * best_rule) / 4])


class RelationFeatures(ConfidenceFeatures):
    """For a relation of the graph."""

    default_weights: ClassVar = {
        "share among the new": 1.0,
        "clear lead": 0.0,
        "share among all": 0.0,
        "score": 0.0,
        "constant": -1.0,
        "has answers": 0.0,
        "answers": 0.0,
        "chance of one more": 0.0,
        "fit": 0.0,
        "is unusual": -2.0,
        "degree": 0.0,
        "best rule": 0.0,
        "best rule, logged": 0.0,
    }

    @cached_property
    def role(self) -> Role:
        return Role(self.graph, self.query.directed_relation)

    def known(self, given: Numbers) -> Flags:
        return self.graph.answers(given, self.role.relation)

    @property
    def is_usual(self) -> Flags:
        return self.role.is_usual

    @cached_property
    def _entity_traits(self) -> Vectors:
        counts, usual = self.role.counts.astype(np.int64), self.role.is_usual
        # Of the usual entities with at least so many answers, the share that have more.
        at_least = having_at_least(counts, usual)
        one_more = np.log((at_least[counts + 1] + 0.5) / (at_least[counts] + 1))
        fit, degree = np.sqrt(self.role.fit(self.graph)), np.log1p(self.graph.degree)
        columns = [np.ones(len(counts)), counts > 0, np.log1p(counts), one_more, fit, ~usual, degree]
        return np.stack(columns, 1).astype(np.float32)


class ExampleFeatures(ConfidenceFeatures):
    """For a relation that is taught by examples. Its best rule says how well they predict each other."""

    # Fitted on the validation relations of three graphs, since one graph has few of them.
    default_weights: ClassVar = {
        "share among the new": 0.58,
        "clear lead": 0.02,
        "share among all": 0.0,
        "score": 0.16,
        "constant": -2.31,
        "fit": 0.59,
        "degree": 0.15,
        "best rule": 0.18,
        "best rule, logged": 0.93,
    }

    def __init__(self, ensemble: Ensemble, graph: GraphView, query: Query) -> None:
        super().__init__(ensemble, graph, query)
        self.scorer = example_scorer(ensemble.scorers)
        self.likeness = self.scorer.evidence(graph, query).likeness

    def known(self, given: Numbers) -> Flags:
        """Only the examples. The graph's own facts keep their share, or a poor guess would inherit it."""
        known = np.zeros((len(given), self.graph.index.size), bool)
        for entity, answer in (*self.query.right_pairs, *self.query.wrong_pairs):
            known[given == entity, answer] = True
        return known

    @cached_property
    def is_usual(self) -> Flags:
        return np.isin(np.arange(self.graph.index.size), self.likeness.likely_heads())

    def shortlist(self, given: Numbers) -> Which:
        """The evidence's best for any of the entities, since FSRL is slow to score them all."""
        if self.graph.index.size <= 2 * SHORTLIST:
            return EVERYONE
        shares = self.scorer.score(self.graph, self.query.about(*given.tolist())).log_softmax(1)
        return np.sort(highest(shares.amax(0).cpu().numpy(), SHORTLIST))

    @cached_property
    def _entity_traits(self) -> Vectors:
        degree = np.log1p(self.graph.degree)
        return np.stack([np.ones_like(degree), self.likeness.head_profile.mean(0), degree], 1)


def _standing(logits: Tensor, known: Flags, answers: Tensor) -> Vectors:
    """The features that rise with an answer's score."""
    is_known, own = torch.as_tensor(known, device=logits.device), logits.gather(1, answers)
    new = logits.masked_fill(is_known, -torch.inf).logsumexp(1, keepdim=True)
    # A known answer is judged as if it alone were missing.
    share = torch.where(is_known.gather(1, answers), F.logsigmoid(own - new), own - new)
    among_all = own - logits.logsumexp(1, keepdim=True)
    return torch.stack([share, share.exp(), among_all, own / 4], 2).cpu().numpy()
