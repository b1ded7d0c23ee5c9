"""The one evaluator: filtered ranks, and the figures made from them."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor

from .errors import LinkLensError

Metrics = dict[str, int | float]  # a count stays whole when a checkpoint is read


def require_numbers(scores: Tensor) -> Tensor:
    if scores.isnan().any():
        raise LinkLensError("The model gave a score that is NaN.", "Train again with a lower learning_rate.")
    return scores


def best_first(scores: Tensor, top: int = 0) -> Tensor:
    """The places of the `top` best of [candidates], or of all. Ties fall in the candidates' own order."""
    places = torch.arange(len(require_numbers(scores)), device=scores.device)
    if 0 < top < len(scores):
        places = places[scores >= scores.topk(top).values[-1]]
    return places[scores[places].argsort(descending=True, stable=True)][: top or None]


def ranks_of(places: Tensor, scores: Tensor) -> Tensor:
    """Where `best_first` puts those places, counted from 1. Only the scores above theirs are sorted."""
    if not len(places):
        return places
    order = best_first(scores, int((scores >= scores[places].min()).sum()))
    ranks = torch.zeros_like(scores, dtype=torch.int64)
    ranks[order] = torch.arange(1, len(order) + 1, device=scores.device)
    return ranks[places]


def filtered_ranks(scores: Tensor, answers: Tensor, excluded: Tensor | None = None) -> Tensor:
    """The rank of each row's answer among its rivals. A tie gets the mean rank of its group.

    scores: [queries, candidates]; answers: [queries], columns of `scores`;
    excluded: [queries, candidates], true for other right answers, which are no rivals.
    """
    answers = answers[:, None]
    own = require_numbers(scores).gather(1, answers)
    rivals = torch.ones_like(scores, dtype=torch.bool) if excluded is None else ~excluded
    rivals.scatter_(1, answers, False)
    return 1 + ((scores > own) & rivals).sum(1) + ((scores == own) & rivals).sum(1) / 2


def summarise(batches_of_ranks: Iterable[Tensor]) -> Metrics:
    ranks = torch.cat(list(batches_of_ranks))
    hits = {f"hits@{k}": float((ranks <= k).float().mean()) for k in (1, 3, 10)}
    return {"mrr": float(ranks.reciprocal().mean()), **hits}


def fixed_sample(queries: np.ndarray, count: int) -> np.ndarray:
    """At most `count` items, in their order. No seed changes the choice, so that models can be compared."""
    return queries[np.sort(np.random.default_rng(0).permutation(len(queries))[:count])]
