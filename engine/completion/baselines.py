"""The baselines: what can be said of a candidate without looking at who is asked about."""

from functools import lru_cache

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from ..graph.edges import inverse
from ..graph.graph import EVERYONE, Vectors, Which
from ..graph.profiles import rows_of
from ..graph.view import GraphView
from ..predictor import BASELINE, Trace
from .query import Query
from .scorer import Scorer


class FrequencyScorer(Scorer):
    """A candidate's score is the number of facts in which it answers the relation."""

    name = BASELINE
    start_weight = 0.0

    def score(self, graph: GraphView, query: Query, candidates: Which = EVERYONE) -> Tensor:
        counts = graph.times_given(inverse(query.directed_relation), candidates)
        return torch.as_tensor(counts, device=self.device).expand(len(query.given), -1)

    def as_logits(self, scores: Tensor) -> Tensor:
        return scores.log1p()

    def trace(self, graph: GraphView, query: Query, answer: int) -> Trace:
        edges = graph.edges_around([answer])
        edges = edges.take(edges.relations[:, 0] == inverse(query.directed_relation))
        return Trace(float(len(edges)), edges)


class LikenessScorer(Scorer):
    """Prefers the example answers, and entities with their relations and neighbours.

    The score is the share of examples with this answer, plus the mean of two cosines to the example answers.
    """

    name = BASELINE
    start_weight = 0.0

    def __init__(self, device: torch.device) -> None:
        super().__init__(device)
        self._everyones = lru_cache(2)(_likeness)  # it is the same whoever is asked about

    def score(self, graph: GraphView, query: Query, candidates: Which = EVERYONE) -> Tensor:
        asked = graph, query.about()
        likeness = self._everyones(*asked) if isinstance(candidates, slice) else _likeness(*asked, candidates)
        return torch.as_tensor(likeness, device=self.device).expand(len(query.given), -1)

    def trace(self, graph: GraphView, query: Query, answer: int) -> Trace:
        return Trace(float(self.score(graph, query, np.array([answer]))), graph.edges_around([answer]))


def _likeness(graph: GraphView, query: Query, candidates: Which = EVERYONE) -> Vectors:
    examples = query.right_pairs[:, 1]
    likeness = np.bincount(examples, minlength=graph.index.size)[candidates] / len(examples)
    for counts in (graph.neighbour_counts, graph.relation_counts):
        ours, theirs = counts[examples].log1p(), rows_of(counts, candidates).log1p()
        mean = (1 / _lengths(ours)) @ ours / len(examples)
        likeness += theirs @ mean / _lengths(theirs) / 2
    return likeness.astype(np.float32)


def _lengths(table: sparse.csr_array) -> Vectors:
    return np.sqrt(table.power(2).sum(axis=1)).clip(1e-9)
