"""Checking a graph's facts, or claims about it."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from ...errors import LinkLensError
from ...graph.edges import rows_among
from ...graph.graph import Numbers
from ...metrics import best_first
from ...results import CheckedFact
from ...threads import in_threads
from ...training.progress import Reporter
from ..predictor import CompletionPredictor
from ..query import Query
from .checker import Checker, by_relation
from .reasons import reason_for

# The share of true ones that is assumed before any evidence is seen.
TRUE_FACTS, TRUE_CLAIMS = 0.99, 0.5
DOUBTFUL = 0.9  # a fact with a lower confidence
REASONS_GIVEN, INSTEAD_GIVEN = 5000, 200


def evidence_on(predictor: CompletionPredictor, facts: Numbers, reporter: Reporter) -> np.ndarray:
    """For distinct facts: how much the rest of the graph adds to each one's log odds of being true."""
    checker, evidence, done = _checker(predictor), np.empty(len(facts)), 0
    with reporter.task("Checking facts", len(facts), math.inf) as show:
        for own, found in in_threads(
            lambda own: checker.evidence(facts[own]), by_relation(facts), checker.device
        ):
            evidence[own] = found
            show(done := done + len(own), None, None)
    return evidence


def confidence_from(evidence: np.ndarray, true_share: float) -> np.ndarray:
    return expit(evidence + logit(true_share))


def judged(
    predictor: CompletionPredictor,
    facts: Numbers,
    evidence: np.ndarray,
    true_share: float,
    instead: bool = True,
) -> list[CheckedFact]:
    """The facts in their order, with reasons for the first; and with another tail for the first doubted."""
    graph, reasons = predictor.graph, [""] * len(facts)
    for own in by_relation(facts[:REASONS_GIVEN]):
        testimony = _checker(predictor).witnesses.about(facts[own])
        for place, at in enumerate(own.tolist()):
            reasons[at] = reason_for(testimony, place, evidence[at] < 0)
    known, confidence, rows = rows_among(facts, graph.facts), confidence_from(evidence, true_share), []
    for at, fact in enumerate(facts.tolist()):
        is_wanted = instead and at < INSTEAD_GIVEN and evidence[at] < 0
        row = CheckedFact(
            **vars(graph.named(*fact)),
            confidence=float(confidence[at]),
            known=bool(known[at]),
            reason=reasons[at],
        )
        for tail in other_tails(predictor, *fact)[:1] if is_wanted else ():
            row = replace(row, instead=graph.entities.ids[tail], instead_label=graph.entities.labels[tail])
        rows.append(row)
    return rows


def other_tails(predictor: CompletionPredictor, head: int, relation: int, tail: int) -> Sequence[int]:
    """The new tails that the model would give with this fact hidden, the best first."""
    query, view = (
        Query(relation, (head,)),
        predictor.view.without(predictor.graph.where(head, relation, tail)),
    )
    [scores], [offered] = predictor.ensemble.without_memory.score(view, query), predictor.offered(query, None)
    offered[[tail, *predictor.known_answers(query)]] = False
    order = best_first(scores).cpu().numpy()
    return order[offered[order]].tolist()


def _checker(predictor: CompletionPredictor) -> Checker:
    if predictor.checker is None:
        raise LinkLensError(
            "This model cannot check facts.",
            "It needs a graph of a few hundred facts, and planted_errors above 0.",
        )
    return predictor.checker
