"""The baselines: what can be said of a candidate without looking at who is asked about."""

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from ..graph.edges import inverse
from ..graph.graph import EVERYONE, Which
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
        counts = np.bincount(graph.pairs(query.directed_relation)[:, 1], minlength=graph.index.size)
        scores = torch.as_tensor(counts[candidates].astype(np.float32), device=self.device)
        return scores.expand(len(query.given), -1)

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

    def score(self, graph: GraphView, query: Query, candidates: Which = EVERYONE) -> Tensor:
        examples = query.right_pairs[:, 1]
        likeness = (np.arange(graph.index.size)[candidates, None] == examples).mean(axis=1)
        for counts in (graph.neighbour_counts, graph.relation_counts):
            likeness += _profiles(rows_of(counts, candidates)) @ _profiles(counts[examples]).mean(axis=0) / 2
        return torch.as_tensor(likeness.astype(np.float32), device=self.device).expand(len(query.given), -1)

    def trace(self, graph: GraphView, query: Query, answer: int) -> Trace:
        return Trace(float(self.score(graph, query, np.array([answer]))), graph.edges_around([answer]))


def _profiles(counts: sparse.csr_array) -> sparse.csr_array:
    logged = counts.astype(float).log1p()
    return sparse.diags_array(1 / np.sqrt(logged.power(2).sum(axis=1)).clip(1e-9)) @ logged
