"""The chance that a suggestion is a held-out fact, from its score and from what is known of its question.

It is fitted on questions of which half have a held-out answer. Were all to have one, something would always
seem convincing. So it errs high on a graph that lacks little, and low on one that lacks much.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import expit
from torch import Tensor
from torch.nn import functional as F

from ..graph.graph import Flags, Numbers, Vectors
from ..predictor import BASELINE
from .evidence.paths import follow
from .evidence.roles import Role
from .kbgat.evaluate import question_batches
from .kbgat.rankers import Rankers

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


class Asked:
    """What the graph says about the questions of one directed relation, before any is answered."""

    def __init__(self, rankers: Rankers, relation: int) -> None:
        self.view = view = rankers.view
        self.role, self.pairs = Role(view, relation), view.pairs(relation)
        self.tally = rankers.weights.rulebook.tally(relation)

    def known(self, given: Numbers) -> Flags:
        """[given, entities]"""
        known = np.zeros((len(given), self.view.layout.size), bool)
        starts, ends = (np.searchsorted(self.pairs[:, 0], given, side) for side in ("left", "right"))
        for row, start, end in zip(known, starts, ends, strict=True):
            row[self.pairs[start:end, 1]] = True
        return known

    @cached_property
    def _entity_traits(self) -> Vectors:
        """[entities, features]"""
        counts, usual = self.role.counts.astype(np.int64), self.role.is_usual
        # Of the usual entities with at least so many answers, the share that have more.
        at_least = np.bincount(counts[usual], minlength=counts.max() + 2)[::-1].cumsum()[::-1]
        one_more = np.log((at_least[counts + 1] + 0.5) / (at_least[counts] + 1))
        columns = [
            np.ones(len(counts)),
            counts > 0,
            np.log1p(counts),
            one_more,
            np.sqrt(self.role.fit(self.view)),
        ]
        return np.stack([*columns, ~usual, np.log1p(self.view.degree)], 1).astype(np.float32)

    def traits(self, given: Numbers) -> Vectors:
        """[given, features]. They are the question's and not an answer's, so they change no order."""
        walks, best_rule = follow(self.view, given, self.tally.paths), np.zeros(len(given), np.float32)
        is_new = ~self.known(given)[walks.start, walks.end]
        np.maximum.at(best_rule, walks.start[is_new], self.tally.confidence[walks.rule[is_new]])
        return np.column_stack([self._entity_traits[given], best_rule, np.log1p(100 * best_rule) / 4])

    def features(
        self, scores: Mapping[str, Tensor], given: Numbers, answers: Mapping[str, Tensor]
    ) -> dict[str, Vectors]:
        """By ranker: scores [given, entities], answers [given, answers] → [given, answers, features]."""
        traits, known = self.traits(given)[:, None], self.known(given)
        return {
            ranker: np.concatenate(
                [_standing(ranker, scores[ranker], known, own), traits.repeat(own.shape[1], 1)], 2
            )
            for ranker, own in answers.items()
        }

    def best_new(self, scores: Tensor, given: Numbers, count: int) -> tuple[Tensor, Flags]:
        """[given, count]: the best answers that are not known; and false where they ran out."""
        known = torch.as_tensor(self.known(given), device=scores.device)
        best = scores.masked_fill(known, -torch.inf).topk(min(count, scores.shape[1])).indices
        return best, ~known.gather(1, best).cpu().numpy()


class Suggestions(NamedTuple):
    queries: Numbers  # [suggestions, 3]: given, directed relation, answer
    features: Vectors  # [suggestions, features]

    def among(self, facts: Numbers) -> Flags:
        """facts: directed."""
        shape = np.maximum(self.queries.max(0), facts.max(0)) + 1
        return np.isin(*(np.ravel_multi_index(tuple(rows.T), shape) for rows in (self.queries, facts)))


def judged_suggestions(
    rankers: Rankers, questions: Iterable[Numbers], held_out: Numbers, random: np.random.Generator
) -> dict[str, Suggestions]:
    """Each ranker's best new answers to the questions, and to as many that have no answer in `held_out`.

    questions: rows of given entity and directed relation, in groups that share the relation.
    """
    found: dict[str, list[Suggestions]] = {}
    for group in questions:
        relation, own = int(group[0, 1]), group[:, 0]
        asked = Asked(rankers, relation)
        given = np.append(own, _unanswered(asked, held_out[held_out[:, 1] == relation, 0], len(own), random))
        for _, batch in question_batches(np.stack([given, np.zeros_like(given)], 1), asked.view.layout.size):
            for ranker, suggestions in _suggestions(rankers.grids(relation, batch), asked, batch):
                found.setdefault(ranker, []).append(suggestions)
    return {
        name: Suggestions(*map(np.concatenate, zip(*parts, strict=True))) for name, parts in found.items()
    }


def fit_confidence(features: Vectors, right: Flags) -> Vectors:
    """Logistic regression."""
    defaults, table = np.array(list(DEFAULT_WEIGHTS.values())), features.astype(np.float64)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds, change = table @ weights, weights - defaults
        misfit = (np.logaddexp(0, odds) - right * odds).sum() + PRIOR * change @ change
        return misfit, (expit(odds) - right) @ table + 2 * PRIOR * change

    bounds = [(0.01, None), *[(0, None)] * (RISING - 1), *[(None, None)] * (len(defaults) - RISING)]
    return minimize(loss, defaults, jac=True, bounds=bounds).x.astype(np.float32)


def _suggestions(
    scores: dict[str, Tensor], asked: Asked, given: Numbers
) -> Iterator[tuple[str, Suggestions]]:
    best = {ranker: asked.best_new(table, given, SUGGESTIONS_JUDGED) for ranker, table in scores.items()}
    features = asked.features(scores, given, {ranker: answers for ranker, (answers, _) in best.items()})
    for ranker, (answers, is_new) in best.items():
        queries = np.stack(np.broadcast_arrays(given[:, None], asked.role.relation, answers.cpu().numpy()), 2)
        yield ranker, Suggestions(queries[is_new], features[ranker][is_new])


def _standing(ranker: str, scores: Tensor, known: Flags, answers: Tensor) -> Vectors:
    """The features that rise with an answer's score."""
    scores = scores.log1p() if ranker == BASELINE else scores  # its counts, on the scale of the others
    is_known, own = torch.as_tensor(known, device=scores.device), scores.gather(1, answers)
    new = scores.masked_fill(is_known, -torch.inf).logsumexp(1, keepdim=True)
    # A known answer is judged as if it alone were missing.
    share = torch.where(is_known.gather(1, answers), F.logsigmoid(own - new), own - new)
    return (
        torch.stack([share, share.exp(), own - scores.logsumexp(1, keepdim=True), own / 4], 2).cpu().numpy()
    )


def _unanswered(asked: Asked, answered: Numbers, count: int, random: np.random.Generator) -> Numbers:
    """Two in three are usual for the relation, as most that people ask about are. The rest are anyone."""
    others = random.permutation(np.setdiff1d(np.arange(asked.view.layout.size), answered))
    usual = others[asked.role.is_usual[others]][: random.binomial(count, 2 / 3)]
    return np.append(usual, others[~np.isin(others, usual)][::-1][: count - len(usual)])
