"""Answers that span questions: the relation between two entities, and a relation's likeliest missing facts.

Scores compare only within a question, so these are ordered by confidence, and their score is its log odds.
"""

import numpy as np
import torch
from scipy.special import expit

from ..graph.edges import directed_relation
from ..graph.graph import Numbers
from ..predictor import COMBINED
from ..results import Completion, Completions
from .ensemble import STATED
from .hold_out import queries_along
from .predictor import CompletionPredictor, nothing_convincing
from .query import Query

REASONS_GIVEN = 200
MIN_HEADS_RESCORED = 300  # by the evidence, which costs ten times what KBGAT does


def relations_between(
    predictor: CompletionPredictor, head: int, tail: int, top: int, ranker: str, new_only: bool
) -> Completions:
    """Each relation gets the confidence that asking it for the head's tails would give this tail."""
    graph, answer = predictor.graph, torch.full((1, 1), tail, device=predictor.device)
    odds = {name: np.empty(len(graph.relations)) for name in predictor.ranker_names}
    for relation in range(len(graph.relations)):
        query = Query(relation, (head,))
        scores = predictor.ensemble.predictions(predictor.view, query)
        for name, found in predictor.odds(query, scores, answer).items():
            odds[name][relation] = found.item()
    known = graph.where(head=head, tail=tail)
    if predictor.ensemble.known_first:
        odds[COMBINED][graph.facts[known[graph.readable[known]], 1]] += STATED

    ranks = {name: np.argsort(-found, kind="stable").argsort() + 1 for name, found in odds.items()}
    order = ranks[ranker].argsort()
    if new_only:
        order = order[~np.isin(order, graph.facts[known, 1])]
    rows = []
    for place, relation in enumerate(order[: top or None].tolist()):
        fact, label = (head, relation, tail), graph.relations.labels[relation]
        own_ranks = {name: int(found[relation]) for name, found in ranks.items()}
        rows.append(_row(predictor, fact, label, odds[ranker][relation], own_ranks, ranker, place))
    notes = [*predictor.notes, *predictor.about_names([head, tail])]
    if ranker in predictor.learned.confidence and (new_only or not len(known)):
        notes += nothing_convincing("new relation", expit(odds[ranker])[order])
    return Completions(ranker, None, None, [], rows, [], notes)


def discover(predictor: CompletionPredictor, relation: int, top: int, ranker: str) -> Completions:
    """Asks for the tails of every entity that is like the relation's heads."""
    graph, notes = predictor.graph, [*predictor.notes, *predictor.about_names([], relation)]
    usual = heads = np.flatnonzero(predictor.confidence_features(directed_relation(relation)).role.is_usual)
    rescored = max(MIN_HEADS_RESCORED, 2 * top) if top else len(heads)
    if ranker == COMBINED and len(heads) > rescored:
        promising = _suggest(predictor, relation, heads, predictor.name)[0][:, 0]
        heads = promising[np.sort(np.unique(promising, return_index=True)[1])][:rescored]
        notes.append(
            f"KBGAT screened {len(usual):,} heads, and the evidence weighed the best {len(heads):,}."
        )
    facts, odds = _suggest(predictor, relation, heads, ranker)
    rows = [
        _row(predictor, fact, graph.entities.labels[fact[2]], odds[at], {ranker: at + 1}, ranker, at)
        for at, fact in enumerate(facts[: top or None].tolist())
    ]
    if ranker in predictor.learned.confidence:
        notes += nothing_convincing("missing fact", expit(odds))
    name = graph.relations.ids[relation]
    return Completions(ranker, name, name, [], rows, [], notes)


def _suggest(
    predictor: CompletionPredictor, relation: int, heads: Numbers, ranker: str
) -> tuple[Numbers, np.ndarray]:
    """Each head's best new facts and their log odds, the best of all first."""
    features = predictor.confidence_features(directed_relation(relation))
    facts, odds = [np.empty((0, 3), np.int64)], [np.empty(0, np.float32)]
    for query in queries_along(directed_relation(relation), heads, len(predictor.graph.entities)):
        if ranker == COMBINED:
            scores = predictor.ensemble.predictions(predictor.view, query)[COMBINED]
        else:
            scores = predictor.rankers[ranker].score(predictor.view, query)
        best, is_new = features.best_new(scores, query.entities)
        columns = np.broadcast_arrays(query.entities[:, None], relation, best.cpu().numpy())
        facts.append(np.stack(columns, 2)[is_new])
        odds.append(predictor.odds(query, {ranker: scores}, best)[ranker][is_new])
    order = np.argsort(-np.concatenate(odds), kind="stable")
    return np.concatenate(facts)[order], np.concatenate(odds)[order]


def _row(
    predictor: CompletionPredictor,
    fact: tuple[int, int, int],
    label: str,
    odds: float,
    ranks: dict[str, int],
    ranker: str,
    place: int,
) -> Completion:
    query, tail = Query(fact[1], (fact[0],)), fact[2]
    is_read = predictor.known_answers(query).get(tail)
    [reason] = predictor.reasons(query, [tail], ranker) if place < REASONS_GIVEN else [""]
    standing = {"rank": ranks[ranker], "score": float(odds), "ranks": ranks, "model_part": None}
    confidence = expit(odds) if ranker in predictor.learned.confidence else None
    return predictor.row(query, tail, is_read, confidence, label=label, reason=reason, **standing)
