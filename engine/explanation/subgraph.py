"""From a ranker's trace to the edges of an explanation, each with its measured effect."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

import numpy as np
from torch import Tensor

from ..errors import LinkLensError
from ..graph.edges import NONE
from ..graph.graph import Graph
from ..ranking.completion import best_first
from ..ranking.predictor import Trace
from ..ranking.results import Fact
from .result import Edge, Side, TwoHopEdge

Names = tuple[str, str, str]


def describe(graph: Graph, number: int) -> Fact:
    head, relation, tail = graph.facts[number]
    entities, relations = graph.entities, graph.relations
    ids = (entities.ids[head], relations.ids[relation], entities.ids[tail])
    return Fact(*ids, entities.labels[head], relations.labels[relation], entities.labels[tail])


def find_fact(graph: Graph, names: Names) -> int:
    head, relation, tail = names
    found = graph.where(graph.entities.find(head), graph.relations.find(relation), graph.entities.find(tail))
    if not len(found):
        raise LinkLensError(
            f"The graph has no fact {head!r} {relation!r} {tail!r} to remove. Check its direction."
        )
    return int(found[0])


def rank_of(answer: int, scores: Tensor) -> int:
    return int((best_first(scores) == answer).nonzero()) + 1


def subgraph(
    trace: Trace,
    centres: Mapping[str, tuple[int, str, str]],
    fact_of: Callable[[int], Fact],
    score_without: Callable[[Sequence[int]], float],
    top: int,
) -> tuple[list[Side], list[Edge], list[TwoHopEdge]]:
    """Each centre's `top` most attended facts, the two-hop edges that rank among them, and the paths' facts.

    centres: side → the entity's number, id and label.
    """
    attention = trace.attention
    weight = np.zeros(len(trace.edges)) if attention is None else attention[:, -1].mean(axis=1)
    order = np.argsort(-weight, kind="stable")
    # Both scores come by the same route, so that a fact that changes nothing has an effect of exactly zero.
    intact = score_without([])
    effect = cache(lambda fact: intact - score_without([fact]))

    on_paths = [fact for path in trace.paths for fact in path.facts]
    sides, edges, two_hop_edges = [], [], []
    for side, (centre, entity, label) in centres.items():
        own = order[trace.edges.centre[order] == centre]
        is_fact = trace.edges.facts[own, 1] == NONE
        facts, paths = own[is_fact][: top or None], own[~is_fact]
        if len(facts) < is_fact.sum():
            paths = paths[weight[paths] > weight[facts[-1]]]
            rest = own[is_fact][top:]
            facts = np.append(facts, rest[np.isin(trace.edges.facts[rest, 0], on_paths)])
        for row in facts:
            number = int(trace.edges.facts[row, 0])
            mean, layers = (None, []) if attention is None else (float(weight[row]), attention[row].tolist())
            edges.append(
                Edge(**vars(fact_of(number)), side=side, attention=mean, effect=effect(number), layers=layers)
            )
        for row in paths:
            assert attention is not None
            first, second = map(fact_of, trace.edges.facts[row].tolist())
            two_hop_edges.append(TwoHopEdge(side, first, second, float(weight[row]), attention[row].tolist()))
        share = None if attention is None else float(weight[facts].sum() + weight[paths].sum())
        sides.append(Side(side, entity, label, int(is_fact.sum()), len(facts), share))
    edges += [
        Edge(**vars(fact_of(number)), side="path", attention=None, effect=effect(number), layers=[])
        for number in dict.fromkeys(on_paths)
        if number not in trace.edges.facts[:, 0]
    ]
    return sides, edges, two_hop_edges
