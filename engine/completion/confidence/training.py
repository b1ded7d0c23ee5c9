"""Fitting a confidence, on questions of which half have a held-out answer.

Were all to have one, something would always seem convincing. So on a nearly complete graph the confidence is
too high, and on a sparse one too low.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import expit
from torch import Tensor

from ...graph.graph import Flags, Numbers, Vectors, Which
from ...graph.view import GraphView
from ...threads import in_threads
from ..ensemble import FOR_NEW, Ensemble
from ..hold_out import Batch, in_blocks
from ..query import Query
from .features import RISING, ConfidenceFeatures

PRIOR = 0.5  # how hard the weights are held to their defaults


class Suggestions(NamedTuple):
    features: Vectors  # [suggestions, features]
    right: Flags  # [suggestions]: it is a held-out fact


def judged_suggestions(
    kind: type[ConfidenceFeatures],
    ensemble: Ensemble,
    graph: GraphView,
    batches: Iterable[Batch],
    held_out: GraphView,
    random: np.random.Generator,
) -> dict[str, Suggestions]:
    """Each ranker's best new answers to the questions, and to as many that have no answer in `held_out`.

    A suggestion that is right in some other way, as a fact of another part is, is not judged.
    """
    size = graph.index.size

    def asked() -> Iterator[tuple[Query, ConfidenceFeatures, Batch]]:
        for batch in batches:
            features, answered = (
                kind(ensemble, graph, batch.query.about()),
                held_out.pairs(batch.held_out[0, 1]),
            )
            others = _unanswered(features.is_usual, answered[:, 0], len(batch.query.given), random)
            for query in in_blocks(batch.query, np.append(batch.query.entities, others), size):
                yield query, features, batch

    def judge(query: Query, features: ConfidenceFeatures, batch: Batch) -> Iterator[tuple[str, Suggestions]]:
        given, candidates, relation = query.entities, features.shortlist(query.entities), batch.held_out[0, 1]
        scores = ensemble.predictions(graph, query, candidates)
        if ensemble.weights_for_new:
            scores[FOR_NEW] = ensemble.as_if_new(scores)
        scores = {ranker: _widened(table, candidates, size) for ranker, table in scores.items()}
        known, right = batch.known.answers(given, relation), held_out.answers(given, relation)
        best = {ranker: features.best_new(table, given)[0] for ranker, table in scores.items()}
        for ranker, table in features.of(scores, given, best).items():
            at = np.arange(len(given))[:, None], best[ranker].cpu().numpy()
            judged = right[at] | ~known[at]
            yield ranker, Suggestions(table[judged], right[at][judged])

    found = defaultdict(list)
    for _, by_ranker in in_threads(lambda each: list(judge(*each)), asked(), ensemble.device):
        for ranker, suggestions in by_ranker:
            found[ranker].append(suggestions)
    return {
        name: Suggestions(*map(np.concatenate, zip(*parts, strict=True))) for name, parts in found.items()
    }


def fit_confidence(judged: Suggestions, kind: type[ConfidenceFeatures]) -> dict[str, float]:
    """A logistic regression. What rises with the score keeps a positive weight, so no order changes."""
    table, right = judged.features.astype(np.float64), judged.right
    defaults = np.array(list(kind.default_weights.values()))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds, change = table @ weights, weights - defaults
        misfit = (np.logaddexp(0, odds) - right * odds).sum() + PRIOR * change @ change
        return misfit, (expit(odds) - right) @ table + 2 * PRIOR * change

    bounds = [(0.01, None), *[(0, None)] * (RISING - 1), *[(None, None)] * (len(defaults) - RISING)]
    return dict(
        zip(kind.default_weights, minimize(loss, defaults, jac=True, bounds=bounds).x.tolist(), strict=True)
    )


def _unanswered(is_usual: Flags, answered: Numbers, count: int, random: np.random.Generator) -> Numbers:
    """Two in three are usual for the relation, as most that people ask about are. The rest are anyone."""
    others = random.permutation(np.setdiff1d(np.arange(len(is_usual)), answered))
    usual = others[is_usual[others]][: random.binomial(count, 2 / 3)]
    return np.append(usual, others[~np.isin(others, usual)][::-1][: count - len(usual)])


def _widened(scores: Tensor, candidates: Which, size: int) -> Tensor:
    """[given, entities], in which those that are no candidates come last."""
    if isinstance(candidates, slice):
        return scores
    table = scores.new_full((len(scores), size), -torch.inf)
    return table.index_copy(1, torch.as_tensor(candidates, device=scores.device), scores)
