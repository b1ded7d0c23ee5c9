"""The evidence in words."""

from collections.abc import Sequence

import numpy as np

from ...graph.edges import NONE, is_backwards, undirected
from ...graph.graph import EVERYONE, Graph, Numbers, Which
from ...graph.index import GraphIndex
from ...predictor import TracedPath
from ...results import Rule
from .examples import ExampleEvidence
from .facts import FactEvidence
from .paths import Walks

PATHS_EXPLAINED = 3

Evidence = ExampleEvidence | FactEvidence  # what speaks for each answer to one relation, asked one way


def rules_in_words(graph: Graph, evidence: Evidence, for_heads: bool) -> list[Rule]:
    """The evidence's rules, the best first."""
    stats = evidence.stats
    start, end = ("tail", "head") if for_heads else ("head", "tail")
    return [
        Rule(
            rule_in_words(graph, stats.paths[at], start, end),
            int(stats.support[at]),
            stats.examples,
            int(stats.wrong_hits[at]),
            float(stats.confidence[at]),
        )
        for at in np.argsort(-evidence.strengths, kind="stable")
    ]


def rule_in_words(graph: Graph, relations: Numbers, start: str, end: str) -> str:
    return _path(graph, start, relations, [*"•" * (np.count_nonzero(relations != NONE) - 1), end])


def best_reasons(graph: Graph, evidence: Evidence, given: int, answers: Sequence[int]) -> list[str]:
    """For each answer, the strongest of: a path to it, its being an example's answer, its likeness to one."""
    walks, order = _walks_best_first(evidence, given)
    ends, first = np.unique(walks.end[order], return_index=True)
    best_walk = dict(zip(ends.tolist(), order[first].tolist(), strict=True))
    strengths = evidence.strengths

    def reason(answer: int) -> str:
        options = [evidence.reason_without_path(answer, graph.entities.labels)]
        if (walk := best_walk.get(answer)) is not None:
            options.append((float(strengths[walks.rule[walk]]), _walk(evidence, walks, walk)))
        return max(options)[1]

    return list(map(reason, answers))


def paths_to(evidence: Evidence, given: int, answer: int, without: Sequence[int]) -> list[TracedPath]:
    """The best walk by each of the best rules that reach the answer."""
    walks, order = _walks_best_first(evidence, given, np.array([answer]))
    facts = np.where(walks.edges == NONE, NONE, evidence.view.index.fact[walks.edges])
    order = order[~np.isin(facts[order], without).any(1)]
    chosen = order[np.sort(np.unique(walks.rule[order], return_index=True)[1])][:PATHS_EXPLAINED]
    return [
        TracedPath(_walk(evidence, walks, walk), facts[walk][facts[walk] != NONE].tolist()) for walk in chosen
    ]


def path_in_words(index: GraphIndex, edges: Numbers) -> str:
    labels = index.graph.entities.labels
    stops = [labels[entity] for entity in index.edges.neighbour[edges]]
    return _path(index.graph, labels[index.edges.centre[edges[0]]], index.relation[edges], stops)


def _walks_best_first(evidence: Evidence, given: int, answers: Which = EVERYONE) -> tuple[Walks, Numbers]:
    walks = evidence.routes.between(given, answers, evidence.view)
    return walks, np.lexsort((-walks.chance, -evidence.strengths[walks.rule]))


def _walk(evidence: Evidence, walks: Walks, walk: int) -> str:
    edges = walks.edges[walk]
    return f"{path_in_words(evidence.view.index, edges[edges != NONE])}; {evidence.backing(walks.rule[walk])}"


def _path(graph: Graph, start: str, relations: Numbers, stops: Sequence[str]) -> str:
    words = [start]
    for relation, stop in zip(relations.tolist(), stops, strict=False):
        arrow = "←" if is_backwards(relation) else "→"
        words += [arrow, graph.relations.labels[undirected(relation)], arrow, stop]
    return " ".join(words)
