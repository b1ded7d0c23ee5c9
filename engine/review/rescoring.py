"""Every source's candidates as decisions leave them, without training. It depends only on those in force."""

import zlib
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from ..alignment.assignment import Competition
from ..alignment.pairs import are_among, paired
from ..alignment.predictor import AlignmentPredictor
from ..graph.edges import NONE
from ..graph.graph import Flags, Numbers, Vectors
from ..predictor import COMBINED
from ..store.ledger import Ledger
from .decided import Decided
from .gains import Gains

HOPELESS = -8.0  # log-odds at which a pair's claim is too faint to be worth the time
BOARDS_KEPT = 4


class Workbench:
    """One ranker's candidates before any decision. Tables are [sources, candidates]."""

    def __init__(self, predictor: AlignmentPredictor, ranker: str) -> None:
        self.predictor, self.pair, self.ranker = predictor, predictor.pair, ranker
        self.competes = ranker == COMBINED
        self.calibration = predictor.learned.calibrations[ranker][0]
        self.sources = self.pair.sides[0]
        self.candidates = predictor.shortlists(ranker, self.sources)
        self.pairs = paired(self.sources, self.candidates)
        self.own, self.parts = self.scored(self.sources, self.candidates)
        self.fingerprint = f"{zlib.crc32(predictor.learned.contenders.raw.tobytes()):08x}"
        self._gains = Gains(
            predictor.nmn.structure, predictor.learned.evidence.neighbours.anchors, self.candidates
        )
        predictor.learned.evidence.features(self.pairs[:1])  # builds its tables now, and not amid a review
        self.under = lru_cache(BOARDS_KEPT)(self._under)

    @cached_property
    def untouched(self) -> "Board":
        return self._under(Ledger())

    def scored(self, sources: Numbers, targets: Numbers) -> tuple[Vectors, dict[str, Vectors]]:
        """Before rivals' claims, and with their parts if the ranker has any."""
        if not self.competes:
            return self.predictor.scores(self.ranker, sources, targets), {}
        parts = self.predictor.rankers[self.ranker].parts(sources, targets)
        del parts["rivals"]
        return np.sum(list(parts.values()), axis=0), parts

    def _under(self, ledger: Ledger) -> "Board":
        decided, sources = Decided.of(self.pair, ledger), self.sources
        holders = decided.partner[self.candidates]
        taken = (holders != NONE) & (holders != sources[:, None])
        is_out = taken | are_among(self.pairs, decided.rejected).reshape(taken.shape)
        gains, rivalry = np.zeros_like(self.own), np.zeros_like(self.own)
        competition = None
        if self.competes:
            gains = self._gains.under(decided)
            is_free = decided.undecided & (decided.partner[sources] == NONE)
            claims = np.where(is_out | ~is_free[:, None], -np.inf, self.own + gains).ravel()
            kept = np.union1d(np.flatnonzero(claims > HOPELESS), [0])  # it needs one pair, however hopeless
            competition = Competition(self.pairs[kept], claims[kept], self.pairs[:0], self.pair.num_entities)
            rivalry = competition.rivalry(sources, self.candidates)
        return Board(self, ledger, decided, is_out, gains, rivalry, competition)


@dataclass(frozen=True, eq=False)
class Board:
    """A workbench under one ledger."""

    bench: Workbench
    ledger: Ledger
    decided: Decided
    is_out: Flags  # rejected, or taken by another source
    gains: Vectors
    rivalry: Vectors
    competition: Competition | None

    @cached_property
    def scores(self) -> Vectors:
        return np.where(self.is_out, -np.inf, self.bench.own + self.gains - self.rivalry)

    @cached_property
    def chances(self) -> np.ndarray:
        """[sources, candidates + 1]: the last is the chance that none is right."""
        return self.bench.calibration.chances(self.scores)

    @cached_property
    def best(self) -> Numbers:
        return self.bench.candidates[self.bench.sources, self.scores.argmax(axis=1)]

    @cached_property
    def confidence(self) -> np.ndarray:
        return self.chances[:, :-1].max(axis=1)

    @cached_property
    def proposals(self) -> Numbers:
        """Each source's best target, or NONE if it probably has no counterpart."""
        return np.where(self.chances[:, -1] > 0.5, NONE, self.best)

    @cached_property
    def doubt(self) -> np.ndarray:
        """The chance that the proposal is wrong."""
        return 1 - np.where(self.proposals == NONE, self.chances[:, -1], self.confidence)
