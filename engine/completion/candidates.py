"""Which entities may be answers, and which of them a costly scorer has to see."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..graph.edges import directed
from ..graph.graph import Flags, Graph
from ..graph.view import GraphView
from .ensemble import Ensemble, total
from .evidence.features import highest
from .query import Query

ANY_TYPE = "any"
SHORTEST, FOR_EACH_ANSWER = 200, 4
WIDENING = 4
PAST_THE_ANSWER = 10
LEAST_SAVING = 8  # a shortlist must be so many times shorter than the list of all entities


def of_type(view: GraphView, query: Query, type: str | None) -> Flags:
    """[entities]. Given no type, it is any that the relation's answers or the examples' have."""
    entities, is_named = view.graph.entities, query.is_named and query.relation is not None
    if type is None and entities.type_names:
        seen = view.pairs(query.directed_relation) if is_named else query.right_pairs
        return entities.typed_like(np.append(seen[:, 1], query.right_pairs[:, 1]))
    if type is None or (type == ANY_TYPE and type not in entities.type_names):
        return np.ones(len(entities), bool)
    return entities.of_type(type)


def rejected(graph: Graph, query: Query) -> Flags:
    """[given, entities]: the answers that a curator has rejected."""
    flags, facts = np.zeros((len(query.given), len(graph.entities)), bool), directed(graph.rejected)
    if query.is_named and query.relation is not None:
        for given, _, answer in facts[facts[:, 1] == query.directed_relation]:
            flags[query.entities == given, answer] = True
    return flags


class Shortlisted(NamedTuple):
    predictions: dict[str, Tensor]  # as `Ensemble.predictions` gives them
    length: int | None = None  # None if every scorer has seen every entity


def predict_best(ensemble: Ensemble, graph: GraphView, query: Query, offered: Flags, top: int) -> Shortlisted:
    """Scores for one given entity, from which to take the `top` best offered answers by `combined`.

    Outside the shortlist, a costly scorer's score is the lowest that it gave inside. The list grows until its
    highest would not lift an outsider among those answers. An outsider that it would put higher is missed.
    """
    return _shortlisted(ensemble, graph, query, _cheap_scores(ensemble, graph, query), offered, top)


def _cheap_scores(ensemble: Ensemble, graph: GraphView, query: Query) -> dict[str, Tensor]:
    return {name: own.score(graph, query) for name, own in ensemble.scorers.items() if not own.is_costly}


def _shortlisted(
    ensemble: Ensemble, graph: GraphView, query: Query, cheap: dict[str, Tensor], offered: Flags, top: int
) -> Shortlisted:
    costly = [name for name in ensemble.scorers if name not in cheap]
    count, size = SHORTEST + FOR_EACH_ANSWER * top, graph.index.size

    def combined(scores: dict[str, Tensor]) -> np.ndarray:
        return total(ensemble.contributions(scores, graph, query))[0].cpu().numpy()

    while costly and top and offered.any() and count * LEAST_SAVING <= size:
        rough = combined(cheap)
        # A rank counts the entities that are not offered too.
        inside = np.union1d(highest(np.where(offered, rough, -np.inf), count), highest(rough, count))
        places = torch.as_tensor(inside, device=ensemble.device)
        own = {name: ensemble.scorers[name].score(graph, query, inside) for name in costly}
        lowest, best = (
            cheap | {name: pick(row).repeat(1, size).index_copy_(1, places, row) for name, row in own.items()}
            for pick in (torch.amin, torch.amax)
        )
        could_lead = np.flatnonzero(offered)[highest(combined(best)[offered], top)]
        if np.isin(could_lead, inside).all():
            return Shortlisted(ensemble.with_combined(lowest, query), len(inside))
        count *= WIDENING
    scores = cheap | {name: ensemble.scorers[name].score(graph, query) for name in costly}
    return Shortlisted(ensemble.with_combined(scores, query))


def scores_down_to(ensemble: Ensemble, graph: GraphView, query: Query, answer: int) -> Tensor:
    """`combined` for every entity, from a shortlist that reaches some way past the answer."""
    everyone, top = np.ones(graph.index.size, bool), 2 * PAST_THE_ANSWER
    cheap = _cheap_scores(ensemble, graph, query)
    while True:
        predictions, length = _shortlisted(ensemble, graph, query, cheap, everyone, top)
        [scores] = total(ensemble.contributions(predictions, graph, query))
        wanted = int((scores >= scores[answer]).sum()) + PAST_THE_ANSWER
        if length is None or wanted <= top:
            return scores
        top = 2 * wanted
