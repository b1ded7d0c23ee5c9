"""A right answer against a sample of negatives that stands for them all, to learn weights from."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from torch import Tensor

from ..graph.graph import Flags, Numbers, Vectors
from .hold_out import Batch

CLOSE_NEGATIVES = FAR_NEGATIVES = 64


class Contest(NamedTuple):
    candidates: Numbers  # the right answer, then the negatives
    features: Vectors  # [candidates, features]
    stands_for: Vectors  # [candidates]: how many entities each one was drawn from


def contests(
    features: Vectors, start_weights: Vectors, answers: Numbers, excluded: Flags, random: np.random.Generator
) -> Iterator[Contest]:
    """One for each answer to a question. features: [features, entities]; excluded: [entities].

    The negatives are the closest ones under the starting weights, then one from each of ever wider bands.
    """
    ranked = np.argsort(-(start_weights @ features))
    ranked = ranked[~excluded[ranked]]
    far = np.geomspace(CLOSE_NEGATIVES, max(len(ranked), CLOSE_NEGATIVES), FAR_NEGATIVES + 1).round()
    bounds = np.append(np.arange(CLOSE_NEGATIVES), far.astype(np.int64)).clip(max=len(ranked))
    widths = np.diff(bounds)
    for answer in answers:
        # An empty band stands for no entity, so which one fills its place does not matter.
        candidates = np.append(answer, np.append(ranked, 0)[bounds[:-1] + random.integers(widths.clip(1))])
        yield Contest(candidates, features[:, candidates].T, np.append(1, widths).astype(np.float32))


def batch_contests(
    batch: Batch, features: Iterable[Vectors], start_weights: Vectors, random: np.random.Generator
) -> Iterator[Contest]:
    """features: for each given entity, [features, candidates]."""
    rows, columns = batch.places()
    for row, (own, excluded) in enumerate(zip(features, batch.excluded(), strict=True)):
        yield from contests(own, start_weights, columns[rows == row], excluded, random)


def contest_losses(scores: Tensor, stands_for: Tensor) -> Tensor:
    """[contests, candidates] → [contests]: the softmax loss, as it would be against every negative."""
    return -(scores + stands_for.log()).log_softmax(1)[:, 0]
