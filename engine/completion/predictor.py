"""A trained completion model with its graph: it answers queries, and is evaluated."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import torch
from scipy.special import expit
from torch import Tensor

from ..caching import cached
from ..checkpoint.file import Checkpoint, stored_arrays, stored_weights
from ..checkpoint.measurements import Evaluation
from ..checkpoint.packing import unpack_graph
from ..graph.graph import Flags, Graph, Part, Vectors
from ..graph.view import GraphView
from ..metrics import best_first, ranks_of
from ..predictor import COMBINED, Predictor, fallback_note
from ..results import Completion, Completions
from ..threads import in_threads
from ..training.trainer import Trainer
from .candidates import of_type, predict_best, rejected
from .checking.checker import Checker
from .checking.features import Witnesses
from .checking.training import train_checker
from .confidence.features import ConfidenceFeatures
from .ensemble import FOR_NEW, Ensemble, total
from .evaluate import Ranked
from .evidence.scorers import evidence_scorer, rulebook_of
from .hold_out import HeldOutTest, HoldOut
from .models import COMPLETION_MODELS
from .query import NamedPairs, Query, query_by_examples, query_by_relation
from .scorer import Scorer, Setup, Weights

REASONS_GIVEN = 1000  # for each given entity
CONVINCING = 0.1
RELATIONS_KEPT = 4
UNCALIBRATED = "This graph is too small to weigh the evidence on, or to calibrate a confidence."


@dataclass(frozen=True)
class Learned:
    """All that training leaves. It is stored by name, so an older checkpoint just lacks the newer scorers."""

    scorers: Mapping[str, Weights]
    weights: Mapping[str, float]  # of each scorer in `combined`
    falls_back_to: str | None  # the scorer that validated better than the weighted sum
    confidence: Mapping[str, Mapping[str, float]]  # by ranker and feature; empty if none was calibrated
    known_first: bool = True
    weights_for_new: Mapping[str, float] = field(default_factory=dict)  # see `Ensemble`, for both
    first_new: int | None = None
    trained_relations: int | None = None  # likewise, the number of the first relation that training never saw
    checker: Weights | None = None


def restore_scorers(
    model: str, trained: Mapping[str, Weights], graph: Graph, settings: Any, device: torch.device
) -> dict[str, Scorer]:
    scorers: dict[str, Scorer] = {}
    for kind in COMPLETION_MODELS[model].scorers:
        if kind.name in trained:
            scorers[kind.name] = kind.restore(trained[kind.name], Setup(graph, settings, device, scorers))
    return scorers


def nothing_convincing(what: str, confidences: np.ndarray, has_known: bool = False) -> list[str]:
    if confidences.max(initial=0) >= CONVINCING:
        return []
    beyond = " beyond the known answers" if has_known else ""
    return [f"Nothing convincing here{beyond}: no {what} reaches a confidence of {CONVINCING:.0%}."]


class CompletionPredictor(Predictor[Scorer | Ensemble]):
    def __init__(
        self, name: str, graph: Graph, learned: Learned, settings: Any, device: torch.device
    ) -> None:
        super().__init__(graph, device)
        self.name, self.graph, self.learned, self.settings = name, graph, learned, settings
        self.hold_out = COMPLETION_MODELS[name].hold_out
        self.takes_examples = self.hold_out.takes_examples
        scorers = restore_scorers(name, learned.scorers, graph, settings, device)
        self.ensemble = Ensemble(
            scorers, learned.weights, learned.known_first, learned.weights_for_new, learned.first_new
        )
        self.evidence = evidence_scorer(scorers)
        self.original: CompletionPredictor | None = None  # whose checker a changed graph's predictor borrows

    @classmethod
    def restore(cls, checkpoint: Checkpoint, device: torch.device) -> Self:
        name, stored = checkpoint.manifest["model"], dict(checkpoint.text["ensemble"])
        scorers = {
            scorer: Weights(stored_weights(checkpoint, f"scorers.{scorer}"), features)
            for scorer, features in stored.pop("scorers").items()
        }
        if features := stored.get("checker"):
            stored["checker"] = Weights(stored_weights(checkpoint, "checker"), features)
        graph = unpack_graph(checkpoint.text, stored_arrays(checkpoint))
        settings = COMPLETION_MODELS[name].settings(**checkpoint.manifest["settings"])
        return cls(name, graph, Learned(scorers, **stored), settings, device)

    def contents(self) -> tuple[dict[str, Any], dict[str, Tensor]]:
        (text, tensors), scorers = super().contents(), self.learned.scorers
        for name, weights in scorers.items():
            tensors |= {f"scorers.{name}.{key}": tensor for key, tensor in weights.tensors.items()}
        features = {name: list(weights.features) for name, weights in scorers.items()}
        stored = vars(self.learned) | {"scorers": features}
        if checker := self.learned.checker:
            tensors |= {f"checker.{key}": tensor for key, tensor in checker.tensors.items()}
            stored["checker"] = list(checker.features)
        return text | {"ensemble": stored}, tensors

    @cached_property
    def view(self) -> GraphView:
        """The facts that answers read."""
        return GraphView.of(self.graph)

    @cached_property
    def checker(self) -> Checker | None:
        if (weights := (self.original or self).checker_weights) is None:
            return None
        return Checker(weights, Witnesses(self.view, rulebook_of(self.ensemble.scorers)), self.device)

    @cached_property
    def checker_weights(self) -> Weights | None:
        """A checkpoint of 0.1.0 has none, but it holds all that one is trained on."""
        if self.learned.checker:
            return self.learned.checker
        rulebook, trainer = rulebook_of(self.ensemble.scorers), Trainer(self.settings, self.device, 0)
        with trainer.seeded():
            return train_checker(self.view, rulebook, self.settings.planted_errors, trainer)

    @property
    def rankers(self) -> dict[str, Scorer | Ensemble]:
        return {COMBINED: self.ensemble, **self.ensemble.scorers}

    @property
    def notes(self) -> list[str]:
        notes = [note for scorer in self.ensemble.scorers.values() for note in scorer.notes]
        if not (self.takes_examples or self.learned.confidence):
            notes.append(UNCALIBRATED)
        if self.learned.falls_back_to:
            notes.append(fallback_note(self.learned.falls_back_to))
        return notes

    def query(self, relation: str | None, right: NamedPairs = (), wrong: NamedPairs = ()) -> Query:
        """Look the names up, and check that this model can answer such a query."""
        look_up = query_by_examples if self.takes_examples else query_by_relation
        return look_up(self.graph, relation, right, wrong)

    def complete(
        self, query: Query, top: int, ranker: str, new_only: bool, type: str | None = None
    ) -> Completions:
        ids, named = self.graph.entities.ids, [*query.given, *query.right_pairs.ravel().tolist()]
        notes, rows = [*self.notes, *query.notes, *self.about_names(named, query.relation)], []
        if query.wrong and ranker != COMBINED:
            notes.append("Only the combined ranker rules the wrong examples out.")
        of_the_type = of_type(self.view, query, type)

        def answered(one: Query) -> tuple[list[Completion], list[str]]:
            offered = of_the_type & ~rejected(self.graph, one)[0]
            listed = offered.copy()
            listed[list(self.known_answers(one)) if new_only else []] = False
            predictions, length = predict_best(
                self.ensemble, self.view, one, listed, top if ranker == COMBINED else 0
            )
            confidence, doubts = self._confidence(one, ranker, predictions[ranker], offered)
            found = self._answers(one, predictions, confidence, top, ranker, listed)
            return [replace(row, shortlist=length) for row in found] if length else found, doubts

        for _, (found, doubts) in in_threads(answered, map(query.about, query.given), self.device):
            rows += found
            notes += doubts
        return Completions(
            ranker,
            None if query.relation is None else self.graph.relations.ids[query.relation],
            query.name,
            [(ids[head], ids[tail]) for head, tail in query.right],
            rows,
            self.evidence.rules(self.view, query),
            notes,
        )

    def rows_for(self, query: Query, answers: Sequence[int]) -> list[Completion]:
        """Those tails for the one given head, in that order, as `combined` sees them."""
        predictions = self.ensemble.predictions(self.view, query)
        wanted = np.zeros(len(self.graph.entities), bool)
        wanted[list(answers)] = True
        confidence = self._confidence(query, COMBINED, predictions[COMBINED], wanted)[0]
        rows = self._answers(query, predictions, confidence, 0, COMBINED, wanted)
        ids = [self.graph.entities.ids[answer] for answer in answers]
        return sorted(rows, key=lambda row: ids.index(row.tail))

    def offered(self, query: Query, type: str | None) -> Flags:
        """[given, entities]: those that may be answers. They have the type, and are not rejected."""
        return of_type(self.view, query, type) & ~rejected(self.graph, query)

    def known_answers(self, query: Query) -> dict[int, bool]:
        """The one given entity's answers in the data, and whether the model can read each one's fact."""
        if query.relation is None:
            return {}
        graph, (given, asked) = self.graph, ("tail", 0) if query.for_heads else ("head", 2)
        found = graph.where(relation=query.relation, **{given: query.given[0]})
        return dict(zip(graph.facts[found, asked].tolist(), graph.readable[found].tolist(), strict=True))

    def row(
        self, query: Query, answer: int, is_read: bool | None, confidence: float | None, **standing: Any
    ) -> Completion:
        """is_read: whether the model reads the fact; None if the data does not hold it."""
        ids, (head, relation, tail) = self.graph.entities.ids, query.fact_with(answer)
        is_settled = is_read or (head, tail) in (*query.right, *query.wrong)
        return Completion(
            head=ids[head],
            relation=None if relation is None else self.graph.relations.ids[relation],
            tail=ids[tail],
            confidence=None if is_settled or confidence is None else float(confidence),
            known=is_read is not None,
            held_out=is_read is False,
            wrong=(head, tail) in query.wrong,
            head_label=self.graph.entities.labels[head],
            relation_label=None if relation is None else self.graph.relations.labels[relation],
            tail_label=self.graph.entities.labels[tail],
            **standing,
        )

    def reasons(self, query: Query, answers: Sequence[int], ranker: str) -> list[str]:
        """A path that the ranker's score leans on. Failing that, how usual an answer it is."""
        reasons, ensemble = dict.fromkeys(answers, ""), self.ensemble
        weights = ensemble.weights_for_new if ensemble.is_new(query.given[0]) else ensemble.weights
        for scorer in ensemble.explaining:
            counts = weights[scorer.name] > 0 if ranker == COMBINED else scorer.name == ranker
            if counts and (lacking := [answer for answer in answers if not reasons[answer]]):
                reasons.update(zip(lacking, scorer.reasons(self.view, query, lacking), strict=True))
        if lacking := [answer for answer in answers if not reasons[answer]]:
            plain = self.evidence.evidence(self.view, query).reasons_without_path(lacking)
            reasons.update(zip(lacking, plain, strict=True))
        return list(reasons.values())

    def about_names(self, entities: Sequence[int], relation: int | None = None) -> list[str]:
        """Notes on those that the model knows little about."""
        notes = [
            f"The model reads no fact about {self.graph.entities.labels[entity]}, so it has little to go on."
            for entity in dict.fromkeys(entities)
            if not self.view.degree[entity]
        ]
        notes += [
            f"Training never saw {self.graph.entities.labels[entity]}, so only its facts speak for an answer."
            for entity in dict.fromkeys(entities)
            if self.ensemble.is_new(entity) and self.view.degree[entity]
        ]
        if relation is not None and relation >= (self.learned.trained_relations or np.inf):
            label = self.graph.relations.labels[relation]
            if not self.takes_examples:
                notes.append(f"Training never saw “{label}”, so these answers are guesses. Train again.")
        elif relation in self._unmeasured:
            label = self.graph.relations.labels[relation]
            notes.append(f"No test fact has “{label}”, so the quality of these answers was not measured.")
        return notes

    def confidence_features(self, query: Query) -> ConfidenceFeatures:
        return self._confidence_features(query.about())

    @cached(RELATIONS_KEPT)
    def _confidence_features(self, query: Query) -> ConfidenceFeatures:
        return COMPLETION_MODELS[self.name].confidence(self.ensemble, self.view, query)

    def odds(self, query: Query, scores: Mapping[str, Tensor], answers: Tensor) -> dict[str, Vectors]:
        """By ranker, [given, answers]: the confidence as log odds, which compare between questions."""
        features = self.confidence_features(query)
        tables = features.of(scores, query.entities, dict.fromkeys(scores, answers))
        fits, are_new = self.learned.confidence, self.ensemble.is_new(query.entities)
        odds = {ranker: features.log_odds(table, fits.get(ranker)) for ranker, table in tables.items()}
        if COMBINED in odds and FOR_NEW in fits:
            odds[COMBINED][are_new] = features.log_odds(tables[COMBINED][are_new], fits[FOR_NEW])
        return odds

    def evaluate(self, shots: int | None, max_candidates: int | None) -> Evaluation | None:
        return self._evaluate(lambda held_out: held_out.test(shots, max_candidates))

    def evaluate_briefly(self, hurried: bool) -> Evaluation | None:
        return self._evaluate(lambda held_out: held_out.brief_test(hurried))

    def _evaluate(self, choose: Callable[[HoldOut], HeldOutTest]) -> Evaluation | None:
        if Part.TEST not in self.graph.parts:
            return None
        graph, test = self.graph, choose(self.hold_out(self.graph))
        read = GraphView.of(graph, Part.TRAIN)
        ranked = Ranked.of(self.ensemble.predictions, read, test.batches, self.device)
        return Evaluation(
            test.protocol,
            ranked.metrics(),
            by_relation=ranked.by_relation(graph),
            # A mistake opens in Explain, which would teach FSRL with other examples.
            mistakes=[] if self.takes_examples else ranked.worst(graph, COMBINED),
            unmeasured=sorted(graph.relations.labels[relation] for relation in self._unmeasured),
        )

    @cached_property
    def _unmeasured(self) -> set[int]:
        """The relations that a test of held-out facts says nothing about."""
        tested = self.graph.part(Part.TEST)[:, 1]
        if self.takes_examples or not len(tested):
            return set()
        return set(range(len(self.graph.relations))) - set(tested.tolist())

    def _confidence(
        self, query: Query, ranker: str, scores: Tensor, offered: Flags
    ) -> tuple[Vectors | None, list[str]]:
        """Each entity's, as an answer for the one given entity; and the reasons to doubt them all."""
        [given], notes = query.given, []
        features, label = self.confidence_features(query), self.graph.entities.labels[given]
        if not (self.takes_examples or features.is_usual[given]):
            assert query.relation is not None
            end = "object" if query.for_heads else "subject"
            name = self.graph.relations.labels[query.relation]
            notes.append(
                f"{label} is unlike any {end} seen with “{name}”, so the question may make no sense."
            )
        if ranker not in self.learned.confidence:
            return None, notes
        everyone = torch.arange(len(self.graph.entities), device=self.device)[None]
        confidence = expit(self.odds(query, {ranker: scores}, everyone)[ranker][0])
        is_new = offered & ~features.known(query.entities)[0]
        read = [answer for answer, is_read in self.known_answers(query).items() if is_read]
        is_new[read] = False
        return confidence, notes + nothing_convincing(
            f"new answer for {label}", confidence[is_new], bool(read)
        )

    def _answers(
        self,
        query: Query,
        predictions: dict[str, Tensor],
        confidence: Vectors | None,
        top: int,
        ranker: str,
        offered: Flags,
    ) -> list[Completion]:
        labels, readable = self.graph.entities.labels, self.known_answers(query)
        terms = self.ensemble.contributions(predictions, self.view, query)
        scores = predictions | {COMBINED: total(terms)}
        order = torch.as_tensor(np.flatnonzero(offered), device=self.device)
        order = order[best_first(scores[ranker][0, order], top)]

        def by_answer(columns: Mapping[str, Tensor]) -> list[dict[str, Any]]:
            values = torch.stack(list(columns.values()), 1).tolist()
            return [dict(zip(columns, row, strict=True)) for row in values]

        answers, own_scores = order.tolist(), scores[ranker][0, order].tolist()
        ranks = by_answer({name: ranks_of(order, table[0]) for name, table in scores.items()})
        terms = {name: term[0, order] for name, term in terms.items()}
        parts = by_answer(terms) if ranker == COMBINED else [{}] * len(answers)
        reasons = self.reasons(query, answers[:REASONS_GIVEN], ranker)
        return [
            self.row(
                query,
                answer,
                readable.get(answer),
                None if confidence is None else confidence[answer],
                label=labels[answer],
                rank=ranks[at][ranker],
                score=own_scores[at],
                ranks=ranks[at],
                model_part=self.ensemble.model_part(parts[at]) if parts[at] else None,
                reason=reasons[at] if at < REASONS_GIVEN else "",
                contributions={name: part for name, part in parts[at].items() if part or name in scores},
            )
            for at, answer in enumerate(answers)
        ]
