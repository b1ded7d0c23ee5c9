"""Looking at the references themselves: whether each fits the others, and where answers lie among them."""

from dataclasses import replace

import numpy as np
import torch

from ..predictor import NamedPairs, Question, Topic, best_first
from .predictor import FewShotPredictor


def weights(predictor: FewShotPredictor, topic: Topic, for_heads: bool) -> list[float]:
    """FSRL's β."""
    return predictor.answering.fsrl.reference_weights(topic.right_pairs(for_heads))


def held_out_rank(predictor: FewShotPredictor, topic: Topic, at: int, for_heads: bool, ranker: str) -> int:
    """Where one of two or more references ranks when the others teach, other right answers aside."""
    given, answer = topic.right_pairs(for_heads)[at].tolist()
    others = replace(topic, references=topic.references[:at] + topic.references[at + 1 :])
    question, pairs = Question(others, given, for_heads), others.right_pairs(for_heads)
    order = best_first(predictor.rankers[ranker].scores(question)).cpu().numpy()
    right = [*pairs[pairs[:, 0] == given, 1], *predictor.known_answers(question)]
    return 1 + int(np.isin(order[: (order == answer).argmax()], right, invert=True).sum())


def pair_map(predictor: FewShotPredictor, pairs: NamedPairs, for_heads: bool) -> list[tuple[float, float]]:
    """FSRL's pair vectors on their first two principal components."""
    numbers = np.array(
        [list(map(predictor.graph.entities.find, pair[:: -1 if for_heads else 1])) for pair in pairs]
    )
    vectors = predictor.answering.fsrl.pair_vectors(numbers).cpu()
    left, sizes, _ = torch.linalg.svd(vectors - vectors.mean(0), full_matrices=False)
    points = (left * sizes)[:, :2].numpy()
    # A component's sign is arbitrary. Fixing it by the first pair keeps the map from flipping between views.
    return [(x, y) for x, y in (points * np.where(points[0] < 0, -1, 1)).tolist()]
