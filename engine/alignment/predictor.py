"""A trained NMN with its two graphs."""

from dataclasses import asdict
from functools import cached_property
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from ..checkpoint import Checkpoint
from ..graph.graph import GraphPair, Numbers, Part
from ..graph.packing import unpack_pair
from ..metrics import require_numbers
from ..models.nmn import NMN
from ..ranking.predictor import BASELINE, Predictor, stored_arrays, stored_weights
from ..ranking.results import Evaluation, Match, Matches, Protocol
from .confidence import Calibration
from .evaluate import measure
from .rankers import AlignmentRanker, NameRanker, NmnRanker, build_network
from .settings import AlignmentSettings
from .structure import Structure


class AlignmentPredictor(Predictor[AlignmentRanker]):
    name = "nmn"

    def __init__(
        self,
        pair: GraphPair,
        network: NMN,
        names: Tensor,
        settings: AlignmentSettings,
        device: torch.device,
        calibrations: dict[str, Calibration] | None = None,
    ) -> None:
        super().__init__(pair, network, device)
        self.pair = pair
        self.network = network
        self.names = names.to(device)
        self.settings: AlignmentSettings = settings
        self.targets = torch.arange(pair.offset, pair.num_entities, device=device)
        self.calibrations = calibrations or {name: self._calibrate(name) for name in self.ranker_names}

    @classmethod
    def restore(cls, checkpoint: Checkpoint, device: torch.device) -> Self:
        settings = AlignmentSettings(**checkpoint.manifest["settings"])
        names = checkpoint.tensors["names"].float()
        network = build_network(names, settings)
        network.load_state_dict(stored_weights(checkpoint))
        calibrations = {name: Calibration(**fit) for name, fit in checkpoint.text["calibrations"].items()}
        return cls(
            unpack_pair(checkpoint.text, stored_arrays(checkpoint)),
            network,
            names,
            settings,
            device,
            calibrations,
        )

    def contents(self) -> tuple[dict[str, Any], dict[str, Tensor]]:
        text, tensors = super().contents()
        text["calibrations"] = {name: asdict(calibration) for name, calibration in self.calibrations.items()}
        return text, tensors | {"names": self.names.half()}

    @cached_property
    def nmn(self) -> NmnRanker:
        return NmnRanker(self.network, Structure(self.pair, self.device), self.settings.sample_size)

    def align(self, source: int | None, top: int, ranker: str) -> Matches:
        """One source, or all that are no training seed. With `top` 0: every target, or every candidate."""
        pair, size = self.pair, self.settings.candidates
        if source is None:
            sources = np.setdiff1d(np.arange(pair.offset), pair.part(Part.TRAIN)[:, 0])
        else:
            sources, top = np.array([source]), top or len(self.targets)
        targets, scores = self._best(ranker, sources, max(size, top))
        confidence = self.calibrations[ranker].confidence(scores)
        partner = dict(pair.links.tolist())
        ours, theirs = pair.source.entities, pair.target.entities
        columns = (column[:, : top or None].tolist() for column in (targets, scores, confidence))
        matches = [
            Match(
                ours.ids[s],
                theirs.ids[t],
                ours.labels[s],
                theirs.labels[t],
                rank,
                score,
                chance,
                partner.get(s) == t,
            )
            for s, *row in zip(sources.tolist(), *columns, strict=True)
            for rank, (t, score, chance) in enumerate(zip(*row, strict=True), 1)
        ]
        return Matches(ranker, matches)

    def evaluate(self, shots: int | None, max_candidates: int | None) -> Evaluation | None:
        pair, test = self.pair, self.pair.part(Part.TEST)
        if not len(test):
            return None
        seen = np.isin(test + np.array([0, pair.offset]), pair.joint_facts[:, ::2]).all(axis=1)

        def setting(among: str, among_linked: bool, beside: Evaluation | None = None) -> Evaluation:
            description = (
                f"Rank of each test link's target among {among}, with {len(pair.part(Part.TRAIN)):,} seeds."
            )
            results = {
                name: measure(ranker, pair, test, self.settings.candidates, among_linked)
                for name, ranker in self.rankers.items()
            }
            return Evaluation(Protocol(description, len(test), int((~seen).sum())), results, beside)

        return setting(
            "the test links' targets", True, setting(f"all {len(self.targets):,} target entities", False)
        )

    def _answering_rankers(self) -> dict[str, AlignmentRanker]:
        return {self.name: self.nmn, BASELINE: NameRanker(self.names)}

    def _best(self, ranker: str, sources: Numbers, size: int) -> tuple[Numbers, np.ndarray]:
        targets, scores = self.rankers[ranker].best(
            torch.as_tensor(sources, device=self.device), self.targets, size
        )
        return targets.cpu().numpy() - self.pair.offset, require_numbers(scores).cpu().numpy()

    def _calibrate(self, ranker: str) -> Calibration:
        valid = self.pair.part(Part.VALID)
        targets, scores = self._best(ranker, valid[:, 0].copy(), self.settings.candidates)
        return Calibration.fit(scores, targets == valid[:, 1:])
