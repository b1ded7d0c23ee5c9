"""A trained NMN with its two graphs."""

from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from ..checkpoint.file import Checkpoint, stored_arrays, stored_weights
from ..checkpoint.measurements import Evaluation, Protocol
from ..checkpoint.packing import unpack_pair
from ..graph.graph import GraphPair, Numbers, Part, Vectors
from ..metrics import Metrics, fixed_sample, require_numbers, summarise
from ..predictor import BASELINE, COMBINED, Predictor
from ..results import Match, Matches
from .calibration import Calibration
from .ensemble import CombinedRanker
from .evaluate import ranks_of_partners, reliability_without_some_targets
from .learned import Learned
from .nmn.ranker import NmnRanker, build_network
from .nmn.structure import Structure
from .rankers import AlignmentRanker, NameRanker
from .settings import AlignmentSettings

MAX_CHECKS = 1000
BRIEF_LINKS, HURRIED_LINKS = 12_000, 1000


class AlignmentPredictor(Predictor[AlignmentRanker]):
    name = "nmn"

    def __init__(
        self, pair: GraphPair, nmn: NmnRanker, names: Tensor, learned: Learned, settings: AlignmentSettings
    ) -> None:
        """names: the vectors that entities start from."""
        super().__init__(pair, nmn.network, nmn.structure.device)
        self.pair, self.nmn, self.network, self.learned = pair, nmn, nmn.network, learned
        self.names = names.to(self.device)
        self.settings: AlignmentSettings = settings

    @classmethod
    def restore(cls, checkpoint: Checkpoint, device: torch.device) -> Self:
        settings = AlignmentSettings(**checkpoint.manifest["settings"])
        names = checkpoint.tensors["names"].float()
        network = build_network(names, settings)
        network.load_state_dict({"entities": names} | stored_weights(checkpoint))
        pair = unpack_pair(checkpoint.text, stored_arrays(checkpoint))
        structure = Structure(pair, device)
        learned = Learned.restore(checkpoint, pair, structure)
        return cls(pair, NmnRanker(network, structure, settings), names, learned, settings)

    def contents(self) -> tuple[dict[str, Any], dict[str, Tensor]]:
        (text, tensors), (learned_text, learned_tensors) = super().contents(), self.learned.contents()
        if not self.settings.tune_names:
            del tensors["weights.entities"]  # they are still the names
        return text | learned_text, tensors | learned_tensors | {"names": self.names.half()}

    @property
    def notes(self) -> list[str]:
        return self.learned.notes

    def calibrated(self, checks: Numbers, stand_ins: Numbers) -> "AlignmentPredictor":
        """checks: validation links. Stand-ins add to them, but never judge `combined`, which chose them."""
        calibrations, missed = {}, 0.0
        for ranker in self.ranker_names:
            links = (checks if ranker == COMBINED else np.concatenate([checks, stand_ins]))[:MAX_CHECKS]
            lists = [self.best(ranker, links[:, side], bool(side)) for side in (0, 1)]
            size = min(candidates.shape[1] for candidates, _ in lists)
            candidates, scores = (
                np.concatenate([part[:, :size] for part in column]) for column in zip(*lists, strict=True)
            )
            is_partner = candidates == links.T[::-1].reshape(-1, 1)
            start = Calibration() if ranker == COMBINED else Calibration.guessed(scores)
            calibrations[ranker] = start.fitted(scores, is_partner)
            if ranker == COMBINED and len(links):
                missed = 1 - is_partner.any(axis=1).mean()
        shifts = [
            calibrations[COMBINED].shift_for(self.best(COMBINED, self._unseeded(reverse), reverse)[1], missed)
            for reverse in (False, True)
        ]
        both_ways = {ranker: [fit.shifted(shift) for shift in shifts] for ranker, fit in calibrations.items()}
        return AlignmentPredictor(
            self.pair, self.nmn, self.names, replace(self.learned, calibrations=both_ways), self.settings
        )

    def best(self, ranker: str, given: Numbers, reverse: bool, size: int = 0) -> tuple[Numbers, Vectors]:
        """Candidates and their scores for sources, or in reverse for targets. All in the joint numbering."""
        candidates, scores = self.rankers[ranker].best(self._tensor(given), self.others(reverse), size)
        return candidates.cpu().numpy(), require_numbers(scores).cpu().numpy()

    def shortlists(self, ranker: str, sources: Numbers) -> Numbers:
        """The candidates that `best` scores, in the order of their numbers."""
        chooser, among = self.rankers[ranker], self.others(False)
        return np.sort(
            chooser.shortlist(self._tensor(sources), among, min(chooser.size, len(among))).cpu().numpy()
        )

    def scores(self, ranker: str, given: Numbers, candidates: Numbers) -> Vectors:
        return self.rankers[ranker].rescore(self._tensor(given), self._tensor(candidates)).cpu().numpy()

    def others(self, reverse: bool) -> Tensor:
        return self._tensor(self.pair.sides[not reverse])

    def align(self, entity: int | None, reverse: bool, top: int, ranker: str) -> Matches:
        """One entity, or all but the seeds. With `top` 0: all of the other graph, or all candidates."""
        given = self._unseeded(reverse) if entity is None else np.array([entity])
        size = top if entity is None else top or self.pair.num_entities
        candidates, scores = self.best(ranker, given, reverse, size)
        chances = self.learned.calibrations[ranker][reverse].chances(scores)
        margins = scores - scores[:, :1]
        margins[:, 0] = -margins[:, :2].min(axis=1)
        shown = candidates[:, : top or None]
        parts = self.rankers[ranker].parts(given, shown)
        ids, labels = self.pair.joint_names
        known = set(map(tuple, self.pair.joint(*Part).tolist()))

        def match(row: int, place: int) -> Match:
            source, target = sorted((int(given[row]), int(shown[row, place])))
            return Match(
                ids[source],
                ids[target],
                labels[source],
                labels[target],
                rank=place + 1,
                score=float(scores[row, place]),
                confidence=float(chances[row, place]),
                margin=float(margins[row, place]) + 0,
                no_counterpart=float(chances[row, -1]),
                known=(source, target) in known,
                score_parts={name: float(values[row, place]) for name, values in parts.items()},
            )

        return Matches(ranker, reverse, [match(*cell) for cell in np.ndindex(shown.shape)], self.notes)

    def evaluate(self, shots: int | None, max_candidates: int | None) -> Evaluation | None:
        return self._evaluate(self.pair.joint(Part.TEST))

    def evaluate_briefly(self, hurried: bool) -> Evaluation | None:
        return self._evaluate(
            fixed_sample(self.pair.joint(Part.TEST), HURRIED_LINKS if hurried else BRIEF_LINKS)
        )

    def _evaluate(self, test: Numbers) -> Evaluation | None:
        seeds, whole = (len(self.pair.part(part)) for part in (Part.TRAIN, Part.TEST))
        if not len(test):
            return None
        unseen = int((~np.isin(test, self.pair.joint_facts[:, ::2])).any(axis=1).sum())

        def protocol(among: str) -> Protocol:
            description = f"Rank of each test link's target among {among}, with {seeds:,} seeds."
            description += f" The test is a sample of the {whole:,} test links." * (len(test) < whole)
            return Protocol(description, len(test), unseen)

        usual: dict[str, Metrics] = {}
        everyone = Evaluation(protocol(f"all {len(self.pair.targets):,} target entities"), {})
        for ranker in self.ranker_names:
            usual[ranker] = summarise([self.usual_ranks(ranker, test)])
            candidates, scores = self.best(ranker, test[:, 0], False)
            lists = (self._tensor(candidates), self._tensor(scores), self._tensor(test[:, 1]))
            everyone.results[ranker] = summarise([ranks_of_partners(*lists, len(self.pair.targets))])
            calibration = self.learned.calibrations[ranker][0]
            everyone.confidence[ranker] = reliability_without_some_targets(
                candidates, scores, test, calibration
            )
        return Evaluation(protocol("the test links' targets"), usual, everyone)

    def usual_ranks(self, ranker: str, links: Numbers) -> Tensor:
        """As the papers rank: the links' own entities are the only candidates, and the only rivals."""
        sources, targets = links[:, 0], np.sort(links[:, 1])
        lists = (
            self.rankers[ranker]
            .narrowed((sources, targets))
            .best(self._tensor(sources), self._tensor(targets))
        )
        return ranks_of_partners(*lists, self._tensor(links[:, 1]), len(links))

    @cached_property
    def rankers(self) -> dict[str, AlignmentRanker]:
        learned = self.learned
        combined = CombinedRanker.of(
            learned.evidence, self.nmn, learned.blend, learned.contenders, self.pair.joint(Part.TRAIN)
        )
        return {
            COMBINED: combined,
            self.name: self.nmn,
            BASELINE: NameRanker(self.names, self.settings.candidates),
        }

    def _unseeded(self, reverse: bool) -> Numbers:
        return np.setdiff1d(self.pair.sides[reverse], self.pair.joint(Part.TRAIN))

    def _tensor(self, values: np.ndarray) -> Tensor:
        return torch.as_tensor(np.ascontiguousarray(values), device=self.device)
