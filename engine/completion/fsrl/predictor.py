"""A trained FSRL with its graph, and the weights of the evidence beside it."""

import math
from functools import cached_property
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from ...checkpoint.file import Checkpoint, stored_arrays, stored_weights
from ...checkpoint.measurements import Evaluation, Protocol
from ...checkpoint.packing import unpack_graph
from ...errors import LinkLensError
from ...graph.graph import Flags, Graph, Part
from ...metrics import fixed_sample
from ...nn.fsrl import FSRL
from ...nn.weigher import Weigher
from ..predictor import CompletionPredictor, CompletionRanker, HeldOut, NamedPairs, Question, Standings, Topic
from .evaluate import measure, query_batches
from .neighbours import NeighbourTable
from .rankers import FsrlRanker, Rankers, build_network, build_weigher
from .settings import FewShotSettings
from .topics import DEFAULT_SHOTS, find_topic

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
    def notes(self) -> list[str]:
        if self.weigher.learned:
            return []
        return ["This graph has too few relations to learn from, so the evidence has its default weights."]

    @cached_property
    def answering(self) -> Rankers:
        return self.reading(self.graph.readable)

    def reading(self, read: Flags) -> Rankers:
        table = NeighbourTable(self.graph, read, self.settings.neighbours, self.device)
        return Rankers(self.graph, read, FsrlRanker(self.network, table, self.device), self.weigher)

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
            measure(self.reading(self.graph.parts == Part.TRAIN).grids, batches),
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
        return self.reading(self.graph.parts == Part.TRAIN).by_name, queries

    def _standings(self, question: Question, ranker: str) -> Standings:
        return self.answering.standings(question)
