"""A completion by any ranker of FSRL or KBGAT, as a prediction to explain."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..completion.candidates import scores_down_to
from ..completion.ensemble import Ensemble
from ..completion.predictor import CompletionPredictor
from ..completion.query import Query
from ..graph.graph import EVERYONE, Fact, Part, Vectors, Which
from ..graph.view import GraphView, Removals
from ..metrics import best_first, fixed_sample
from ..predictor import COMBINED, Trace
from .prediction import FactNames, ForwardPass, Prediction, Ranking, find_fact
from .result import Reference


class PredictedFact(Prediction):
    def __init__(
        self,
        predictor: CompletionPredictor,
        ranker_name: str,
        query: Query,
        answer: int,
        view: GraphView | None = None,
        ranked: Which = EVERYONE,
        attention: str | None = None,
    ) -> None:
        """query: about one entity. A test reads a `view` of its own, and has only some entities `ranked`."""
        self.ranker, self.ranker_name = predictor.rankers[ranker_name], ranker_name
        if ranker_name == COMBINED:
            self.ranker = replace(predictor.ensemble, traced=attention)
        self.query, self.answer, self.view, self.ranked = query, answer, view or predictor.view, ranked
        self.graph = graph = predictor.graph
        self.known = list(predictor.known_answers(query))
        self.ids, self.labels, self.facts = graph.entities.ids, graph.entities.labels, graph.facts
        head, _, tail = query.fact_with(answer)
        self.centres = {"head": head, "tail": tail}

    def read(self, without: Sequence[int]) -> ForwardPass:
        trace, ids, labels = self.trace_at(self.answer, without), self.ids, self.labels
        if trace.reference_weights is None:
            return ForwardPass(trace)
        weighted = zip(self.query.right, trace.reference_weights.tolist(), strict=True)
        return ForwardPass(
            trace, [Reference(ids[h], ids[t], labels[h], labels[t], w) for (h, t), w in weighted]
        )

    def trace_at(self, entity: int, without: Sequence[int]) -> Trace:
        return self.ranker.trace(self.view.without(without), self.query, entity)

    def scores(self, among: Sequence[int], without: Sequence[int]) -> Vectors:
        return self.ranker.score(self.view.without(without), self.query, np.array(among))[0].cpu().numpy()

    def scores_without(self, removals: Removals) -> list[float]:
        scores = self.ranker.score_without(self.view, self.query, np.array([self.answer]), removals)
        return scores[:, 0].tolist()

    def ranking(self, without: Sequence[int]) -> Ranking:
        view = self.view.without(without)
        if isinstance(self.ranker, Ensemble) and isinstance(self.ranked, slice):
            scores = scores_down_to(self.ranker, view, self.query, self.answer)
        else:
            [scores] = self.ranker.score(view, self.query, self.ranked)
        order = best_first(scores).cpu().numpy()
        return Ranking(np.arange(len(self.ids))[self.ranked][order], scores.cpu().numpy()[order])

    def rank_among_new(self, ranking: Ranking) -> int | None:
        if self.answer in self.known:
            return None
        ahead = ranking.entities[: ranking.rank_of(self.answer)]
        return int(np.isin(ahead, self.known, invert=True).sum())

    def fact(self, number: int) -> Fact:
        return self.graph.fact(number)

    def find_facts(self, names: FactNames) -> list[int]:
        return [find_fact(self.graph, names)]

    def find_entities(self, name: str) -> dict[str | None, int]:
        return {None: self.graph.entities.find(name)}


def held_out_predictions(
    predictor: CompletionPredictor, ranker: str, count: int, shots: int | None, max_candidates: int | None
) -> Iterator[PredictedFact]:
    """A fixed sample of the queries that `evaluate` measures."""
    graph = predictor.graph
    view, batches = (
        GraphView.of(graph, Part.TRAIN),
        predictor.hold_out(graph).test(shots, max_candidates).batches,
    )
    places = np.array([(at, row) for at, batch in enumerate(batches) for row in range(len(batch.held_out))])
    for at, row in fixed_sample(places, count):
        batch = batches[at]
        given, _, answer = batch.held_out[row].tolist()
        negatives = np.arange(len(graph.entities))[batch.candidates][
            ~batch.excluded()[batch.places()[0][row]]
        ]
        yield PredictedFact(
            predictor, ranker, batch.query.about(given), answer, view, np.append(negatives, answer)
        )
