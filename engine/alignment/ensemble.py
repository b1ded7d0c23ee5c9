"""The `combined` and `evidence` rankers: names, shared neighbours and NMN, less the competing claims."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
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


class PartWeights(NamedTuple):
    """Turns the raw scores of names, neighbours and NMN into parts that are 0 for an ordinary candidate."""

    weights: list[float]
    centres: list[float]
    base: float  # the log-odds of that candidate

    @classmethod
    def fit(cls, raw: Vectors, examples: Numbers, is_partner: np.ndarray) -> "PartWeights":
        """raw: [pairs, 3]; examples: [known links, candidates], places among the pairs."""
        centres, spread = raw.mean(axis=0, dtype=np.float64), max(float(raw[:, 2].std()), 1e-6)
        features = np.column_stack([raw[:, :2].sum(axis=1), (raw[:, 2] - centres[2]) / spread])
        # The evidence is in log-odds already. NMN's score counts from the usual best, to keep that.
        usual_best = float(features[examples, 1].max(axis=1).mean()) if len(examples) else 0.0
        features[:, 1] -= usual_best
        (evidence, nmn), shift = fit_odds(features[examples], is_partner, [1.0, NMN_WEIGHT], MIN_WEIGHT)
        base = evidence * float(centres[:2].sum()) - nmn * usual_best + shift
        return cls([evidence, evidence, nmn / spread], centres.tolist(), base)

    @classmethod
    def without_nmn(cls, centres: list[float]) -> "PartWeights":
        """The evidence is trained as log-odds, so alone it needs no fit."""
        return cls([1.0, 1.0, 0.0], centres, sum(centres[:2]))

    def parts(self, raw: Vectors) -> Vectors:
        return ((raw - self.centres) * self.weights).astype(np.float32)


class Contenders(NamedTuple):
    """The pairs that compete. A checkpoint holds them, so that browsing all matches scores nothing."""

    pairs: Numbers
    raw: Vectors  # [pairs, 3]

    @classmethod
    def chosen(
        cls,
        pairs: Numbers,
        evidence: Vectors,
        nmn_scores: Callable[[Numbers], Vectors],
        sides: Sequence[Numbers],
        seeds: Numbers,
        num_entities: int,
    ) -> "Contenders":
        """Each entity's best pairs by the evidence [pairs, 2], now with NMN's scores too."""
        competition = Competition(pairs, evidence.sum(axis=1), seeds, num_entities)
        leading = [
            paired(given, competition.leaders(given, min(CONTENDERS, len(among))))
            for given, among in (sides, sides[::-1])
        ]
        kept = distinct(*leading, seeds)
        return cls(kept, np.column_stack([evidence[places_of(kept, pairs)], nmn_scores(kept)]))


@dataclass(frozen=True, eq=False)
class PairEnsemble(AlignmentRanker):
    evidence: PairEvidence
    nmn: NmnRanker
    weights: PartWeights
    contenders: Contenders
    competition: Callable[[], Competition]  # It runs on first use, since on a large graph it takes seconds.
    size: int = CONTENDERS

    @classmethod
    def of(
        cls,
        evidence: PairEvidence,
        nmn: NmnRanker,
        weights: PartWeights,
        contenders: Contenders,
        seeds: Numbers,
    ) -> "PairEnsemble":
        scores = weights.parts(contenders.raw).sum(axis=1) + weights.base
        competition = cache(lambda: Competition(contenders.pairs, scores, seeds, nmn.structure.num_entities))
        return cls(evidence, nmn, weights, contenders, competition)

    @property
    def reads_nmn(self) -> bool:
        return self.weights.weights[2] != 0

    def narrowed(self, sides: Sequence[Numbers]) -> "PairEnsemble":
        pairs, no_seeds = self.evidence.candidate_pairs(sides), self.contenders.pairs[:0]
        evidence = self.evidence.weighed(self.evidence.features(pairs))
        contenders = Contenders.chosen(
            pairs, evidence, self._nmn_scores, sides, no_seeds, self.nmn.structure.num_entities
        )
        return self.of(self.evidence, self.nmn, self.weights, contenders, no_seeds)

    def without(self, facts: Sequence[int]) -> "PairEnsemble":
        """The anchors and the competing claims stay as they were."""
        return replace(self, nmn=self.nmn.without(facts))

    def shortlist(self, given: Tensor, among: Tensor, size: int) -> Tensor:
        ours, theirs = given.cpu().numpy(), among.cpu().numpy()
        if size <= CONTENDERS:
            return torch.as_tensor(self.competition().leaders(ours, size), device=given.device)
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
            raw[unscored] = np.column_stack([evidence, self._nmn_scores(pairs[unscored])])
        names, neighbours, nmn = self.weights.parts(raw).T.reshape(3, *candidates.shape)
        return {
            "base": np.full_like(nmn, self.weights.base),
            **({"names": names} if self.evidence.names else {}),
            "neighbours": neighbours,
            **({"model": nmn} if self.reads_nmn else {}),
            "rivals": 0 - self.competition().competing_claims(given, candidates),  # the released name
        }

    def _nmn_scores(self, pairs: Numbers) -> Vectors:
        return self.nmn.score_pairs(pairs) if self.reads_nmn else np.zeros(len(pairs), np.float32)
