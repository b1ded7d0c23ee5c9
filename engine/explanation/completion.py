"""Explaining a completion by any ranker of FSRL or KBGAT."""

from collections.abc import Sequence
from functools import partial

from ..ranking.completion import CompletionPredictor, Question
from .result import Explanation, Path, Reference
from .subgraph import Names, describe, find_fact, rank_of, subgraph


def explain_completion(
    predictor: CompletionPredictor,
    question: Question,
    answer: int,
    without: Sequence[Names],
    ranker_name: str,
    top: int,
) -> Explanation:
    graph, ranker = predictor.graph, predictor.rankers[ranker_name]
    ids, labels = graph.entities.ids, graph.entities.labels
    removed = [find_fact(graph, names) for names in without]
    trace = ranker.trace(question, answer, removed)
    ends = (answer, question.given) if question.for_heads else (question.given, answer)
    sides, edges, two_hop_edges = subgraph(
        trace,
        {side: (end, ids[end], labels[end]) for side, end in zip(("head", "tail"), ends, strict=True)},
        partial(describe, graph),
        lambda more: ranker.trace(question, answer, [*removed, *more]).score,
        top,
    )
    references = []
    if trace.reference_weights is not None:
        weighted = zip(question.topic.references, trace.reference_weights.tolist(), strict=True)
        references = [Reference(ids[h], ids[t], labels[h], labels[t], weight) for (h, t), weight in weighted]
    rank = rank_of(answer, ranker.scores(question, removed))
    paths = [Path(path.words, [describe(graph, fact) for fact in path.facts]) for path in trace.paths]
    return Explanation(
        ranker_name, trace.score, rank, sides, edges, two_hop_edges, references, [], trace.score_parts, paths
    )
