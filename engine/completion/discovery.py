"""Answers that span questions: the relation between two entities, and a relation's likeliest missing facts.

Scores compare only within a question, so these are ordered by confidence, and their score is its log odds.
"""

import numpy as np
import torch
from scipy.special import expit

from ..graph.graph import Numbers
from ..predictor import COMBINED
from ..results import Completion, Completions
from .kbgat.evaluate import question_batches
from .kbgat.predictor import LinkPredictor, nothing_convincing
from .kbgat.rankers import KBGAT, question_of

REASONS_GIVEN = 200
MIN_HEADS_RESCORED = 300  # by the evidence, which costs ten times what KBGAT does
ANSWERS_PER_HEAD = 10  # as many as the confidence was calibrated on


def relations_between(
    predictor: LinkPredictor, head: int, tail: int, top: int, ranker: str, new_only: bool
) -> Completions:
    """Each relation gets the confidence that asking it for the head's tails would give this tail."""
    graph, given = predictor.graph, np.array([head])
    answer = torch.full((1, 1), tail, device=predictor.device)
    odds: dict[str, list[float]] = {name: [] for name in predictor.ranker_names}
    for relation in range(0, 2 * len(graph.relations), 2):
        scores = predictor.answering.grids(relation, given)
        for name, found in predictor.odds(relation, scores, given, answer).items():
            odds[name].append(found.item())
    facts = np.array([(head, relation, tail) for relation in range(len(graph.relations))])
    ranks = {name: np.argsort(-np.array(found), kind="stable").argsort() + 1 for name, found in odds.items()}
    order = ranks[ranker].argsort()
    known = graph.facts[graph.where(head=head, tail=tail), 1]
    if new_only:
        order = order[~np.isin(order, known)]
    rows = [
        _row(
            predictor,
            facts[at],
            graph.relations.labels[at],
            odds[ranker][at],
            {name: int(found[at]) for name, found in ranks.items()},
            ranker,
            explained=place < REASONS_GIVEN,
        )
        for place, at in enumerate(order[: top or None].tolist())
    ]
    notes = [*predictor.notes, *predictor.about_lone_entities([head, tail])]
    if predictor.learned.calibrations and (new_only or not len(known)):
        notes += nothing_convincing("new relation", expit(odds[ranker])[order])
    return Completions(ranker, None, None, [], rows, [], notes)


def discover(predictor: LinkPredictor, relation: int, top: int, ranker: str) -> Completions:
    """Asks for the tails of every entity that is like the relation's heads."""
    graph, notes = predictor.graph, predictor.notes
    usual = heads = np.flatnonzero(predictor.asked(2 * relation).role.is_usual)
    rescored = max(MIN_HEADS_RESCORED, 2 * top) if top else len(heads)
    if ranker == COMBINED and len(heads) > rescored:
        promising = _suggest(predictor, relation, heads, KBGAT)[0][:, 0]
        heads = promising[np.sort(np.unique(promising, return_index=True)[1])][:rescored]
        notes.append(
            f"KBGAT screened {len(usual):,} heads, and the evidence weighed the best {len(heads):,}."
        )
    facts, odds = _suggest(predictor, relation, heads, ranker)
    rows = [
        _row(
            predictor,
            fact,
            graph.entities.labels[fact[2]],
            float(odds[at]),
            {ranker: at + 1},
            ranker,
            at < REASONS_GIVEN,
        )
        for at, fact in enumerate(facts[: top or None])
    ]
    if predictor.learned.calibrations:
        notes += nothing_convincing("missing fact", expit(odds))
    name = graph.relations.ids[relation]
    return Completions(ranker, name, name, [], rows, [], notes)


def _suggest(
    predictor: LinkPredictor, relation: int, heads: Numbers, ranker: str
) -> tuple[Numbers, np.ndarray]:
    """Each head's best new facts and their log odds, the best of all first."""
    rankers, asked = predictor.answering, predictor.asked(2 * relation)
    facts, odds = [np.empty((0, 3), np.int64)], [np.empty(0, np.float32)]
    questions = np.stack([heads, np.full_like(heads, 2 * relation)], 1)
    for asking, given in question_batches(questions, len(predictor.graph.entities)):
        scores = rankers.grid(ranker, asking, given)
        best, is_new = asked.best_new(scores, given, ANSWERS_PER_HEAD)
        facts.append(np.stack(np.broadcast_arrays(given[:, None], relation, best.cpu().numpy()), 2)[is_new])
        odds.append(predictor.odds(asking, {ranker: scores}, given, best)[ranker][is_new])
    order = np.argsort(-np.concatenate(odds), kind="stable")
    return np.concatenate(facts)[order], np.concatenate(odds)[order]


def _row(
    predictor: LinkPredictor,
    fact: Numbers,
    label: str,
    odds: float,
    ranks: dict[str, int],
    ranker: str,
    explained: bool,
) -> Completion:
    graph, (head, relation, tail) = predictor.graph, fact.tolist()
    question = question_of(2 * relation, head)
    readable = predictor.known_answers(question)
    return Completion(
        head=graph.entities.ids[head],
        relation=graph.relations.ids[relation],
        tail=graph.entities.ids[tail],
        label=label,
        rank=ranks[ranker],
        score=odds,
        confidence=float(expit(odds)) if predictor.learned.calibrations and not readable.get(tail) else None,
        known=tail in readable,
        held_out=not readable.get(tail, True),
        ranks=ranks,
        model_part=None,
        reason=predictor.answering.combined.reasons(question, [tail])[0] if explained else "",
    )
