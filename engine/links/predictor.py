"""A trained KBGAT with its graph."""

from typing import Self

import torch

from ..checkpoint import Checkpoint
from ..errors import LinkLensError
from ..graph.graph import Flags, Graph, Part
from ..graph.packing import unpack_graph
from ..models.kbgat import KBGAT
from ..ranking.completion import CompletionPredictor, NamedPairs, Topic
from ..ranking.known import KnownFacts
from ..ranking.predictor import BASELINE, stored_arrays, stored_weights
from ..ranking.results import Evaluation, Protocol
from .evaluate import measure
from .rankers import FrequencyRanker, KbgatRanker, build_network, message_edges
from .settings import LinkSettings


class LinkPredictor(CompletionPredictor):
    name = "kbgat"

    def __init__(self, graph: Graph, network: KBGAT, settings: LinkSettings, device: torch.device) -> None:
        super().__init__(graph, network, device)
        self.network = network
        self.settings: LinkSettings = settings

    @classmethod
    def restore(cls, checkpoint: Checkpoint, device: torch.device) -> Self:
        graph = unpack_graph(checkpoint.text, stored_arrays(checkpoint))
        settings = LinkSettings(**checkpoint.manifest["settings"])
        network = build_network(graph, settings)
        network.load_state_dict(stored_weights(checkpoint))
        return cls(graph, network, settings, device)

    def topic(self, relation: str | None, references: NamedPairs, wrong: NamedPairs = ()) -> Topic:
        if references or wrong or relation is None:
            raise LinkLensError(
                "KBGAT completes known relations. Give --relation alone; examples need an FSRL model."
            )
        return Topic(self.graph.relations.find(relation), name=self.graph.relations.identify(relation))

    def evaluate(self, shots: int | None, max_candidates: int | None) -> Evaluation | None:
        test = self.graph.part(Part.TEST)
        if not len(test):
            return None
        known = KnownFacts(self.graph, self.graph.facts, self.device)
        rankers = self._rankers(self.graph.parts == Part.TRAIN)
        description = "Filtered ranks of each test fact's tail and head among all entities."
        return Evaluation(
            Protocol(description, 2 * len(test), 2 * self.graph.count_unseen(test)),
            {name: measure(ranker.batch_scores, test, known) for name, ranker in rankers.items()},
        )

    def _answering_rankers(self) -> dict[str, KbgatRanker | FrequencyRanker]:
        return self._rankers(self.graph.readable)

    def _rankers(self, read: Flags) -> dict[str, KbgatRanker | FrequencyRanker]:
        return {
            self.name: KbgatRanker(self.network, message_edges(self.graph, read, self.settings), self.device),
            BASELINE: FrequencyRanker(self.graph, read, self.device),
        }
