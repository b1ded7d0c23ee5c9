"""A trained NMN with its two graphs."""

from collections.abc import Sequence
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
from ..predictor import BASELINE, COMBINED, EVIDENCE, Predictor, better_part, fallback_note
from ..results import Match, Matches
from .calibration import Calibration
from .ensemble import PairEnsemble
from .evaluate import PROPOSED, precision_and_recall, ranks_of_partners, reliability_without_some_targets
from .evidence.attributes import AttributeEvidence
from .evidence.fields import Field
from .evidence.values import Values
from .learned import LearnedMatching
from .nmn.ranker import NmnRanker, build_network
from .nmn.structure import Structure
from .rankers import AlignmentRanker, NameRanker
from .settings import AlignmentSettings

ENOUGH_CHECKS, MAX_CHECKS = 30, 1000  # validation links
BRIEF_LINKS, HURRIED_LINKS = 12_000, 1000


class AlignmentPredictor(Predictor[AlignmentRanker]):
    name = "nmn"

    def __init__(
        self,
        pair: GraphPair,
        nmn: NmnRanker,
        names: Tensor,
        learned: LearnedMatching,
        settings: AlignmentSettings,
    ) -> None:
        """names: the vectors that entities start from."""
        super().__init__(pair, nmn.structure.device)
        nmn.network.to(self.device).eval().requires_grad_(False)
        self.pair, self.nmn, self.network, self.learned = pair, nmn, nmn.network, learned
        self.names = names.to(self.device)
        self.settings: AlignmentSettings = settings

    @classmethod
    def restore(cls, checkpoint: Checkpoint, device: torch.device) -> Self:
        settings = AlignmentSettings(**checkpoint.manifest["settings"])
        names = checkpoint.tensors["names"].float()
        network = build_network(names, settings)
        network.load_state_dict({"entities": names} | stored_weights(checkpoint))
        pair = replace(
            unpack_pair(checkpoint.text, stored_arrays(checkpoint)), cardinality=settings.cardinality
        )
        structure = Structure(pair, device)
        learned = LearnedMatching.restore(checkpoint, pair, structure, settings.has_meanings)
        return cls(pair, NmnRanker(network, structure, settings), names, learned, settings)

    def contents(self) -> tuple[dict[str, Any], dict[str, Tensor]]:
        (text, tensors), (learned_text, learned_tensors) = super().contents(), self.learned.contents()
        tensors |= self.network.state_dict(prefix="weights.")
        if not self.settings.tune_names:
            del tensors["weights.entities"]  # they are still the names
        return text | learned_text, tensors | learned_tensors | {"names": self.names.half()}

    @property
    def ranker_names(self) -> tuple[str, ...]:
        return (COMBINED, self.name, EVIDENCE, BASELINE)

    @property
    def notes(self) -> list[str]:
        return self.learned.notes

    @cached_property
    def values(self) -> Values:
        evidence = self.learned.evidence
        return evidence.comparisons.values if isinstance(evidence, AttributeEvidence) else Values(self.pair)

    @property
    def fields(self) -> Sequence[Field]:
        """The columns that are compared with each other."""
        evidence = self.learned.evidence
        return evidence.comparisons.fields if isinstance(evidence, AttributeEvidence) else ()

    def calibration(self, ranker: str, reverse: bool = False) -> Calibration:
        return (self.learned.calibrations.get(ranker) or self._evidence_calibrations)[reverse]

    def validated(self, checks: Numbers, stand_ins: Numbers) -> "AlignmentPredictor":
        """The predictor with its confidence fitted, and with a fallback if a part beats `combined`.

        checks: the validation links. stand_ins: pairs from training, for where there are too few checks.
        """
        fallback, sample = None, checks[:MAX_CHECKS]
        if len(checks) >= ENOUGH_CHECKS:
            ranks = {
                name: self._open_ranks(sample, *self.best(name, sample[:, 0], False)) for name in self.rankers
            }
            fallback = better_part({name: own.cpu().numpy() for name, own in ranks.items()})
        fits = {ranker: self._fitted(ranker, checks, stand_ins) for ranker in self.ranker_names}
        leader = fallback or COMBINED
        shifts, fits[COMBINED] = self._shifts(leader, *fits[leader]), fits[leader]
        calibrations = {}
        for ranker, (fit, _) in fits.items():
            answering = leader if ranker == COMBINED else ranker
            own_shifts = [0.0, 0.0] if self._is_calibrated(answering) else shifts
            calibrations[ranker] = list(map(fit.shifted, own_shifts, self.pair.several))
        learned = replace(
            self.learned,
            calibrations=calibrations,
            fallback=fallback,
            notes=[*self.notes, fallback_note(fallback)] if fallback else self.notes,
        )
        return AlignmentPredictor(self.pair, self.nmn, self.names, learned, self.settings)

    @cached_property
    def _evidence_calibrations(self) -> list[Calibration]:
        """A checkpoint of 0.1.0 lacks them, but it holds the validation links that they are fitted on."""
        checks = self.pair.joint(Part.VALID)
        fit, missed = self._fitted(EVIDENCE, checks, checks[:0])
        return list(map(fit.shifted, self._shifts(EVIDENCE, fit, missed)))

    def _fitted(self, ranker: str, checks: Numbers, stand_ins: Numbers) -> tuple[Calibration, float]:
        """A ranker's calibration, and the share of the links whose partner is not among its candidates."""
        if self._is_calibrated(ranker):
            return Calibration(), 0.0
        # An ensemble scores in log-odds already, and it chose the stand-ins, so they cannot judge it.
        is_ensemble = isinstance(self.rankers[ranker], PairEnsemble)
        links = (checks if is_ensemble else np.concatenate([checks, stand_ins]))[:MAX_CHECKS]
        sides = self.pair.exclusive_sides
        lists = [self.best(ranker, links[:, side], bool(side)) for side in sides]
        size = min(candidates.shape[1] for candidates, _ in lists)
        candidates, scores = (
            np.concatenate([part[:, :size] for part in column]) for column in zip(*lists, strict=True)
        )
        is_partner = candidates == links.T[::-1][sides].reshape(-1, 1)
        start = Calibration() if is_ensemble else Calibration.guessed(scores)
        return start.fitted(scores, is_partner), 1 - is_partner.any(axis=1).mean() if len(links) else 0.0

    def _shifts(self, ranker: str, fit: Calibration, missed: float) -> list[float]:
        """For each direction, the shift that allows for the share of entities that have no partner."""
        sides = map(bool, self.pair.exclusive_sides)
        scores = (self.best(ranker, self._unseeded(reverse), reverse)[1] for reverse in sides)
        is_calibrated = self._is_calibrated(ranker)
        shifts = [
            fit.shift_to_own_share(each) if is_calibrated else fit.shift_for(each, missed) for each in scores
        ]
        return [shifts[0], shifts[-1]]

    def _is_calibrated(self, ranker: str) -> bool:
        """Whether training has made its scores the log-odds for all entities, with a partner or without."""
        return isinstance(self.rankers[ranker], PairEnsemble) and isinstance(
            self.learned.evidence, AttributeEvidence
        )

    def best(self, ranker: str, given: Numbers, reverse: bool, size: int = 0) -> tuple[Numbers, Vectors]:
        """Candidates and their scores for sources, or in reverse for targets, in the joint numbering."""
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

    def align(
        self, entity: int | None, reverse: bool, top: int, ranker: str, type: str | None = None
    ) -> Matches:
        """Match one entity, or all but the seeds.

        With `top` 0, one entity gets all of the other graph, and otherwise each gets all its candidates.
        An entity that may have several partners also gets each further one that is likely.
        """
        given = self._unseeded(reverse) if entity is None else np.array([entity])
        size = top if entity is None else top or self.pair.num_entities
        fits = np.ones(self.pair.num_entities, bool)
        if type is not None:
            others = self.pair.sources if reverse else self.pair.targets
            fits[self.pair.sides[not reverse]] = others.of_type(type)
        candidates, scores = self.best(ranker, given, reverse, size)
        chances = self.calibration(ranker, reverse).chances(scores)
        margins = scores - scores[:, :1]
        margins[:, 0] = -margins[:, :2].min(axis=1)
        is_shown = fits[candidates].cumsum(axis=1) <= (top or np.inf)
        if self.pair.several[reverse]:
            is_shown = is_shown | (chances[:, :-1] >= PROPOSED)
        is_shown &= fits[candidates]
        shown = candidates[:, : np.flatnonzero(is_shown.any(axis=0)).max(initial=0) + 1]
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

        return Matches(ranker, reverse, [match(*cell) for cell in np.argwhere(is_shown).tolist()], self.notes)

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
            if len(test) < whole:
                description += f" The test is a sample of the {whole:,} test links."
            return Protocol(description, len(test), unseen)

        usual: dict[str, Metrics] = {}
        everyone = Evaluation(protocol(f"all {len(self.pair.targets):,} target entities"), {})
        for ranker in self.ranker_names:
            usual[ranker] = summarise([self.usual_ranks(ranker, test)])
            candidates, scores = self.best(ranker, test[:, 0], False)
            everyone.results[ranker] = summarise([self._open_ranks(test, candidates, scores)])
            calibration = self.calibration(ranker)
            # No known link shows a match of a source without a partner to be wrong, so these miss those.
            everyone.matches[ranker] = precision_and_recall(
                calibration.chances(scores)[:, 0], candidates[:, 0] == test[:, 1], len(test)
            )
            everyone.confidence[ranker] = reliability_without_some_targets(
                candidates, scores, test, calibration
            )
        return Evaluation(protocol("the test links' targets"), usual, everyone)

    def usual_ranks(self, ranker: str, links: Numbers) -> Tensor:
        """Rank as the papers do: only the links' own entities are candidates, and only they compete."""
        sources, targets = links[:, 0], np.sort(links[:, 1])
        narrowed = self.rankers[ranker].narrowed((sources, targets))
        lists = narrowed.best(self._tensor(sources), self._tensor(targets))
        return ranks_of_partners(*lists, self._tensor(links[:, 1]), len(links))

    @cached_property
    def rankers(self) -> dict[str, AlignmentRanker]:
        learned, seeds = self.learned, self.pair.joint(Part.TRAIN)
        weights = {COMBINED: learned.weights, EVIDENCE: learned.weights.without_nmn()}
        rankers: dict[str, AlignmentRanker] = {
            name: PairEnsemble.of(self.pair, learned.evidence, self.nmn, each, learned.contenders, seeds)
            for name, each in weights.items()
        }
        rankers |= {self.name: self.nmn, BASELINE: NameRanker(self.names, self.settings.candidates)}
        return rankers | {COMBINED: rankers[learned.fallback or COMBINED]}

    def _open_ranks(self, links: Numbers, candidates: Numbers, scores: Vectors) -> Tensor:
        """The rank of each link's target among all targets, given its source's candidates."""
        lists = (self._tensor(candidates), self._tensor(scores), self._tensor(links[:, 1]))
        return ranks_of_partners(*lists, len(self.pair.targets))

    def _unseeded(self, reverse: bool) -> Numbers:
        """The entities that may still get a partner."""
        side = self.pair.sides[reverse]
        return side if self.pair.several[reverse] else np.setdiff1d(side, self.pair.joint(Part.TRAIN))

    def _tensor(self, values: np.ndarray) -> Tensor:
        return torch.as_tensor(np.ascontiguousarray(values), device=self.device)
