"""`combined`: the weighted sum of a model's scorers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import torch
from torch import Tensor

from ..graph.graph import EVERYONE, Flags, Numbers, Which
from ..graph.view import GraphView, Removals
from ..predictor import COMBINED, EVIDENCE, Trace
from .query import Query
from .scorer import Scorer

# What the user has stated is not up for prediction. This outweighs any scorer.
STATED = 100.0
KNOWN, WRONG = "known fact", "wrong example"
FOR_NEW = "combined, for a new entity"  # it has weights and a confidence of its own


@dataclass(frozen=True)
class Ensemble:
    scorers: Mapping[str, Scorer]  # the paper's model first
    weights: Mapping[str, float]  # by scorer
    known_first: bool = True  # false for a checkpoint of format 1, which keeps its answers
    # The paper's model abstains about an entity that training never saw, so the others weigh differently.
    weights_for_new: Mapping[str, float] = field(default_factory=dict)
    first_new: int | None = None  # the number of the first such entity, once an update has been made
    traced: str | None = None  # a scorer whose attention and paths are wanted in place of the usual ones

    @property
    def without_memory(self) -> "Ensemble":
        """The ensemble of the scorers that cannot have learned a fact by heart."""
        return replace(self, weights=self.weights_for_new or _without_papers_model(self))

    @property
    def explaining(self) -> list[Scorer]:
        """The scorers, in the order in which they are asked for attention and for reasons."""
        leading = [
            name for name, own in self.scorers.items() if own.leads_explanations and self.weights[name]
        ]
        return [self.scorers[name] for name in dict.fromkeys([*leading, *self.scorers])]

    def predictions(self, graph: GraphView, query: Query, candidates: Which = EVERYONE) -> dict[str, Tensor]:
        """By ranker, [given, candidates]. Here `combined` leaves out what the user has stated."""
        scores = {name: scorer.score(graph, query, candidates) for name, scorer in self.scorers.items()}
        return self.with_combined(scores, query)

    def with_combined(self, scores: Mapping[str, Tensor], query: Query) -> dict[str, Tensor]:
        combined = total(self._weighted(scores, self.is_new(query.entities)))
        return {COMBINED: combined} | {name: scores[name] for name in self.scorers}

    def is_new(self, entities: Numbers | int) -> Flags:
        return np.asarray(entities) >= (np.inf if self.first_new is None else self.first_new)

    def as_if_new(self, scores: Mapping[str, Tensor]) -> Tensor:
        """`combined`, had training never seen the given entities."""
        return total(self._weighted(scores, np.ones(1, bool)))

    def contributions(
        self, scores: Mapping[str, Tensor], graph: GraphView, query: Query, candidates: Which = EVERYONE
    ) -> dict[str, Tensor]:
        """The terms that add up to `combined`, given the scorers' scores."""
        return self._weighted(scores, self.is_new(query.entities)) | self._stated(graph, query, candidates)

    def score(self, graph: GraphView, query: Query, candidates: Which = EVERYONE) -> Tensor:
        scores = {own.name: own.score(graph, query, candidates) for own in self._counted(query)}
        return total(self.contributions(scores, graph, query, candidates))

    def score_without(
        self, graph: GraphView, query: Query, candidates: Numbers, removals: Removals
    ) -> Tensor:
        scores = {
            own.name: own.score_without(graph, query, candidates, removals) for own in self._counted(query)
        }
        weighted = total(self._weighted(scores, self.is_new(query.entities)))
        for row, facts in zip(weighted, removals, strict=True):
            row += sum(term[0] for term in self._stated(graph.without(facts), query, candidates).values())
        return weighted

    def trace(self, graph: GraphView, query: Query, answer: int) -> Trace:
        """The attention is the first explaining scorer's, and the paths are every scorer's."""
        traces = {scorer.name: scorer.trace(graph, query, answer) for scorer in self.explaining}
        shown = list(traces.values())
        if self.traced and traces[self.traced] is not shown[0]:
            shown = [traces[self.traced]]
        scores = {name: torch.tensor([[each.score]], device=self.device) for name, each in traces.items()}
        terms = self.contributions(scores, graph, query, np.array([answer]))
        parts = {name: float(term) for name, term in terms.items() if name in scores or term.any()}
        score, model, known = sum(parts.values()), self.model_part(parts), parts.get(KNOWN, 0)
        coarse = {name: parts[name] for name, scorer in self.scorers.items() if scorer.leads_explanations}
        coarse |= {"evidence": score - model - known - sum(coarse.values()), "model": model}
        return replace(
            shown[0],
            score=score,
            score_parts=coarse | {KNOWN: known} if known else coarse,
            contributions=parts,
            stated=graph.graph.where(*query.fact_with(answer)).tolist() if known else (),
            paths=[path for each in shown for path in each.paths],
        )

    def model_part(self, contributions: Mapping[str, float]) -> float:
        return sum(contributions[name] for name, scorer in self.scorers.items() if scorer.is_papers_model)

    def as_logits(self, scores: Mapping[str, Tensor]) -> dict[str, Tensor]:
        return {
            name: self.scorers[name].as_logits(own) if name in self.scorers else own
            for name, own in scores.items()
        }

    @property
    def device(self) -> torch.device:
        return next(iter(self.scorers.values())).device

    def _counted(self, query: Query) -> list[Scorer]:
        for_new = self.weights_for_new if self.is_new(query.entities).any() else {}
        return [self.scorers[name] for name, weight in self.weights.items() if weight or for_new.get(name)]

    def _weighted(self, scores: Mapping[str, Tensor], are_new: Flags) -> dict[str, Tensor]:
        def weight(name: str) -> Tensor | float:
            if not are_new.any():
                return self.weights[name]
            by_row = np.where(are_new[:, None], self.weights_for_new[name], self.weights[name])
            return torch.as_tensor(by_row.astype(np.float32), device=self.device)

        logits = self.as_logits(scores)
        return {name: weight(name) * logits[name] for name in self.scorers if name in logits}

    def _stated(self, graph: GraphView, query: Query, candidates: Which) -> dict[str, Tensor]:
        """A fact that the graph holds comes before every suggestion, and a wrong example after them all."""
        wrong = np.zeros((len(query.given), graph.index.size), bool)
        for given, answer in query.wrong_pairs:
            wrong[query.entities == given, answer] = True
        terms: dict[str, np.ndarray] = {WRONG: -STATED * wrong[:, candidates]} if query.wrong else {}
        if self.known_first and query.is_named and query.relation is not None:
            known = graph.answers(query.entities, query.directed_relation) & ~wrong
            terms[KNOWN] = STATED * known[:, candidates]
        return {
            name: torch.as_tensor(term.astype(np.float32), device=self.device) for name, term in terms.items()
        }


def _without_papers_model(ensemble: Ensemble) -> dict[str, float]:
    """The weights for new entities, where none could be fitted."""
    scorers = ensemble.scorers
    own = {name: 0.0 if scorers[name].is_papers_model else value for name, value in ensemble.weights.items()}
    return own if any(own.values()) else own | {EVIDENCE: 1.0}


def total(contributions: Mapping[str, Tensor]) -> Tensor:
    return torch.stack(list(contributions.values())).sum(0)
