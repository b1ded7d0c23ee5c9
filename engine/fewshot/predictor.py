"""A trained FSRL with its graph."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import torch

from ..checkpoint import Checkpoint
from ..errors import LinkLensError
from ..graph.graph import Flags, Graph, Part
from ..graph.packing import unpack_graph
from ..models.fsrl import FSRL
from ..ranking.completion import CompletionPredictor, Pair, Topic
from ..ranking.predictor import BASELINE, stored_arrays, stored_weights
from ..ranking.results import Evaluation, Protocol
from .evaluate import measure, query_batches
from .neighbours import NeighbourTable
from .rankers import FsrlRanker, LikenessRanker, build_network
from .settings import FewShotSettings

DEFAULT_SHOTS = 3


class FewShotPredictor(CompletionPredictor):
    name = "fsrl"

    def __init__(self, graph: Graph, network: FSRL, settings: FewShotSettings, device: torch.device) -> None:
        super().__init__(graph, network, device)
        self.network = network
        self.settings: FewShotSettings = settings

    @classmethod
    def restore(cls, checkpoint: Checkpoint, device: torch.device) -> Self:
        graph = unpack_graph(checkpoint.text, stored_arrays(checkpoint))
        settings = FewShotSettings(**checkpoint.manifest["settings"])
        network = build_network(graph, settings)
        network.load_state_dict(stored_weights(checkpoint))
        return cls(graph, network, settings, device)

    def topic(self, relation: str | None, references: Sequence[tuple[str, str]]) -> Topic:
        find = self.graph.entities.find
        pairs = tuple(dict.fromkeys((find(head), find(tail)) for head, tail in references))
        if relation is not None:
            number = self.graph.relations.find(relation)
            return Topic(number, pairs or tuple(self.example_pairs(number)[:DEFAULT_SHOTS]))
        if not pairs:
            raise LinkLensError("FSRL needs examples. Give --reference HEAD TAIL a few times, or --relation.")
        return Topic(self._shared_relation(pairs), pairs)

    def example_pairs(self, relation: int) -> list[Pair]:
        """The relation's pairs. Those that bring a new head come first, as they make better references."""
        pairs = self.graph.facts[self.graph.where(relation=relation)][:, ::2]
        repeats = np.ones(len(pairs), bool)
        repeats[np.unique(pairs[:, 0], return_index=True)[1]] = False
        return [(head, tail) for head, tail in pairs[repeats.argsort(kind="stable")].tolist()]

    def evaluate(self, shots: int | None, max_candidates: int | None) -> Evaluation | None:
        if Part.TEST not in self.graph.parts:
            return None
        shots = shots or DEFAULT_SHOTS
        batches = list(query_batches(self.graph, Part.TEST, shots, max_candidates))
        if not batches:
            raise LinkLensError(f"No test relation has more than {shots} pairs. Ask for fewer shots.")
        queries = np.concatenate([batch.facts for batch in batches])
        among = "the relation's listed candidates" if len(self.graph.candidates) else "all entities"
        if max_candidates:
            among = f"a sample of at most {max_candidates:,} of {among}"
        description = (
            f"{shots}-shot on {len(np.unique(queries[:, 1]))} relations never trained on: "
            f"filtered rank of each tail among {among}."
        )
        rankers = self._rankers(self.graph.parts == Part.TRAIN)
        return Evaluation(
            Protocol(description, len(queries), self.graph.count_unseen(queries), shots, max_candidates),
            {name: measure(ranker.grid, batches) for name, ranker in rankers.items()},
        )

    def _shared_relation(self, pairs: Sequence[Pair]) -> int | None:
        """The narrowest relation that holds for every pair, whose facts can then be marked as known."""
        facts = self.graph.facts
        shared = set.intersection(
            *(set(facts[self.graph.where(head=h, tail=t), 1].tolist()) for h, t in pairs)
        )
        return min(
            sorted(shared), key=lambda relation: len(self.graph.where(relation=relation)), default=None
        )

    def _answering_rankers(self) -> dict[str, FsrlRanker | LikenessRanker]:
        return self._rankers(self.graph.readable)

    def _rankers(self, read: Flags) -> dict[str, FsrlRanker | LikenessRanker]:
        table = NeighbourTable(self.graph, read, self.settings.neighbours, self.device)
        return {
            self.name: FsrlRanker(self.network, table, self.device),
            BASELINE: LikenessRanker(self.graph, read, self.device),
        }
