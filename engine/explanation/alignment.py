"""Explaining a match."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch

from ..alignment.combined import CombinedRanker
from ..alignment.predictor import AlignmentPredictor
from ..alignment.rankers import AlignmentRanker, Matching
from ..errors import LinkLensError
from ..graph.graph import Graph, GraphPair
from ..ranking.predictor import BASELINE, TracedPath
from ..ranking.results import Fact
from .result import Explanation, NeighbourPair, Path, Side
from .subgraph import Names, describe, find_fact, subgraph

MATCHED_NEIGHBOURS_SHOWN = 3


def explain_match(
    predictor: AlignmentPredictor,
    source: int,
    target: int,
    reverse: bool,
    without: Sequence[Names],
    ranker_name: str,
    top: int,
) -> Explanation:
    pair = predictor.pair
    removed = [number for names in without for number in _find_in_either(pair, names)]
    ends, (ids, labels) = (source, pair.offset + target), pair.joint_names
    centres = {
        side: (end, ids[end], labels[end]) for side, end in zip(("source", "target"), ends, strict=True)
    }
    given, candidate = ends[::-1] if reverse else ends

    def standing(ranker: AlignmentRanker) -> tuple[float, int]:
        """As `align` lists it: among the candidates, or else among all of the other graph."""
        ours, among = torch.tensor([given], device=predictor.device), predictor.others(reverse)
        candidates, scores = ranker.best(ours, among)
        if not (candidates == candidate).any():
            candidates, scores = ranker.best(ours, among, len(among))
        place = candidates[0].tolist().index(candidate)
        return float(scores[0, place]), place + 1

    if ranker_name == BASELINE:
        unread = [Side(side, entity, label, 0, 0, None) for side, (_, entity, label) in centres.items()]
        return Explanation(ranker_name, *standing(predictor.rankers[BASELINE]), unread, [])

    def fact_of(number: int) -> Fact:
        in_target = number - len(pair.source.facts)
        return describe(pair.source, number) if in_target < 0 else describe(pair.target, in_target)

    whole = predictor.rankers[ranker_name]
    ranker = (whole if isinstance(whole, CombinedRanker) else predictor.nmn).without(removed)
    trace, matching = (ranker.nmn if isinstance(ranker, CombinedRanker) else ranker).trace(*ends)
    parts = {"entity": -matching.entity_distance, "neighbourhood": -matching.neighbourhood_distance}
    if isinstance(ranker, CombinedRanker):
        parts = {
            name: part.item()
            for name, part in ranker.parts(np.array([given]), np.array([[candidate]])).items()
        }
        matched = ranker.evidence.neighbours.matched_facts(*ends, removed)[:MATCHED_NEIGHBOURS_SHOWN]
        trace = replace(
            trace, paths=[TracedPath(_in_words(pair, ends, facts, fact_of), list(facts)) for facts in matched]
        )
    sides, edges, _ = subgraph(
        trace, centres, fact_of, lambda more: ranker.without(more).score(given, candidate), top
    )
    return Explanation(
        ranker_name,
        *standing(ranker),
        sides,
        edges,
        neighbour_pairs=_neighbour_pairs(pair, source, target, matching),
        score_parts=parts,
        paths=[Path(path.words, list(map(fact_of, path.facts))) for path in trace.paths],
    )


def _in_words(
    pair: GraphPair, ends: Sequence[int], facts: Sequence[int], fact_of: Callable[[int], Fact]
) -> str:
    """Such as "智利 (接壤) is matched with Chile (borders)"."""
    neighbours = []
    for end, number in zip(ends, facts, strict=True):
        fact = fact_of(number)
        label = fact.tail_label if pair.joint_facts[number, 0] == end else fact.head_label
        neighbours.append(f"{label} ({fact.relation_label})")
    return " is matched with ".join(neighbours)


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
