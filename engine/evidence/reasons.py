"""The evidence in words."""

from collections.abc import Sequence

import numpy as np

from ..graph.edges import NONE
from ..graph.graph import Graph, Numbers, Vectors
from ..ranking.predictor import TracedPath
from ..ranking.results import Rule
from .features import Evidence
from .paths import Walks, follow

PATHS_EXPLAINED = 3


def rules_in_words(graph: Graph, evidence: Evidence, for_heads: bool) -> list[Rule]:
    """The best first."""
    rules, tally = evidence.rules, evidence.tally
    start, end = ("tail", "head") if for_heads else ("head", "tail")
    return [
        Rule(
            _path(graph, start, rules.paths[at], [*"•" * (rules.steps[at] - 1), end]),
            int(tally.support[at]),
            int(rules.wrong_hits[at]),
            float(tally.confidence[at]),
        )
        for at in np.argsort(-_strengths(evidence), kind="stable")
    ]


def best_reasons(graph: Graph, evidence: Evidence, given: int, answers: Sequence[int]) -> list[str]:
    """For each answer, the strongest of: a path to it, its being an example's answer, its likeness to one."""
    walks, order = _walks_best_first(evidence, given)
    ends, first = np.unique(walks.end[order], return_index=True)
    best_walk = dict(zip(ends.tolist(), order[first].tolist(), strict=True))
    strengths, examples, likeness = _strengths(evidence), evidence.right[:, 1], evidence.likeness
    labels = graph.entities.labels

    def reason(answer: int) -> str:
        times = int((examples == answer).sum())
        alike = (likeness.tail_kind[:, answer] + likeness.tail_company[:, answer]) / 2
        options = [(0.0, "Nothing in the graph ties it to the examples")]
        if times:
            strength = times / len(examples) if times > 1 else 0.1
            options.append((strength, f"The answer in {_of_the_examples(times, evidence)}"))
        elif alike.max() > 0:
            nearest = labels[examples[alike.argmax()]]
            options.append((0.05 * alike.max(), f"Has facts like those of {nearest}, an example's answer"))
        if (walk := best_walk.get(answer)) is not None:
            options.append((float(strengths[walks.rule[walk]]), _walk(graph, evidence, given, walks, walk)))
        return max(options)[1]

    return list(map(reason, answers))


def paths_to(
    graph: Graph, evidence: Evidence, given: int, answer: int, without: Sequence[int]
) -> list[TracedPath]:
    """The best walk by each of the best rules that reach the answer."""
    walks, order = _walks_best_first(evidence, given)
    facts = np.where(walks.edges == NONE, NONE, evidence.view.layout.fact[walks.edges])
    order = order[(walks.end[order] == answer) & ~np.isin(facts[order], without).any(1)]
    chosen = order[np.sort(np.unique(walks.rule[order], return_index=True)[1])][:PATHS_EXPLAINED]
    return [
        TracedPath(_walk(graph, evidence, given, walks, walk), facts[walk][facts[walk] != NONE].tolist())
        for walk in chosen
    ]


def _strengths(evidence: Evidence) -> Vectors:
    tally = evidence.tally
    return np.sqrt(tally.confidence) * tally.support / np.float32(len(evidence.right))


def _walks_best_first(evidence: Evidence, given: int) -> tuple[Walks, Numbers]:
    walks = follow(evidence.view, np.array([given]), evidence.rules.paths)
    return walks, np.lexsort((-walks.chance, -_strengths(evidence)[walks.rule]))


def _walk(graph: Graph, evidence: Evidence, given: int, walks: Walks, walk: int) -> str:
    labels, edges, rule = graph.entities.labels, walks.edges[walk], walks.rule[walk]
    stops = [labels[entity] for entity in evidence.view.layout.edges.neighbour[edges[edges != NONE]]]
    path = _path(graph, labels[given], evidence.rules.paths[rule], stops)
    return f"{path}; {_of_the_examples(int(evidence.tally.support[rule]), evidence)}"


def _path(graph: Graph, start: str, relations: Numbers, stops: Sequence[str]) -> str:
    words = [start]
    for relation, stop in zip(relations.tolist(), stops, strict=False):
        arrow = "←" if relation % 2 else "→"
        words += [arrow, graph.relations.labels[relation // 2], arrow, stop]
    return " ".join(words)


def _of_the_examples(count: int, evidence: Evidence) -> str:
    return f"{count} of {len(evidence.right)} example{'s' * (len(evidence.right) > 1)}"
