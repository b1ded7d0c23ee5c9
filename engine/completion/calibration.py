"""The chance that a suggestion is a held-out fact, from its score and from what is known of its question.

It is fitted on questions of which half have a held-out answer. Were all to have one, something would always
seem convincing. So on a nearly complete graph the confidence is too high, and on a sparse one too low.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import expit
from torch import Tensor
from torch.nn import functional as F

from ..graph.graph import Flags, Numbers, Vectors
from ..graph.view import GraphView
from .ensemble import FOR_NEW, Ensemble
from .evidence.paths import follow
from .evidence.roles import Role, having_at_least
from .evidence.scorers import evidence_scorer
from .hold_out import Batch, queries_along
from .query import Query

SUGGESTIONS_JUDGED = 10  # for each question
PRIOR = 0.5  # how hard the weights are held to their defaults
# The first four rise with the score, and their weights stay positive, so confidence keeps a ranker's order.
DEFAULT_WEIGHTS = {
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
RISING = 4


class ConfidenceFeatures:
    """For the questions of one directed relation."""

    def __init__(self, ensemble: Ensemble, graph: GraphView, relation: int) -> None:
        self.ensemble, self.graph, self.role = ensemble, graph, Role(graph, relation)
        self.stats = evidence_scorer(ensemble.scorers).evidence(graph, Query.along(relation)).stats

    def known(self, given: Numbers) -> Flags:
        return self.graph.answers(given, self.role.relation)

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

    def best_new(
        self, scores: Tensor, given: Numbers, offered: Flags | np.bool_ = np.True_
    ) -> tuple[Tensor, Flags]:
        """[given, suggestions]: the best answers that are not known; and false where they ran out."""
        known = torch.as_tensor(self.known(given) | ~offered, device=scores.device)
        best = scores.masked_fill(known, -torch.inf).topk(min(SUGGESTIONS_JUDGED, scores.shape[1])).indices
        return best, ~known.gather(1, best).cpu().numpy()

    def _traits(self, given: Numbers) -> Vectors:
        """[given, features]. They are the question's and not an answer's, so they change no order."""
        walks, best_rule = follow(self.graph, given, self.stats.paths), np.zeros(len(given), np.float32)
        is_new = ~self.known(given)[walks.start, walks.end]
        np.maximum.at(best_rule, walks.start[is_new], self.stats.confidence[walks.rule[is_new]])
        return np.column_stack([self._entity_traits[given], best_rule, np.log1p(100 * best_rule) / 4])

    @cached_property
    def _entity_traits(self) -> Vectors:
        """[entities, features]"""
        counts, usual = self.role.counts.astype(np.int64), self.role.is_usual
        # Of the usual entities with at least so many answers, the share that have more.
        at_least = having_at_least(counts, usual)
        one_more = np.log((at_least[counts + 1] + 0.5) / (at_least[counts] + 1))
        fit, degree = np.sqrt(self.role.fit(self.graph)), np.log1p(self.graph.degree)
        columns = [np.ones(len(counts)), counts > 0, np.log1p(counts), one_more, fit, ~usual, degree]
        return np.stack(columns, 1).astype(np.float32)


def log_odds(features: Vectors, weights: Mapping[str, float] | None) -> Vectors:
    """Without fitted weights, the defaults still put answers to different questions in a sensible order."""
    return features @ np.array([(weights or DEFAULT_WEIGHTS).get(n, 0) for n in DEFAULT_WEIGHTS], np.float32)


class Suggestions(NamedTuple):
    features: Vectors  # [suggestions, features]
    right: Flags  # [suggestions]: it is a held-out fact


def judged_suggestions(
    ensemble: Ensemble,
    graph: GraphView,
    batches: Iterable[Batch],
    held_out: GraphView,
    random: np.random.Generator,
) -> dict[str, Suggestions]:
    """Each ranker's best new answers to the questions, and to as many that have no answer in `held_out`.

    A suggestion that is right in some other way, as a fact of another part is, is not judged.
    """
    found = defaultdict(list)
    for batch in batches:
        relation = batch.query.directed_relation
        features, answered = ConfidenceFeatures(ensemble, graph, relation), held_out.pairs(relation)[:, 0]
        others = _unanswered(features.role.is_usual, answered, len(batch.query.given), random)
        for query in queries_along(relation, np.append(batch.query.entities, others), graph.index.size):
            given, scores = query.entities, ensemble.predictions(graph, query)
            if ensemble.weights_for_new:
                scores[FOR_NEW] = ensemble.as_if_new(scores)
            known, right = batch.known.answers(given, relation), held_out.answers(given, relation)
            best = {ranker: features.best_new(table, given)[0] for ranker, table in scores.items()}
            for ranker, table in features.of(scores, given, best).items():
                at = np.arange(len(given))[:, None], best[ranker].cpu().numpy()
                judged = right[at] | ~known[at]
                found[ranker].append(Suggestions(table[judged], right[at][judged]))
    return {
        name: Suggestions(*map(np.concatenate, zip(*parts, strict=True))) for name, parts in found.items()
    }


def fit_confidence(features: Vectors, right: Flags) -> dict[str, float]:
    """A logistic regression, with bounds on its weights."""
    defaults, table = np.array(list(DEFAULT_WEIGHTS.values())), features.astype(np.float64)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds, change = table @ weights, weights - defaults
        misfit = (np.logaddexp(0, odds) - right * odds).sum() + PRIOR * change @ change
        return misfit, (expit(odds) - right) @ table + 2 * PRIOR * change

    bounds = [(0.01, None), *[(0, None)] * (RISING - 1), *[(None, None)] * (len(defaults) - RISING)]
    return dict(
        zip(DEFAULT_WEIGHTS, minimize(loss, defaults, jac=True, bounds=bounds).x.tolist(), strict=True)
    )


def _standing(logits: Tensor, known: Flags, answers: Tensor) -> Vectors:
    """The features that rise with an answer's score."""
    is_known, own = torch.as_tensor(known, device=logits.device), logits.gather(1, answers)
    new = logits.masked_fill(is_known, -torch.inf).logsumexp(1, keepdim=True)
    # A known answer is judged as if it alone were missing.
    share = torch.where(is_known.gather(1, answers), F.logsigmoid(own - new), own - new)
    among_all = own - logits.logsumexp(1, keepdim=True)
    return torch.stack([share, share.exp(), among_all, own / 4], 2).cpu().numpy()


def _unanswered(is_usual: Flags, answered: Numbers, count: int, random: np.random.Generator) -> Numbers:
    """Two in three are usual for the relation, as most that people ask about are. The rest are anyone."""
    others = random.permutation(np.setdiff1d(np.arange(len(is_usual)), answered))
    usual = others[is_usual[others]][: random.binomial(count, 2 / 3)]
    return np.append(usual, others[~np.isin(others, usual)][::-1][: count - len(usual)])
