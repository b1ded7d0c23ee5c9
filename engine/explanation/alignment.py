"""A match by any ranker of NMN, as a prediction to explain. All numbers are the joint graph's."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from ..alignment.ensemble import PairEnsemble
from ..alignment.nmn.ranker import Matching, NmnRanker
from ..alignment.predictor import AlignmentPredictor
from ..alignment.rankers import AlignmentRanker
from ..graph.graph import Fact, Graph, Vectors
from ..predictor import Trace, TracedPath
from .fields import compared_fields, hidden_with_attributes
from .prediction import FactNames, ForwardPass, Prediction, Ranking, find_fact
from .result import ComparedField, NeighbourPair

MATCHED_NEIGHBOURS_SHOWN = 3


class PredictedMatch(Prediction):
    def __init__(
        self,
        predictor: AlignmentPredictor,
        ranker_name: str,
        source: int,
        target: int,
        reverse: bool = False,
        without_attributes: Sequence[str] = (),
    ) -> None:
        self.predictor, self.pair, self.ranker_name = predictor, predictor.pair, ranker_name
        self.centres, self.reverse = {"source": source, "target": target}, reverse
        self.given, self.answer = (target, source) if reverse else (source, target)
        (self.ids, self.labels), self.facts = self.pair.joint_names, self.pair.joint_facts
        self._hidden = hidden_with_attributes(predictor, without_attributes, [source, target])

    def fields(self, without: Sequence[int]) -> list[ComparedField]:
        return compared_fields(self.predictor, self._ranker(without), *self.centres.values())

    def read(self, without: Sequence[int]) -> ForwardPass:
        (source, target), ranker = self.centres.values(), self._ranker(without)
        reading = self._read_around(source, target, without)
        if not isinstance(ranker, PairEnsemble):
            return reading
        tables = ranker.parts(np.array([self.given]), np.array([[self.answer]]))
        parts = {name: table.item() for name, table in tables.items()}
        matched = ranker.evidence.neighbours.matched_facts(source, target, ranker.nmn.removed)
        paths = list(map(self._path, matched[:MATCHED_NEIGHBOURS_SHOWN]))
        trace = replace(reading.trace, score=sum(parts.values()), score_parts=parts, paths=paths)
        return reading._replace(trace=trace)

    def trace_at(self, entity: int, without: Sequence[int]) -> Trace:
        return self._read_around(self.given, entity, without).trace

    def _read_around(self, first: int, second: int, without: Sequence[int]) -> ForwardPass:
        """The facts that the ranker reads around two entities, with NMN's attention if it reads NMN."""
        ranker, edges = self._ranker(without), self.predictor.nmn.structure.edges
        if isinstance(ranker, PairEnsemble) and not ranker.reads_nmn:
            edges = edges.around([first, second])
            return ForwardPass(Trace(self.score(without), edges.take(edges.avoid(ranker.nmn.removed))))
        nmn = ranker.nmn if isinstance(ranker, PairEnsemble) else ranker
        if not isinstance(nmn, NmnRanker):
            return ForwardPass(Trace(self.score(()), edges.around([])))
        trace, matching = nmn.trace(first, second)
        parts = {"entity": -matching.entity_distance, "neighbourhood": -matching.neighbourhood_distance}
        sampled = np.isin(trace.edges.neighbour, [*matching.source_sample, *matching.target_sample])
        return ForwardPass(
            replace(trace, score=sum(parts.values()), score_parts=parts),
            neighbour_pairs=self._neighbour_pairs(trace, matching),
            sampled=trace.edges.facts[sampled, 0].tolist(),
        )

    def scores(self, among: Sequence[int], without: Sequence[int]) -> Vectors:
        given, candidates = self._tensor([self.given]), self._tensor(among)[None]
        return self._ranker(without).rescore(given, candidates)[0].cpu().numpy()

    def ranking(self, without: Sequence[int]) -> Ranking:
        """Rank the shortlist or, if the answer is not on it, all of the other graph."""
        ranker, given = self._ranker(without), self._tensor([self.given])
        among = self.predictor.others(self.reverse)
        candidates, scores = ranker.best(given, among)
        if not (candidates == self.answer).any():
            candidates, scores = ranker.best(given, among, len(among))
        return Ranking(candidates[0].cpu().numpy(), scores[0].cpu().numpy())

    def fact(self, number: int) -> Fact:
        in_target = number - len(self.pair.source.facts)
        return self.pair.source.fact(number) if in_target < 0 else self.pair.target.fact(in_target)

    def find_facts(self, names: FactNames) -> list[int]:
        if found := self._called(names):
            return found
        # The graph that knows more of the names has the more helpful message.
        graphs = (self.pair.source, self.pair.target)
        nearer = max(graphs, key=lambda graph: sum(bool(graph.entities.matches(name)) for name in names[::2]))
        offset = len(self.pair.source.facts) if nearer is self.pair.target else 0
        return [offset + find_fact(nearer, names)]

    def find_entities(self, name: str) -> dict[str | None, int]:
        graphs = {"source": (self.pair.source, 0), "target": (self.pair.target, self.pair.offset)}
        having = [side for side, (graph, _) in graphs.items() if graph.entities.matches(name)]
        return {side: graphs[side][1] + graphs[side][0].entities.find(name) for side in having or ["target"]}

    def _ranker(self, without: Sequence[int]) -> AlignmentRanker:
        return self.predictor.rankers[self.ranker_name].without(
            [*self._both(without), *self._hidden.facts], self._hidden.values
        )

    def _both(self, facts: Sequence[int]) -> list[int]:
        """Names cannot tell apart a fact that both graphs hold, so it always leaves both."""
        named = map(self.fact, facts)
        return [number for fact in named for number in self._called((fact.head, fact.relation, fact.tail))]

    def _called(self, names: FactNames) -> list[int]:
        graphs = ((self.pair.source, 0), (self.pair.target, len(self.pair.source.facts)))
        return [offset + number for graph, offset in graphs for number in _facts_called(graph, names)]

    def _path(self, facts: tuple[int, int]) -> TracedPath:
        """Put a shared neighbour into words, such as "智利 (接壤) is matched with Chile (borders)"."""
        neighbours = []
        for end, number in zip(self.centres.values(), facts, strict=True):
            fact = self.fact(number)
            label = fact.tail_label if self.facts[number, 0] == end else fact.head_label
            neighbours.append(f"{label} ({fact.relation_label})")
        return TracedPath(" is matched with ".join(neighbours), list(facts))

    def _neighbour_pairs(self, trace: Trace, matching: Matching) -> list[NeighbourPair]:
        def relations_to(neighbour: int) -> list[str]:
            facts = trace.edges.facts[trace.edges.neighbour == neighbour, 0]
            return list(dict.fromkeys(self.fact(number).relation_label for number in facts))

        return [
            NeighbourPair(
                self.ids[ours],
                self.ids[theirs],
                self.labels[ours],
                self.labels[theirs],
                float(matching.source_attention[row, column]),
                float(matching.target_attention[column, row]),
                relations_to(ours),
                relations_to(theirs),
            )
            for row, ours in enumerate(matching.source_sample)
            for column, theirs in enumerate(matching.target_sample)
        ]

    def _tensor(self, entities: Sequence[int]) -> Tensor:
        return torch.tensor(entities, device=self.predictor.device)


def _facts_called(graph: Graph, names: FactNames) -> list[int]:
    """The fact, if each name is that of exactly one thing in this graph."""
    kinds = (graph.entities, graph.relations, graph.entities)
    found = [kind.matches(name) for kind, name in zip(kinds, names, strict=True)]
    return graph.where(*(only for [only] in found)).tolist() if set(map(len, found)) == {1} else []
