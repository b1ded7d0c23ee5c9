"""The `combined` and `evidence` rankers: names, attributes, neighbours and NMN, less the competing claims."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..graph.graph import GraphPair, Numbers, Vectors
from .assignment import Competition
from .calibration import fit_odds
from .evidence.attributes import AttributeEvidence
from .evidence.values import Hidden
from .evidence.weighing import PairEvidence
from .nmn.ranker import NmnRanker
from .pairs import distinct, paired, places_of
from .rankers import AlignmentRanker

CONTENDERS = 20  # of each entity, which NMN scores
NMN_WEIGHT = 0.2  # where its fit starts, in log-odds for one spread of NMN's scores
MIN_WEIGHT = 0.02


class PartWeights(NamedTuple):
    """Turns the raw scores of the evidence and of NMN into parts that are 0 for an ordinary candidate."""

    weights: list[float]
    centres: list[float]
    base: float  # the log-odds of that candidate

    @classmethod
    def fit(
        cls, evidence: PairEvidence, raw: Vectors, examples: Numbers, is_partner: np.ndarray
    ) -> "PartWeights":
        """raw: [pairs, parts], NMN's last; examples: [known links, candidates], places among the pairs."""
        centres, spread = raw.mean(axis=0, dtype=np.float64), max(float(raw[:, -1].std()), 1e-6)
        features = np.column_stack([raw[:, :-1].sum(axis=1), (raw[:, -1] - centres[-1]) / spread])
        # The evidence is in log-odds already. NMN's score counts from the usual best, to keep that.
        usual_best = float(features[examples, 1].max(axis=1).mean()) if len(examples) else 0.0
        features[:, 1] -= usual_best
        (weight, nmn), shift = fit_odds(features[examples], is_partner, [1.0, NMN_WEIGHT], MIN_WEIGHT)
        if isinstance(evidence, AttributeEvidence):
            # It has learned from all entities how many have a partner, which the known links cannot show.
            matched = features[features[:, 0] > 0, 1]
            usual_best += float(matched.mean()) if len(matched) else 0.0
            weight, nmn, shift, centres[:-1] = 1.0, nmn / weight, 0.0, [0, 0, evidence.weights.base]
        base = weight * float(centres[:-1].sum()) - nmn * usual_best + shift
        return cls([*[weight] * len(evidence.PARTS), nmn / spread], centres.tolist(), base)

    def without_nmn(self) -> "PartWeights":
        """The evidence is trained as log-odds, so alone it needs no fit."""
        return PartWeights([*[1.0] * len(self.weights[:-1]), 0.0], self.centres, sum(self.centres[:-1]))

    def parts(self, raw: Vectors) -> Vectors:
        return ((raw - self.centres) * self.weights).astype(np.float32)


class Contenders(NamedTuple):
    """The pairs that compete. A checkpoint holds them, so that browsing all matches scores nothing."""

    pairs: Numbers
    raw: Vectors  # [pairs, parts]: the evidence's, and then NMN's

    @classmethod
    def chosen(
        cls,
        pair: GraphPair,
        pairs: Numbers,
        evidence: Vectors,
        nmn_scores: Callable[[Numbers], Vectors],
        sides: Sequence[Numbers],
        seeds: Numbers,
    ) -> "Contenders":
        """Each entity's best pairs by the evidence [pairs, parts], now with NMN's scores too."""
        competition = Competition.within(pair, pairs, evidence.sum(axis=1), seeds)
        leading = [
            paired(given, competition.leaders(given, min(CONTENDERS, len(among))))
            for given, among in (sides, sides[::-1])
        ]
        kept = distinct(*leading, seeds)
        return cls(kept, np.column_stack([evidence[places_of(kept, pairs)], nmn_scores(kept)]))


@dataclass(frozen=True, eq=False)
class PairEnsemble(AlignmentRanker):
    pair: GraphPair
    evidence: PairEvidence
    nmn: NmnRanker
    weights: PartWeights
    contenders: Contenders
    competition: Callable[[], Competition]  # It runs on first use, since on a large graph it takes seconds.
    hidden_values: Sequence[int] = ()
    size: int = CONTENDERS

    @classmethod
    def of(
        cls,
        pair: GraphPair,
        evidence: PairEvidence,
        nmn: NmnRanker,
        weights: PartWeights,
        contenders: Contenders,
        seeds: Numbers,
    ) -> "PairEnsemble":
        scores = weights.parts(contenders.raw).sum(axis=1) + weights.base
        competition = cache(lambda: Competition.within(pair, contenders.pairs, scores, seeds))
        return cls(pair, evidence, nmn, weights, contenders, competition)

    @property
    def reads_nmn(self) -> bool:
        return self.weights.weights[-1] != 0

    @property
    def hidden(self) -> Hidden:
        return Hidden(self.nmn.removed, self.hidden_values)

    def narrowed(self, sides: Sequence[Numbers]) -> "PairEnsemble":
        pairs, no_seeds = self.evidence.candidate_pairs(sides), self.contenders.pairs[:0]
        evidence = self.evidence.scores(pairs)
        contenders = Contenders.chosen(self.pair, pairs, evidence, self._nmn_scores, sides, no_seeds)
        return self.of(self.pair, self.evidence, self.nmn, self.weights, contenders, no_seeds)

    def without(self, facts: Sequence[int], values: Sequence[int] = ()) -> "PairEnsemble":
        """The anchors, the runners-up and the competing claims stay as they were."""
        return replace(self, nmn=self.nmn.without(facts), hidden_values=values)

    def shortlist(self, given: Tensor, among: Tensor, size: int) -> Tensor:
        ours, theirs = given.cpu().numpy(), among.cpu().numpy()
        if size <= CONTENDERS:
            return torch.as_tensor(self.competition().leaders(ours, size), device=given.device)
        return torch.as_tensor(self.evidence.shortlists(ours, theirs, size), device=given.device)

    def rescore(self, given: Tensor, candidates: Tensor) -> Tensor:
        parts = self.parts(given.cpu().numpy(), candidates.cpu().numpy())
        return torch.as_tensor(np.sum(list(parts.values()), axis=0), device=given.device)

    def parts(self, given: Numbers, candidates: Numbers) -> dict[str, Vectors]:
        pairs, evidence = paired(given, candidates), self.evidence
        places = places_of(pairs, self.contenders.pairs)
        raw = self.contenders.raw[places]
        if (unscored := (places < 0) | any(map(len, self.hidden))).any():
            raw[unscored] = np.column_stack(
                [evidence.scores(pairs[unscored], self.hidden), self._nmn_scores(pairs[unscored])]
            )
        *of_evidence, nmn = self.weights.parts(raw).T.reshape(raw.shape[1], *candidates.shape)
        return {
            "base": np.full_like(nmn, self.weights.base),
            **{name: of_evidence[evidence.PARTS.index(name)] for name in evidence.parts_read},
            **({"model": nmn} if self.reads_nmn else {}),
            "rivals": 0 - self.competition().competing_claims(given, candidates),  # the released name
        }

    def _nmn_scores(self, pairs: Numbers) -> Vectors:
        return self.nmn.score_pairs(pairs) if self.reads_nmn else np.zeros(len(pairs), np.float32)
