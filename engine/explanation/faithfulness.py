"""Testing attention: is the loss of the most attended facts felt more than that of others?"""

import math
from collections.abc import Iterable

import numpy as np
import torch

from ..graph.edges import NONE
from ..metrics import Metrics, filtered_ranks
from .prediction import Prediction
from .result import AttentionTest
from .subgraph import Subgraph, most_attended

FACTS_REMOVED = 5
DRAWS = 39  # so that attention passes by luck once in 20 times: when it comes first or second of the 40
DRAWS_LOST = 1
FACTS_MEASURED = 20  # of each entity, from which those with the largest effects are chosen


class Choices:
    """Three ways to choose the same number of facts."""

    def __init__(self, shown: Subgraph) -> None:
        self.shown = shown
        edges, order = shown.trace.edges, most_attended(shown.trace)
        # Taking away the very fact that is asked about would outweigh all the rest, and test nothing.
        order = order[(edges.facts[order, 1] == NONE) & edges.avoid(shown.trace.stated)[order]]
        order = order[np.sort(np.unique(edges.facts[order, 0], return_index=True)[1])]
        facts, centres = edges.facts[order, 0], edges.centre[order]
        # Attention that flows also has facts between the two entities, which form one more pool.
        centres = np.where(np.isin(centres, list(shown.prediction.centres.values())), centres, NONE)
        self.by_attention: list[int] = facts[:FACTS_REMOVED].tolist()
        # Each entity's attention adds up to one, so the smaller entity has the heavier edges. Were draws not
        # shared out alike, attention would win merely by stripping that entity.
        self._pools = [
            (facts[centres == centre], int((centres[:FACTS_REMOVED] == centre).sum()))
            for centre in np.unique(centres)
        ]

    @property
    def by_effect(self) -> list[int]:
        measured = dict.fromkeys([*self.shown.facts, *self.by_attention])
        facts = [fact for fact in measured if fact not in self.shown.trace.stated]
        effects = dict(zip(facts, self.shown.effects(facts), strict=True))
        return sorted(facts, key=effects.__getitem__, reverse=True)[: len(self.by_attention)]

    @property
    def possible_draws(self) -> int:
        return math.prod(math.comb(len(pool), count) for pool, count in self._pools)

    def at_random(self, random: np.random.Generator) -> list[int]:
        return [
            int(fact) for pool, count in self._pools for fact in random.choice(pool, count, replace=False)
        ]


def attention_test(shown: Subgraph) -> AttentionTest | None:
    if shown.trace.attention is None:
        return None
    removals, random = Choices(shown), np.random.default_rng(0)
    draws = [removals.at_random(random) for _ in range(DRAWS)]
    own, by_effect, *others = shown.falls_without([removals.by_attention, removals.by_effect, *draws])
    wins = own > 0 and sum(other >= own for other in others) <= DRAWS_LOST
    return AttentionTest(
        list(map(shown.prediction.fact, removals.by_attention)),
        own,
        by_effect,
        others,
        "too few facts"
        if removals.possible_draws <= DRAWS
        else ("better than random" if wins else "no better than random"),
    )


def falls_in_mrr(predictions: Iterable[Prediction]) -> Metrics:
    random, rows = np.random.default_rng(0), []
    for prediction in predictions:
        removals = Choices(Subgraph(prediction, (), FACTS_MEASURED))
        choices = (list[int](), removals.by_attention, removals.by_effect, removals.at_random(random))
        rows.append([_reciprocal_rank(prediction, facts) for facts in choices])
    intact, by_attention, by_effect, at_random = np.array(rows).T
    return {
        "queries": len(rows),
        "mrr": float(intact.mean()),
        "fall_by_attention": float((intact - by_attention).mean()),
        "fall_by_effect": float((intact - by_effect).mean()),
        "fall_at_random": float((intact - at_random).mean()),
        # Of attention's lead over random.
        "standard_error": float((at_random - by_attention).std() / math.sqrt(max(len(rows) - 1, 1))),
    }


def _reciprocal_rank(prediction: Prediction, without: list[int]) -> float:
    ranking = prediction.ranking(without)
    place = torch.tensor([ranking.rank_of(prediction.answer) - 1])
    return 1 / float(filtered_ranks(torch.from_numpy(ranking.scores)[None], place))
