"""Looking at the references themselves: whether each fits the others, and where answers lie among them."""

from dataclasses import replace

import numpy as np
import torch

from ...metrics import best_first
from ..predictor import CompletionPredictor
from ..query import NamedPairs, Query
from .scorer import FsrlScorer


def weights(predictor: CompletionPredictor, query: Query) -> list[float]:
    """FSRL's β, which is the weight that it gives each reference."""
    return _fsrl(predictor).references(predictor.view, query).weights.tolist()


def held_out_rank(predictor: CompletionPredictor, query: Query, at: int, ranker: str) -> int:
    """Where one of two or more references ranks when the others teach, other right answers aside."""
    given, answer = query.right_pairs[at].tolist()
    # That the graph holds the pair must not put it first.
    others = replace(query, given=(given,), right=query.right[:at] + query.right[at + 1 :], is_named=False)
    order = best_first(predictor.rankers[ranker].score(predictor.view, others)[0]).cpu().numpy()
    right = [*others.right_pairs[others.right_pairs[:, 0] == given, 1], *predictor.known_answers(others)]
    return 1 + int(np.isin(order[: (order == answer).argmax()], right, invert=True).sum())


def pair_map(predictor: CompletionPredictor, pairs: NamedPairs, for_heads: bool) -> list[tuple[float, float]]:
    """FSRL's pair vectors on their first two principal components."""
    fsrl, find = _fsrl(predictor), predictor.graph.entities.find
    ends = np.array([[find(head), find(tail)] for head, tail in pairs]).T[:: -1 if for_heads else 1]
    vectors = fsrl.network.pairs(*(fsrl.encoded(predictor.view, end) for end in ends)).cpu()
    left, sizes, _ = torch.linalg.svd(vectors - vectors.mean(0), full_matrices=False)
    points = (left * sizes)[:, :2].numpy()
    # A component's sign is arbitrary. Fixing it by the first pair keeps the map from flipping between views.
    return [(x, y) for x, y in (points * np.where(points[0] < 0, -1, 1)).tolist()]


def _fsrl(predictor: CompletionPredictor) -> FsrlScorer:
    scorer = predictor.ensemble.scorers[FsrlScorer.name]
    assert isinstance(scorer, FsrlScorer)
    return scorer
