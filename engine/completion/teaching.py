"""Which pair to ask the teacher of a relation about next."""

from collections.abc import Sequence

import numpy as np

from .evidence.scorers import example_scorer
from .predictor import CompletionPredictor
from .query import Pair, Query

ENTITIES_TRIED, MOST_LIKELY = 16, 160
SEEN_ANSWER = 0.02  # what a verdict is worth if an example already has its answer


def next_pair(predictor: CompletionPredictor, query: Query, skipped: Sequence[Pair] = ()) -> Pair | None:
    """The head and tail that are most worth a verdict, among entities that are like the examples' own."""
    likely = example_scorer(predictor.ensemble.scorers).likely_given(predictor.view, query)
    done = {pair[query.for_heads] for pair in (*query.right, *query.wrong, *skipped)}
    # Spread over the likely ones, since the most alike would mostly repeat what the examples say.
    others = [entity for entity in likely if entity not in done][:MOST_LIKELY]
    return most_instructive(predictor, query.about(*others[:: len(others) // ENTITIES_TRIED + 1]))


def most_instructive(predictor: CompletionPredictor, query: Query) -> Pair | None:
    """A likely answer for one of the given entities alone, which no example has.

    A right pair teaches more than a wrong one, and an answer that is offered to everybody teaches little.
    """
    if not query.given:
        return None
    offered = predictor.offered(query, None)
    candidates = np.flatnonzero(offered.any(0))
    chance = predictor.evidence.score(predictor.view, query, candidates).softmax(1).cpu().numpy()
    is_seen = np.isin(candidates, np.append(query.right_pairs[:, 1], query.wrong_pairs[:, 1]))
    worth = chance**2 / chance.sum(0).clip(1e-9) * np.where(is_seen, SEEN_ANSWER, 1) * offered[:, candidates]
    row, column = np.unravel_index(worth.argmax(), worth.shape)
    if not worth[row, column]:
        return None
    head, _, tail = query.about(query.given[row]).fact_with(int(candidates[column]))
    return head, tail
