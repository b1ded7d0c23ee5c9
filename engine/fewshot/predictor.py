"""A trained FSRL with its graph, and the weights of the evidence beside it."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from ..checkpoint import Checkpoint
from ..errors import LinkLensError
from ..evidence.combined import CombinedRanker
from ..evidence.examples import ExampleEvidence
from ..evidence.reasons import best_reasons, rules_in_words
from ..evidence.view import Layout
from ..evidence.weigher import Weigher
from ..graph.graph import Flags, Graph, Numbers, Part
from ..graph.packing import unpack_graph
from ..metrics import fixed_sample
from ..models.fsrl import FSRL
from ..ranking.completion import (
    CompletionPredictor,
    CompletionRanker,
    HeldOut,
    NamedPairs,
    Question,
    Standings,
    Topic,
)
from ..ranking.predictor import BASELINE, COMBINED, stored_arrays, stored_weights
from ..ranking.results import Evaluation, Protocol, Rule
from .evaluate import measure, query_batches
from .neighbours import NeighbourTable
from .rankers import FsrlRanker, LikenessRanker, build_network, build_weigher
from .settings import FewShotSettings
from .topics import DEFAULT_SHOTS, find_topic

WITHOUT_FSRL = "evidence"  # measured beside the rankers: `combined` with FSRL's score left out


class Rankers:
    """Over one set of facts. `combined` is made of the other scores, so they are computed together."""

    def __init__(self, predictor: "FewShotPredictor", read: Flags) -> None:
        graph, device = predictor.graph, predictor.device
        table = NeighbourTable(graph, read, predictor.settings.neighbours, device)
        self.layout = Layout(graph, read)
        self.fsrl = FsrlRanker(predictor.network, table, device)
        self.combined = CombinedRanker(self.fsrl, graph, self._gather, predictor.weigher, device)
        self.baseline = LikenessRanker(graph, read, device)

    @property
    def by_name(self) -> dict[str, CompletionRanker]:
        return {COMBINED: self.combined, "fsrl": self.fsrl, BASELINE: self.baseline}

    def standings(self, question: Question) -> Standings:
        fsrl = self.fsrl.scores(question)
        part = self.combined.model_part(fsrl)
        combined = self.combined.evidence_part(question) + part
        return Standings({COMBINED: combined, "fsrl": fsrl, BASELINE: self.baseline.scores(question)}, part)

    def grids(self, references: Numbers, heads: Numbers, tails: Numbers) -> dict[str, Tensor]:
        fsrl = self.fsrl.grid(references, heads, tails)
        evidence = self.combined.evidence_grid(
            Topic(None, tuple(map(tuple, references))), False, heads, tails
        )
        return {
            COMBINED: evidence + self.combined.model_part(fsrl),
            WITHOUT_FSRL: evidence,
            "fsrl": fsrl,
            BASELINE: self.baseline.grid(references, heads, tails),
        }

    def _gather(self, topic: Topic, for_heads: bool) -> ExampleEvidence:
        # A rule never counts an example's own fact as its evidence.
        view = self.layout.whole.without(topic.own_facts)
        return ExampleEvidence.gather(view, topic.right_pairs(for_heads), topic.wrong_pairs(for_heads))


BRIEF_CANDIDATES, BRIEF_QUERIES, HURRIED_QUERIES = 1000, 2500, 200


class FewShotPredictor(CompletionPredictor):
    name = "fsrl"

    def __init__(
        self, graph: Graph, network: FSRL, weigher: Weigher, settings: FewShotSettings, device: torch.device
    ) -> None:
        super().__init__(graph, network, device)
        self.network = network
        self.weigher = weigher.to(device).eval().requires_grad_(False)
        self.settings: FewShotSettings = settings

    @classmethod
    def restore(cls, checkpoint: Checkpoint, device: torch.device) -> Self:
        graph = unpack_graph(checkpoint.text, stored_arrays(checkpoint))
        settings = FewShotSettings(**checkpoint.manifest["settings"])
        network, weigher = build_network(graph, settings), build_weigher(settings)
        network.load_state_dict(stored_weights(checkpoint))
        weigher.load_state_dict(stored_weights(checkpoint, "weigher"))
        return cls(graph, network, weigher, settings, device)

    def contents(self) -> tuple[dict[str, Any], dict[str, Tensor]]:
        text, tensors = super().contents()
        return text, tensors | self.weigher.state_dict(prefix="weigher.")

    @property
    def ranker_names(self) -> tuple[str, ...]:
        return (COMBINED, self.name, BASELINE)

    @property
    def notes(self) -> list[str]:
        if self.weigher.learned:
            return []
        return ["This graph has too few relations to learn from, so the evidence has its default weights."]

    @cached_property
    def answering(self) -> Rankers:
        return Rankers(self, self.graph.readable)

    def topic(self, relation: str | None, references: NamedPairs, wrong: NamedPairs = ()) -> Topic:
        return find_topic(self.graph, relation, references, wrong)

    def likely_given(self, topic: Topic, for_heads: bool) -> list[int]:
        """The entities worth asking about, which are those like the references' own."""
        return self.answering.combined.evidence(topic, for_heads).likeness.likely_heads().tolist()

    def evaluate(self, shots: int | None, max_candidates: int | None) -> Evaluation | None:
        return self._evaluate(shots, max_candidates, None)

    def evaluate_briefly(self, hurried: bool) -> Evaluation | None:
        test, most = self.graph.part(Part.TEST), HURRIED_QUERIES if hurried else BRIEF_QUERIES
        each = math.ceil(most / len(np.unique(test[:, 1]))) if len(test) > most else None
        return self._evaluate(None, BRIEF_CANDIDATES, each)

    def _evaluate(self, shots: int | None, max_candidates: int | None, each: int | None) -> Evaluation | None:
        """each: at most so many queries of a relation."""
        if Part.TEST not in self.graph.parts:
            return None
        shots = shots or DEFAULT_SHOTS
        batches = list(query_batches(self.graph, Part.TEST, shots, max_candidates, each))
        if not batches:
            raise LinkLensError(f"No test relation has more than {shots} pairs. Ask for fewer shots.")
        queries = np.concatenate([batch.facts for batch in batches])
        among = "the relation's listed candidates" if len(self.graph.candidates) else "all entities"
        if max_candidates:
            among = f"a sample of at most {max_candidates:,} of {among}"
        description = (
            f"{shots}-shot on {len(np.unique(queries[:, 1]))} relations never trained on: "
            f"filtered rank of each tail among {among}."
        ) + f" At most {each} queries of each relation." * bool(each)
        return Evaluation(
            Protocol(description, len(queries), self.graph.count_unseen(queries), shots, max_candidates),
            measure(Rankers(self, self.graph.parts == Part.TRAIN).grids, batches),
        )

    def held_out(
        self, count: int, shots: int | None, max_candidates: int | None
    ) -> tuple[dict[str, CompletionRanker], list[HeldOut]]:
        batches = query_batches(self.graph, Part.TEST, shots or DEFAULT_SHOTS, max_candidates)
        rows, queries = [(batch, row) for batch in batches for row in range(len(batch.facts))], []
        for at in fixed_sample(np.arange(len(rows)), count):
            batch, row = rows[at]
            head, _, tail = batch.facts[row].tolist()
            question = Question(Topic(None, tuple(map(tuple, batch.references))), head)
            queries.append(HeldOut(question, tail, batch.candidates[~batch.excluded[row]]))
        return Rankers(self, self.graph.parts == Part.TRAIN).by_name, queries

    def _answering_rankers(self) -> dict[str, CompletionRanker]:
        return self.answering.by_name

    def _standings(self, question: Question, ranker: str) -> Standings:
        return self.answering.standings(question)

    def _rules(self, topic: Topic, for_heads: bool) -> list[Rule]:
        return rules_in_words(self.graph, self.answering.combined.evidence(topic, for_heads), for_heads)

    def reasons(self, question: Question, answers: Sequence[int]) -> list[str]:
        evidence = self.answering.combined.evidence(question.topic, question.for_heads)
        return best_reasons(self.graph, evidence, question.given, answers)
