"""Answers that span questions: the relation between two entities, and what a relation or an entity lacks.

Scores compare only within a question, so these are ordered by confidence, and their score is its log odds.
"""

from dataclasses import replace

import numpy as np
import torch
from scipy.special import expit

from ..graph.edges import directed_relation, inverse
from ..graph.graph import Numbers
from ..graph.view import GraphView
from ..predictor import COMBINED
from ..results import Completion, Completions
from ..threads import in_threads
from .ensemble import STATED
from .hold_out import in_blocks
from .kbgat.scorers import ComplExScorer
from .predictor import CompletionPredictor, nothing_convincing
from .query import Query

REASONS_GIVEN = 200
GIVEN_PER_BLOCK = 16  # few, so that the threads have equal shares
FURTHER_RELATIONS = 14  # that are tried between two entities, beside as many as are wanted
RELATIONS_ASKED, ANSWERS_OF_EACH = 8, 4  # for what an entity lacks
MIN_HEADS_RESCORED = 300  # by the evidence, which costs ten times what KBGAT does


def relations_between(
    predictor: CompletionPredictor, head: int, tail: int, top: int, ranker: str, new_only: bool
) -> Completions:
    """Each relation gets the confidence that asking it for the head's tails would give this tail."""
    graph, answer = predictor.graph, torch.full((1, 1), tail, device=predictor.device)
    known, rejected = graph.where(head=head, tail=tail), graph.rejected
    left_out = rejected[(rejected[:, ::2] == (head, tail)).all(axis=1), 1]
    tried = _fitting_relations(predictor.view, head, tail)
    if top and ranker == COMBINED:
        tried = tried[~np.isin(tried, left_out)][: top + FURTHER_RELATIONS]
    tried = np.union1d(tried, graph.facts[known, 1])

    odds = {name: np.full(len(graph.relations), -np.inf) for name in predictor.ranker_names}
    for relation in tried.tolist():
        query = Query(relation, (head,))
        scores = predictor.ensemble.predictions(predictor.view, query)
        for name, found in predictor.odds(query, scores, answer).items():
            odds[name][relation] = found.item()
    if predictor.ensemble.known_first:
        odds[COMBINED][graph.facts[known[graph.readable[known]], 1]] += STATED

    ranks = {name: np.argsort(-found, kind="stable").argsort() + 1 for name, found in odds.items()}
    order = ranks[ranker].argsort()[: len(tried)]
    order = order[~np.isin(order, np.append(left_out, graph.facts[known, 1]) if new_only else left_out)]
    rows, shortlist = [], len(tried) if len(tried) < len(graph.relations) else None
    for place, relation in enumerate(order[: top or None].tolist()):
        fact, label = (head, directed_relation(relation), tail), graph.relations.labels[relation]
        own_ranks = {name: int(found[relation]) for name, found in ranks.items()}
        row = _row(predictor, fact, label, odds[ranker][relation], own_ranks, ranker, place)
        rows.append(replace(row, shortlist=shortlist))
    notes = [*predictor.notes, *predictor.about_names([head, tail])]
    if ranker in predictor.learned.confidence and (new_only or not len(known)):
        notes += nothing_convincing("new relation", expit(odds[ranker])[order])
    return Completions(ranker, None, None, [], rows, [], notes)


def discover(
    predictor: CompletionPredictor, relation: int, top: int, ranker: str, type: str | None = None
) -> Completions:
    facts, odds, screened = likeliest(predictor, relation, top, ranker, type)
    notes = [*predictor.notes, *predictor.about_names([], relation), *screened]
    if ranker in predictor.learned.confidence:
        notes += nothing_convincing("missing fact", expit(odds))
    name = predictor.graph.relations.ids[relation]
    return Completions(ranker, name, name, [], _rows(predictor, facts, odds, ranker), [], notes)


def likeliest(
    predictor: CompletionPredictor, relation: int, top: int, ranker: str, type: str | None
) -> tuple[Numbers, np.ndarray, list[str]]:
    """Missing facts, their log odds and a note. It asks about every entity that is like the heads."""
    forwards, notes = directed_relation(relation), []
    usual = heads = np.flatnonzero(predictor.confidence_features(Query(relation)).is_usual)
    rescored = max(MIN_HEADS_RESCORED, 2 * top) if top else len(heads)
    if ranker == COMBINED and len(heads) > rescored:
        # The ComplEx decoder screens as well as ConvKB, in a fraction of the time.
        screen = ComplExScorer.name if ComplExScorer.name in predictor.rankers else predictor.name
        promising = _suggest(predictor, forwards, heads, screen, type)[0][:, 0]
        heads = promising[np.sort(np.unique(promising, return_index=True)[1])][:rescored]
        heads = np.union1d(heads, usual[predictor.ensemble.is_new(usual)][:rescored])  # KBGAT cannot tell
        notes.append(
            f"To save time, only the {len(heads):,} likeliest of {len(usual):,} subjects were tried."
        )
    facts, odds = _suggest(predictor, forwards, heads, ranker, type)
    return facts[: top or None], odds[: top or None], notes


def lacking(predictor: CompletionPredictor, entity: int, top: int) -> list[Completion]:
    """The entity's likeliest missing facts, at either end of the relations that it most probably lacks."""
    asked = _likely_relations(predictor.view, entity)[:RELATIONS_ASKED].tolist()
    found = [_suggest(predictor, relation, np.array([entity]), COMBINED, None) for relation in asked]
    if not found:
        return []
    facts, odds = (
        np.concatenate([own[:ANSWERS_OF_EACH] for own in part]) for part in zip(*found, strict=True)
    )
    order = np.argsort(-odds, kind="stable")[: top or None]
    return _rows(predictor, facts[order], odds[order], COMBINED)


def _fitting_relations(view: GraphView, head: int, tail: int) -> Numbers:
    """All relations, first those that entities like the head have, and that the tail often answers."""
    forwards, ends = directed_relation(np.arange(len(view.graph.relations))), np.array([head, tail])
    likeness = view.relation_profiles.cosines(ends) ** 4
    heads_fit, tails_fit = likeness @ view.has_relation / likeness.sum(1, keepdims=True).clip(1e-9) + 1e-3
    answered = (view.relation_counts[[tail]].toarray()[0] + tails_fit) / (
        view.relation_counts.sum(axis=0) + 1
    )
    return np.argsort(-(heads_fit[forwards] ** 0.25) * answered[inverse(forwards)], kind="stable")


def _likely_relations(view: GraphView, entity: int) -> Numbers:
    """Directed ones, by how often the entities with its relations have more such facts than it has."""
    counts = view.relation_counts
    own = counts[[entity]].toarray()[0]
    have_more = counts.copy()
    have_more.data = (counts.data > own[counts.indices]).astype(np.float32)
    likeness = view.relation_profiles.cosines(np.array([entity]))[0] ** 4
    # A first fact of a relation is more often missed, and found, than a further one.
    worth = (have_more.T @ likeness) / np.where(own > 0, 2, 1)
    return np.argsort(-worth, kind="stable")[: np.count_nonzero(worth)]


def _suggest(
    predictor: CompletionPredictor, relation: int, given: Numbers, ranker: str, type: str | None
) -> tuple[Numbers, np.ndarray]:
    """Each entity's best new facts of a directed relation and their log odds, the best of all first."""
    features = predictor.confidence_features(Query.along(relation))

    def suggested(query: Query) -> tuple[Numbers, np.ndarray]:
        if ranker == COMBINED:
            scores = predictor.ensemble.predictions(predictor.view, query)[COMBINED]
        else:
            scores = predictor.rankers[ranker].score(predictor.view, query)
        best, is_new = features.best_new(scores, query.entities, predictor.offered(query, type))
        columns = np.broadcast_arrays(query.entities[:, None], relation, best.cpu().numpy())
        return np.stack(columns, 2)[is_new], predictor.odds(query, {ranker: scores}, best)[ranker][is_new]

    most = GIVEN_PER_BLOCK if ranker == COMBINED else len(given)
    blocks = in_blocks(Query.along(relation), given, len(predictor.graph.entities), most)
    found = [
        (np.empty((0, 3), np.int64), np.empty(0, np.float32)),
        *(own for _, own in in_threads(suggested, blocks, predictor.device)),
    ]
    facts, odds = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(-odds, kind="stable")
    return facts[order], odds[order]


def _rows(predictor: CompletionPredictor, facts: Numbers, odds: np.ndarray, ranker: str) -> list[Completion]:
    def row(at: int) -> Completion:
        fact, labels = facts[at].tolist(), predictor.graph.entities.labels
        return _row(predictor, fact, labels[fact[2]], odds[at], {ranker: at + 1}, ranker, at)

    return [found for _, found in in_threads(row, range(len(facts)), predictor.device)]


def _row(
    predictor: CompletionPredictor,
    fact: tuple[int, int, int],
    label: str,
    odds: float,
    ranks: dict[str, int],
    ranker: str,
    place: int,
) -> Completion:
    """fact: the given entity, the directed relation and the answer."""
    query, answer = Query.along(fact[1]).about(fact[0]), fact[2]
    is_read = predictor.known_answers(query).get(answer)
    [reason] = predictor.reasons(query, [answer], ranker) if place < REASONS_GIVEN else [""]
    standing = {"rank": ranks[ranker], "score": float(odds), "ranks": ranks, "model_part": None}
    confidence = expit(odds) if ranker in predictor.learned.confidence else None
    return predictor.row(query, answer, is_read, confidence, label=label, reason=reason, **standing)
