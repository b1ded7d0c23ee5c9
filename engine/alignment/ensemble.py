"""The `combined` ranker: names, matched neighbours and NMN's distance, less the rivals' claims."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..graph.graph import Numbers, Vectors
from .assignment import Competition
from .calibration import fit_odds
from .evidence.weighing import PairEvidence
from .nmn.ranker import NmnRanker
from .pairs import distinct, paired, places_of
from .rankers import AlignmentRanker

CONTENDERS = 20  # of each entity, which NMN scores
NMN_WEIGHT = 0.2  # where its fit starts, in log-odds for one spread of NMN's scores
MIN_WEIGHT = 0.02


class Blend(NamedTuple):
    """From raw scores of names, neighbours and NMN to parts that are 0 for an ordinary candidate."""

    weights: list[float]
    centres: list[float]
    base: float  # the log-odds of that candidate

    @classmethod
    def fit(cls, raw: Vectors, lessons: Numbers, is_partner: np.ndarray) -> "Blend":
        """raw: [pairs, 3]; lessons: [known links, candidates], places among the pairs."""
        centres, spread = raw.mean(axis=0, dtype=np.float64), max(float(raw[:, 2].std()), 1e-6)
        features = np.column_stack([raw[:, :2].sum(axis=1), (raw[:, 2] - centres[2]) / spread])
        # The evidence is in log-odds already. NMN's score counts from the usual best, to keep that.
        usual_best = float(features[lessons, 1].max(axis=1).mean()) if len(lessons) else 0.0
        features[:, 1] -= usual_best
        (evidence, nmn), shift = fit_odds(features[lessons], is_partner, [1.0, NMN_WEIGHT], MIN_WEIGHT)
        base = evidence * float(centres[:2].sum()) - nmn * usual_best + shift
        return cls([evidence, evidence, nmn / spread], centres.tolist(), base)

    def parts(self, raw: Vectors) -> Vectors:
        return ((raw - self.centres) * self.weights).astype(np.float32)


class Contenders(NamedTuple):
    """The pairs that compete. A checkpoint holds them, so that browsing all matches scores nothing."""

    pairs: Numbers
    raw: Vectors  # [pairs, 3]

    @classmethod
    def chosen(
        cls, pairs: Numbers, evidence: Vectors, nmn: NmnRanker, sides: Sequence[Numbers], seeds: Numbers
    ) -> "Contenders":
        """Each entity's best pairs by the evidence [pairs, 2], now with NMN's scores too."""
        competition = Competition(pairs, evidence.sum(axis=1), seeds, nmn.structure.num_entities)
        leading = [
            paired(given, competition.leaders(given, min(CONTENDERS, len(among))))
            for given, among in (sides, sides[::-1])
        ]
        kept = distinct(*leading, seeds)
        return cls(kept, np.column_stack([evidence[places_of(kept, pairs)], nmn.score_pairs(kept)]))


@dataclass(frozen=True, eq=False)
class CombinedRanker(AlignmentRanker):
    evidence: PairEvidence
    nmn: NmnRanker
    blend: Blend
    contenders: Contenders
    competition: Competition

    @classmethod
    def of(
        cls, evidence: PairEvidence, nmn: NmnRanker, blend: Blend, contenders: Contenders, seeds: Numbers
    ) -> "CombinedRanker":
        scores = blend.parts(contenders.raw).sum(axis=1) + blend.base
        competition = Competition(contenders.pairs, scores, seeds, nmn.structure.num_entities)
        return cls(evidence, nmn, blend, contenders, competition)

    @property
    def size(self) -> int:
        return CONTENDERS

    def narrowed(self, sides: Sequence[Numbers]) -> "CombinedRanker":
        pairs, no_seeds = self.evidence.candidate_pairs(sides), self.contenders.pairs[:0]
        evidence = self.evidence.weighed(self.evidence.features(pairs))
        contenders = Contenders.chosen(pairs, evidence, self.nmn, sides, no_seeds)
        return self.of(self.evidence, self.nmn, self.blend, contenders, no_seeds)

    def without(self, facts: Sequence[int]) -> "CombinedRanker":
        """The anchors and the rivals' claims stay as they were."""
        return replace(self, nmn=self.nmn.without(facts))

    def shortlist(self, given: Tensor, among: Tensor, size: int) -> Tensor:
        ours, theirs = given.cpu().numpy(), among.cpu().numpy()
        if size <= CONTENDERS:
            return torch.as_tensor(self.competition.leaders(ours, size), device=given.device)
        return torch.as_tensor(self.evidence.shortlists(ours, theirs, size), device=given.device)

    def rescore(self, given: Tensor, candidates: Tensor) -> Tensor:
        parts = self.parts(given.cpu().numpy(), candidates.cpu().numpy())
        return torch.as_tensor(np.sum(list(parts.values()), axis=0), device=given.device)

    def parts(self, given: Numbers, candidates: Numbers) -> dict[str, Vectors]:
        pairs = paired(given, candidates)
        places = places_of(pairs, self.contenders.pairs)
        raw = self.contenders.raw[places]
        if (unscored := (places < 0) | bool(self.nmn.removed)).any():
            evidence = self.evidence.weighed(self.evidence.features(pairs[unscored], self.nmn.removed))
            raw[unscored] = np.column_stack([evidence, self.nmn.score_pairs(pairs[unscored])])
        names, neighbours, nmn = self.blend.parts(raw).T.reshape(3, *candidates.shape)
        return {
            "base": np.full_like(nmn, self.blend.base),
            **({"names": names} if self.evidence.names else {}),
            "neighbours": neighbours,
            "model": nmn,
            "rivals": 0 - self.competition.rivalry(given, candidates),
        }
