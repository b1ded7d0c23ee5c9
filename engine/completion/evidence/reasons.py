"""Choosing what to say for an answer: a path that tells more than its base rate does, or else that rate."""

from collections.abc import Sequence

import numpy as np

from ...graph.edges import NONE
from ...graph.graph import Graph, Numbers
from ...graph.index import GraphIndex
from ...graph.view import GraphView
from ...predictor import TracedPath
from ...results import Rule
from .backing import BaseRates, backing_of, steps_of
from .examples import ExampleEvidence
from .facts import FactEvidence
from .paths import MAX_STEPS
from .sentences import pattern_in_arrows, pattern_in_words, walk_in_words

PATHS_EXPLAINED = 3
PATHS_WEIGHED = 3  # for an answer's reason, of those that a scorer leans on most
WEAKEST_RULE = 0.25  # as a share of the best rule's confidence, where there are only examples to go by

Evidence = ExampleEvidence | FactEvidence  # what speaks for each answer to one relation, asked one way


def rules_in_words(graph: Graph, evidence: Evidence, for_heads: bool) -> list[Rule]:
    """The evidence's rules, the best first."""
    stats = evidence.stats
    step = -1 if for_heads else 1
    return [
        Rule(
            pattern_in_arrows(graph, stats.paths[at], *("head", "tail")[::step]),
            int(stats.support[at]),
            stats.examples,
            int(stats.wrong_hits[at]),
            float(stats.confidence[at]),
            pattern_in_words(graph, stats.paths[at], *("A", "B")[::step]),
        )
        for at in best_rules_first(evidence)
    ]


def best_rules_first(evidence: Evidence) -> Numbers:
    return np.argsort(-evidence.strengths, kind="stable")


def rule_in_words(graph: Graph, relations: Numbers, start: str, end: str) -> str:
    """To be quoted within another sentence, like the next."""
    return f"“{pattern_in_words(graph, relations, start, end)}”"


def path_in_words(index: GraphIndex, edges: Numbers) -> str:
    return f"“{walk_in_words(index, edges)}”"


def telling_paths(
    view: GraphView, relation: int, answers: Sequence[int], walks: Sequence[Sequence[Numbers]]
) -> list[str]:
    """For each answer, the path that is most often right, if that beats the answer's base rate; or nothing.

    walks: for each answer, the walks that a scorer leans on, as edges, with the strongest first.
    """
    index, rates = view.index, BaseRates(view.index, relation)
    offered = [
        {steps_of(index.relation[edges]): edges for edges in own[:PATHS_WEIGHED] if len(edges) <= MAX_STEPS}
        for own in walks
    ]
    paths = [path for own in offered for path in own]
    backing = dict(zip(paths, backing_of(view, relation, paths), strict=True))
    reasons = []
    for answer, own in zip(answers, offered, strict=True):
        telling = [path for path in own if backing[path].chance > rates.of(answer)]
        # A reader can check a short path, so a longer one has to be clearly better.
        best = max(telling, key=lambda path: backing[path].chance / len(path), default=None)
        reasons.append(f"{walk_in_words(index, own[best])}. {backing[best].words}" if best else "")
    return reasons


def best_reasons(evidence: Evidence, given: int, answers: Sequence[int]) -> list[str]:
    """For each answer, a path by one of the best rules that reach it; or nothing."""
    walks = _best_walks(evidence, given, answers, (), PATHS_WEIGHED)
    if isinstance(evidence, FactEvidence):
        edges = [list(own.values()) for own in walks]
        return telling_paths(evidence.view, evidence.relation, answers, edges)
    stats, index = evidence.stats, evidence.view.index
    is_backed = stats.support >= min(2, stats.examples)
    is_backed &= stats.confidence >= WEAKEST_RULE * stats.confidence[is_backed].max(initial=0)
    # Examples give no base rate, so it is the answer's in the relation by which a path arrives.
    arrivals = {rule: steps_of(stats.paths[rule])[-1] for own in walks for rule in own if is_backed[rule]}
    rates = {relation: BaseRates(index, relation) for relation in set(arrivals.values())}

    def reason(answer: int, own: dict[int, Numbers]) -> str:
        for rule, edges in own.items():
            if is_backed[rule] and (
                len(edges) == 1 or stats.confidence[rule] > rates[arrivals[rule]].of(answer)
            ):
                return _with_backing(evidence, rule, edges)
        return ""

    return list(map(reason, answers, walks))


def paths_to(evidence: Evidence, given: int, answer: int, without: Sequence[int]) -> list[TracedPath]:
    """The best walk by each of the best rules that reach the answer."""
    [walks] = _best_walks(evidence, given, [answer], without, PATHS_EXPLAINED)
    return [
        TracedPath(_with_backing(evidence, rule, edges), evidence.view.index.fact[edges].tolist())
        for rule, edges in walks.items()
    ]


def _best_walks(
    evidence: Evidence, given: int, answers: Sequence[int], without: Sequence[int], count: int
) -> list[dict[int, Numbers]]:
    """For each answer, so many of the best rules that reach it, each with the edges of its likeliest walk."""
    walks = evidence.routes.between(given, np.array(answers, np.int64), evidence.view)
    order = np.lexsort((-walks.chance, -evidence.strengths[walks.rule]))
    if len(without):
        facts = np.where(walks.edges == NONE, NONE, evidence.view.index.fact[walks.edges])
        order = order[~np.isin(facts[order], without).any(1)]
    keys = walks.end[order] * len(evidence.strengths) + walks.rule[order]
    best: dict[int, dict[int, Numbers]] = {answer: {} for answer in answers}
    chosen = order[np.sort(np.unique(keys, return_index=True)[1])]
    for walk, end in zip(chosen.tolist(), walks.end[chosen].tolist(), strict=True):
        if len(best[end]) < count:
            best[end][int(walks.rule[walk])] = walks.edges[walk][walks.edges[walk] != NONE]
    return [best[answer] for answer in answers]


def _with_backing(evidence: Evidence, rule: int, edges: Numbers) -> str:
    return f"{walk_in_words(evidence.view.index, edges)}. {evidence.backing(rule)}"
