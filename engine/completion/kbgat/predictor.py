"""A trained KBGAT with its graph, and the evidence beside it."""

from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
import torch
from scipy.special import expit
from torch import Tensor

from ...checkpoint.file import Checkpoint, stored_arrays, stored_weights
from ...checkpoint.measurements import Evaluation, Protocol
from ...checkpoint.packing import unpack_graph
from ...errors import UsageError
from ...graph.edges import directed
from ...graph.graph import Flags, Graph, Numbers, Part, Vectors
from ...graph.view import Layout
from ...metrics import fixed_sample
from ...nn.kbgat import KBGAT
from ...predictor import COMBINED
from ..calibration import Asked
from ..predictor import CompletionPredictor, CompletionRanker, HeldOut, NamedPairs, Question, Standings, Topic
from .encoded import EncodedGraph, MessageGraph, build_network
from .evaluate import Ranked
from .known import KnownFacts
from .learned import Learned
from .rankers import Rankers, directed_relation, question_of
from .settings import LinkSettings

CONVINCING = 0.1
RELATIONS_KEPT = 4
# Queries × entities: up to which a checkpoint's own metrics cover the whole test, and what a sample may cost.
WHOLE_TEST_SCORES, SAMPLE_SCORES, HURRIED_SCORES = 700_000_000, 150_000_000, 10_000_000
MIN_SAMPLE = 150
UNCALIBRATED = "This graph is too small to weigh the evidence on, or to calibrate a confidence."


def nothing_convincing(what: str, confidences: np.ndarray) -> list[str]:
    if confidences.max(initial=0) >= CONVINCING:
        return []
    return [f"Nothing convincing here: no {what} reaches a confidence of {CONVINCING:.0%}."]


class LinkPredictor(CompletionPredictor):
    name = "kbgat"

    def __init__(
        self, graph: Graph, network: KBGAT, learned: Learned, settings: LinkSettings, device: torch.device
    ) -> None:
        super().__init__(graph, network, device)
        self.network, self.learned = network, learned
        self.settings: LinkSettings = settings
        self.asked = lru_cache(RELATIONS_KEPT)(lambda relation: Asked(self.answering, relation))

    @classmethod
    def restore(cls, checkpoint: Checkpoint, device: torch.device) -> Self:
        graph = unpack_graph(checkpoint.text, stored_arrays(checkpoint))
        settings = LinkSettings(**checkpoint.manifest["settings"])
        network = build_network(graph, settings)
        network.load_state_dict(stored_weights(checkpoint))
        return cls(graph, network, Learned.restore(checkpoint, device), settings, device)

    def contents(self) -> tuple[dict[str, Any], dict[str, Tensor]]:
        text, tensors = super().contents()
        return text, tensors | self.learned.tensors()

    @property
    def notes(self) -> list[str]:
        return [] if self.learned.calibrations else [UNCALIBRATED]

    @cached_property
    def answering(self) -> Rankers:
        return self.reading(self.graph.readable)

    def reading(self, read: Flags) -> Rankers:
        encoded = EncodedGraph(self.network, MessageGraph.of(self.graph, read, self.settings, self.device))
        return Rankers(self.graph, encoded, Layout(self.graph, read).whole, self.learned.weights)

    def topic(self, relation: str | None, references: NamedPairs, wrong: NamedPairs = ()) -> Topic:
        if references or wrong or relation is None:
            raise UsageError(
                "KBGAT completes known relations. Give --relation alone; examples need an FSRL model."
            )
        return Topic(self.graph.relations.find(relation), name=self.graph.relations.identify(relation))

    def evaluate(self, shots: int | None, max_candidates: int | None) -> Evaluation | None:
        return self._evaluate(self.graph.part(Part.TEST))

    def evaluate_briefly(self, hurried: bool) -> Evaluation | None:
        test, per_fact = self.graph.part(Part.TEST), 2 * len(self.graph.entities)
        if hurried or len(test) * per_fact > WHOLE_TEST_SCORES:
            test = fixed_sample(
                test, max(MIN_SAMPLE, (HURRIED_SCORES if hurried else SAMPLE_SCORES) // per_fact)
            )
        return self._evaluate(test)

    def _evaluate(self, test: Numbers) -> Evaluation | None:
        graph, whole = self.graph, len(self.graph.part(Part.TEST))
        if not len(test):
            return None
        grids = self.reading(graph.parts == Part.TRAIN).grids
        ranked = Ranked.of(grids, test, KnownFacts(graph, graph.facts, self.device))
        description = "Filtered ranks of each test fact's tail and head among all entities."
        description += f" A sample of {len(test):,} of the {whole:,} test facts." * (len(test) < whole)
        return Evaluation(
            Protocol(description, 2 * len(test), 2 * graph.count_unseen(test)),
            ranked.metrics(),
            by_relation=ranked.by_relation(graph),
            mistakes=ranked.worst(graph, COMBINED),
        )

    def held_out(
        self, count: int, shots: int | None, max_candidates: int | None
    ) -> tuple[dict[str, CompletionRanker], list[HeldOut]]:
        graph, known, queries = self.graph, directed(self.graph.facts), []
        for given, relation, answer in fixed_sample(directed(graph.part(Part.TEST)), count).tolist():
            right = known[(known[:, 0] == given) & (known[:, 1] == relation), 2]
            rivals = np.setdiff1d(np.arange(len(graph.entities)), right)
            queries.append(HeldOut(question_of(relation, given), answer, rivals))
        return self.reading(graph.parts == Part.TRAIN).by_name, queries

    def odds(
        self, relation: int, scores: dict[str, Tensor], given: Numbers, answers: Tensor
    ) -> dict[str, Vectors]:
        """By ranker, [given, answers]: the confidence as log odds, which compare between questions."""
        features = self.asked(relation).features(scores, given, dict.fromkeys(scores, answers))
        return {ranker: table @ self.learned.odds_weights(ranker) for ranker, table in features.items()}

    def _standings(self, question: Question, ranker: str) -> Standings:
        relation, given = directed_relation(question.topic, question.for_heads), np.array([question.given])
        grids, model_part = self.answering.grids_and_model_part(relation, given)
        scores, asked = {name: grid[0] for name, grid in grids.items()}, self.asked(relation)
        everyone = torch.arange(len(self.graph.entities), device=self.device)[None]
        confidence = expit(self.odds(relation, {ranker: grids[ranker]}, given, everyone)[ranker][0])
        label, notes = self.graph.entities.labels[question.given], []
        if not asked.role.is_usual[question.given]:
            end, name = "tail" if question.for_heads else "head", self.graph.relations.labels[relation // 2]
            notes.append(
                f"{label} is unlike any {end} seen with “{name}”, so the question may make no sense."
            )
        if not self.learned.calibrations:
            return Standings(scores, model_part[0], notes=notes)
        notes += nothing_convincing(f"new answer for {label}", confidence[~asked.known(given)[0]])
        return Standings(scores, model_part[0], confidence, notes)
