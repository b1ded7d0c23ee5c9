"""Explaining one prediction, and measuring explanations over a model's test queries."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..alignment.predictor import AlignmentPredictor
from ..completion.predictor import CompletionPredictor
from ..graph.graph import Part
from ..metrics import Metrics, fixed_sample
from ..predictor import COMBINED, Predictor
from .alignment import PredictedMatch
from .completion import held_out_predictions
from .counterfactual import find_decisive
from .faithfulness import attention_test, falls_in_mrr
from .prediction import FactNames, Prediction
from .result import Explanation
from .subgraph import Subgraph

LEADING_ANSWERS = 10


def explanation_of(
    prediction: Prediction,
    without: Sequence[FactNames],
    top: int,
    around: Sequence[str],
    *,
    attention_only: bool,
    decisive: bool,
    test: bool,
) -> Explanation:
    removed = list(dict.fromkeys(fact for names in without for fact in prediction.find_facts(names)))
    opened = [found for name in dict.fromkeys(around) for found in prediction.find_entities(name).items()]
    shown = Subgraph(prediction, removed, top, measured=not attention_only)
    explanation = Explanation(
        prediction.ranker_name,
        shown.trace.score,
        None,
        shown.sides(),
        shown.edges(),
        shown.two_hop_edges(),
        list(shown.forward_pass.references),
        list(shown.forward_pass.neighbour_pairs),
        shown.trace.score_parts,
        shown.paths(),
        contributions=shown.trace.contributions,
        removed=list(dict.fromkeys(map(prediction.fact, removed))),
        opened=[shown.opened(entity, graph) for graph, entity in opened],
        fields=prediction.fields(removed),
        attention_flows=shown.trace.flows,
    )
    if attention_only:
        return explanation
    ranking = prediction.ranking(removed)
    rank = ranking.rank_of(prediction.answer)
    places = sorted({*range(LEADING_ANSWERS), rank - 2, rank} - {rank - 1})
    return replace(
        explanation,
        rank=rank,
        rank_among_new=prediction.rank_among_new(ranking),
        rivals=[prediction.candidate(ranking, place) for place in places if 0 <= place < len(ranking.scores)],
        decisive=find_decisive(shown, ranking) if decisive else None,
        test=attention_test(shown) if test else None,
    )


def measure_explanations(
    predictor: Predictor[Any], count: int, shots: int | None, max_candidates: int | None
) -> dict[str, Metrics]:
    """By ranker, for `combined` and those that have attention of their own."""
    names = [name for name in predictor.ranker_names if name in (COMBINED, *predictor.attention_names)]
    if isinstance(predictor, AlignmentPredictor):
        links = fixed_sample(predictor.pair.joint(Part.TEST), count).tolist()
        return {
            name: falls_in_mrr(PredictedMatch(predictor, name, *link) for link in links) for name in names
        }
    assert isinstance(predictor, CompletionPredictor)
    return {
        name: falls_in_mrr(held_out_predictions(predictor, name, count, shots, max_candidates))
        for name in names
    }
