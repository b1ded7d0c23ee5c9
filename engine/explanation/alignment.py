"""Explaining a match by NMN or by names alone."""

from collections.abc import Sequence

import torch

from ..alignment.predictor import AlignmentPredictor
from ..alignment.rankers import AlignmentRanker, Matching
from ..errors import LinkLensError
from ..graph.graph import Graph, GraphPair
from ..ranking.predictor import BASELINE
from ..ranking.results import Fact
from .result import Explanation, NeighbourPair, Side
from .subgraph import Names, describe, find_fact, rank_of, subgraph


def explain_match(
    predictor: AlignmentPredictor,
    source: int,
    target: int,
    without: Sequence[Names],
    ranker_name: str,
    top: int,
) -> Explanation:
    pair = predictor.pair
    ours, theirs = pair.source.entities, pair.target.entities
    removed = [number for names in without for number in _find_in_either(pair, names)]
    joint_target = pair.offset + target
    centres = {
        "source": (source, ours.ids[source], ours.labels[source]),
        "target": (joint_target, theirs.ids[target], theirs.labels[target]),
    }
    sources = torch.tensor([source], device=predictor.device)

    def rank(ranker: AlignmentRanker) -> int:
        return rank_of(
            target, next(ranker.standings(sources, predictor.targets, predictor.settings.candidates))[0]
        )

    if ranker_name == BASELINE:
        names = predictor.rankers[BASELINE]
        score = float(names.rescore(sources, predictor.targets[None, target : target + 1]))
        unread = [Side(side, entity, label, 0, 0, None) for side, (_, entity, label) in centres.items()]
        return Explanation(ranker_name, score, rank(names), unread, [])

    def fact_of(number: int) -> Fact:
        in_target = number - len(pair.source.facts)
        return describe(pair.source, number) if in_target < 0 else describe(pair.target, in_target)

    nmn = predictor.nmn.without(removed)
    trace, matching = nmn.trace(source, joint_target)
    sides, edges, _ = subgraph(
        trace, centres, fact_of, lambda more: nmn.without(more).score(source, joint_target), top
    )
    parts = {"entity": -matching.entity_distance, "neighbourhood": -matching.neighbourhood_distance}
    pairs = _neighbour_pairs(pair, source, target, matching)
    return Explanation(
        ranker_name, trace.score, rank(nmn), sides, edges, neighbour_pairs=pairs, score_parts=parts
    )


def _find_in_either(pair: GraphPair, names: Names) -> list[int]:
    """The fact's number in the joint graph; two numbers if both graphs hold it under these names."""
    found, errors = [], []
    for graph, offset in ((pair.source, 0), (pair.target, len(pair.source.facts))):
        try:
            found.append(offset + find_fact(graph, names))
        except LinkLensError as error:
            # The graph that knows more of the names has the more helpful message.
            known = [graph.entities.matches(names[0]), graph.entities.matches(names[2])]
            errors.append((sum(map(bool, known)), error))
    if not found:
        raise max(errors, key=lambda scored: scored[0])[1]
    return found


def _neighbour_pairs(pair: GraphPair, source: int, target: int, matching: Matching) -> list[NeighbourPair]:
    ours, theirs = pair.source.entities, pair.target.entities
    return [
        NeighbourPair(
            ours.ids[p],
            theirs.ids[q],
            ours.labels[p],
            theirs.labels[q],
            float(matching.source_attention[row, column]),
            float(matching.target_attention[column, row]),
            _relations_between(pair.source, source, p),
            _relations_between(pair.target, target, q),
        )
        for row, p in enumerate(matching.source_sample)
        for column, q in enumerate(matching.target_sample - pair.offset)
    ]


def _relations_between(graph: Graph, entity: int, neighbour: int) -> list[str]:
    facts = [*graph.where(head=entity, tail=neighbour), *graph.where(head=neighbour, tail=entity)]
    return list(dict.fromkeys(graph.relations.labels[relation] for relation in graph.facts[facts, 1]))
