"""Every source's candidates as decisions leave them, without training. It depends only on those in force."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..alignment.assignment import Competition
from ..alignment.ensemble import PairEnsemble
from ..alignment.evidence.neighbours import Anchors
from ..alignment.nmn.structure import Structure
from ..alignment.pairs import are_among, distinct, paired
from ..alignment.predictor import AlignmentPredictor
from ..caching import cached
from ..graph.edges import NONE, ranges
from ..graph.graph import Flags, GraphPair, Numbers, Part, Vectors
from ..store.log_state import LogState

OPEN, SEED, ACCEPTED, IN_BULK = "open", "seed", "accepted", "accepted in bulk"
NO_COUNTERPART, UNSURE = "no counterpart", "unsure"
STATUSES = (OPEN, UNSURE, ACCEPTED, IN_BULK, NO_COUNTERPART, SEED)
STRENGTH = 6.0  # log-odds, before the entities' degrees scale it down; chosen on DBP15K's validation links
SURE_AT_MOST = 0.95  # self-training's own chances run high, so a person's word always adds something
UNIT = 1e-6  # gains add up as whole numbers, so that an undo takes away exactly what was added
HOPELESS = -8.0  # log-odds at which a pair's claim is too faint to be worth the time
BOARDS_KEPT = 4


@dataclass(frozen=True, eq=False)
class Decided:
    """The log in one model's entity numbers. Decisions about entities that it lacks are passed over."""

    status: np.ndarray  # [sources], one of STATUSES
    accepted: Numbers  # [pairs, 2], in the joint numbering
    rejected: Numbers
    held: Numbers  # the accepted pairs, and the seeds that no decision overrules
    withdrawn: Numbers  # the seeds that came from an acceptance which is no longer in force
    pair: GraphPair

    @classmethod
    def of(cls, pair: GraphPair, state: LogState) -> Self:
        sources, targets = pair.sources.number_of, pair.targets.number_of
        status, accepted, rejected = np.full(len(sources), OPEN, object), [], []
        for name, standing in state.standings.items():
            if (source := sources.get(name)) is None:
                continue
            for outcome in standing.outcomes:
                status[source] = IN_BULK if outcome.target and outcome.method == "bulk" else outcome.verdict
                if outcome.target in targets:
                    accepted.append((source, targets[outcome.target or ""]))
            if standing.rejected:
                rejected += [(source, targets[target]) for target in standing.rejected if target in targets]
        shift = np.array([0, pair.offset])
        right, wrong = (np.array(pairs, np.int64).reshape(-1, 2) + shift for pairs in (accepted, rejected))
        seeds, curated, ids = pair.joint(Part.TRAIN), pair.curated + shift, pair.joint_names[0]
        # In another workspace, whose log never had the acceptance, such a seed stays one.
        lapsed = curated[~are_among(curated, right)]
        withdrawn = lapsed[[state.once_accepted(ids[source], ids[target]) for source, target in lapsed]]
        is_overruled = cls(status, right, wrong, right, withdrawn, pair).rules_out(seeds)
        seeds = seeds[~is_overruled & ~are_among(seeds, withdrawn)]
        status[seeds[status[seeds[:, 0]] == OPEN, 0]] = SEED
        return cls(status, right, wrong, distinct(right, seeds), withdrawn, pair)

    @cached_property
    def partner(self) -> Numbers:
        """[entities]: each one's partner by a held pair, or one of its partners; else NONE."""
        partner = np.full(self.pair.num_entities, NONE)
        partner[self.held] = self.held[:, ::-1]
        return partner

    @property
    def seeds(self) -> Numbers:
        """Those in force that nobody has accepted."""
        return self.held[~are_among(self.held, self.accepted)]

    @property
    def undecided(self) -> Flags:
        """[sources]: whether each one is still open, or unsure."""
        return (self.status == OPEN) | (self.status == UNSURE)

    @property
    def seeking(self) -> Flags:
        """[sources]: whether each one can still get a partner."""
        if self.pair.several[0]:
            return self.status != NO_COUNTERPART
        return self.undecided & (self.partner[: len(self.status)] == NONE)

    def is_taken(self, pairs: Numbers, side: int = 1) -> Flags:
        """Whether each pair's target, or on side 0 its source, can have only one partner and has another."""
        taken = (self.partner[pairs[:, side]] != NONE) & (not self.pair.several[side])
        taken[taken] = ~are_among(pairs[taken], self.held)
        return taken

    def rules_out(self, pairs: Numbers) -> Flags:
        has_none = np.isin(pairs[:, 0], np.flatnonzero(self.status == NO_COUNTERPART))
        return self.is_taken(pairs, 0) | self.is_taken(pairs) | are_among(pairs, self.rejected) | has_none


class Gains:
    """The evidence that decisions give to, or take from, the pairs around them.

    The model's scores count each of its anchors by its chance. An acceptance makes one certain or adds one,
    and other verdicts strike one. The pairs that neighbour both its ends move in proportion: a linear
    stand-in for weighing the evidence anew, which takes seconds.
    """

    def __init__(self, structure: Structure, anchors: Anchors, candidates: Numbers) -> None:
        """The candidates are a table of [sources, candidates]."""
        self.structure, self.anchors, self.candidates = structure, anchors, candidates
        self.count = structure.num_entities
        self.degree = structure.degree
        self.starts = self.degree.cumsum() - self.degree
        self.adjacent = structure.centre * self.count + structure.neighbour
        self._last = np.empty(0, np.int64), np.empty(0), np.zeros(candidates.shape, np.int64)

    def under(self, decided: Decided) -> Vectors:
        """[sources, candidates]. It costs as much as the decisions differ from those of the last call."""
        keys, weights = self._changed_anchors(decided)
        old_keys, old_weights, table = self._last
        gone, new = ~np.isin(old_keys, keys), ~np.isin(keys, old_keys)
        table = table.copy()
        self._add(table, np.append(keys[new], old_keys[gone]), np.append(weights[new], -old_weights[gone]))
        self._last = keys, weights, table
        return (UNIT * table).astype(np.float32)

    def _changed_anchors(self, decided: Decided) -> tuple[Numbers, np.ndarray]:
        """Keys that tell the pair and the way that it changed, and how much its weight did."""
        anchors, accepted = self.anchors, decided.accepted
        struck = decided.rules_out(anchors.pairs)
        weight = np.zeros(self.count)
        weight[anchors.pairs[~struck, 0]] = anchors.weights[~struck].clip(max=SURE_AT_MOST)
        pairs = np.concatenate([accepted, anchors.pairs[struck]])
        changes: np.ndarray = np.append(1 - weight[accepted[:, 0]], -anchors.weights[struck])
        return 2 * (pairs[:, 0] * self.count + pairs[:, 1]) + (changes < 0), changes

    def _add(self, table: Numbers, keys: Numbers, changes: np.ndarray) -> None:
        degree, (ours, theirs) = self.degree.clip(1), np.divmod(keys // 2, self.count)
        anchor, edge = ranges(self.starts[ours], self.degree[ours])
        sources = self.structure.neighbour[edge]
        is_offered = sources < len(self.candidates)
        anchor, sources = anchor[is_offered], sources[is_offered]
        wanted = theirs[anchor, None] * self.count + self.candidates[sources]
        found = np.searchsorted(self.adjacent, wanted).clip(max=len(self.adjacent) - 1)
        row, column = np.nonzero(self.adjacent[found] == wanted)
        anchor, sources = anchor[row], sources[row]
        # A hub says little about its neighbours, and one neighbour little about a hub.
        rarity = 1 / np.log1p(np.sqrt(degree[ours] * degree[theirs]))
        share = (degree[sources] * degree[self.candidates[sources, column]]) ** -0.25
        gains = STRENGTH * (changes * rarity)[anchor] * share
        np.add.at(table, (sources, column), np.rint(gains / UNIT).astype(np.int64))


class Workbench:
    """One ranker's candidates before any decision. Tables are [sources, candidates]."""

    def __init__(self, predictor: AlignmentPredictor, ranker: str) -> None:
        self.predictor, self.pair, self.ranker = predictor, predictor.pair, ranker
        self.competes = isinstance(predictor.rankers[ranker], PairEnsemble)
        self.calibration = predictor.calibration(ranker)
        self.sources = self.pair.sides[0]
        self.candidates = predictor.shortlists(ranker, self.sources)
        self.pairs = paired(self.sources, self.candidates)
        self.own, self.parts = self.scored(self.sources, self.candidates)
        self.fingerprint = f"{zlib.crc32(predictor.learned.contenders.raw.tobytes()):08x}"
        anchors = predictor.learned.evidence.neighbours.anchors
        self._gains = Gains(predictor.nmn.structure, anchors, self.candidates)
        predictor.learned.evidence.features(self.pairs[:1])  # builds its tables now, and not amid a review

    @cached_property
    def untouched(self) -> "Board":
        return self.under(LogState())

    def scored(self, sources: Numbers, targets: Numbers) -> tuple[Vectors, dict[str, Vectors]]:
        """The scores before competition, and their parts if the ranker has any."""
        if not self.competes:
            return self.predictor.scores(self.ranker, sources, targets), {}
        parts = self.predictor.rankers[self.ranker].parts(sources, targets)
        del parts["rivals"]
        return np.sum(list(parts.values()), axis=0), parts

    @cached(BOARDS_KEPT)
    def under(self, state: LogState) -> "Board":
        decided, sources = Decided.of(self.pair, state), self.sources
        is_out = decided.is_taken(self.pairs) | are_among(self.pairs, decided.rejected)
        is_out = is_out.reshape(self.candidates.shape)
        gains, rivalry = np.zeros_like(self.own), np.zeros_like(self.own)
        competition = None
        if self.competes:
            gains = self._gains.under(decided)
            claims = np.where(is_out | ~decided.seeking[:, None], -np.inf, self.own + gains).ravel()
            kept = np.union1d(np.flatnonzero(claims > HOPELESS), [0])  # it needs one pair, however hopeless
            competition = Competition.within(self.pair, self.pairs[kept], claims[kept], self.pairs[:0])
            rivalry = competition.competing_claims(sources, self.candidates)
        return Board(self, state, decided, is_out, gains, rivalry, competition)


@dataclass(frozen=True, eq=False)
class Board:
    """A workbench under one state of the log."""

    bench: Workbench
    log: LogState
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
    def is_held(self) -> Flags:
        return are_among(self.bench.pairs, self.decided.held).reshape(self.is_out.shape)

    @cached_property
    def best(self) -> Numbers:
        """Each source's best target. If it may have several, its best among those that it does not have."""
        return self.bench.candidates[self.bench.sources, self._best_places]

    @cached_property
    def confidence(self) -> np.ndarray:
        return self.chances[self.bench.sources, self._best_places]

    @cached_property
    def is_open(self) -> Flags:
        """[sources]: those with no decision yet, and those that probably have a further partner."""
        return (self.decided.status == OPEN) | (self._has_room & (self.confidence > 0.5))

    @cached_property
    def _has_room(self) -> Flags:
        """[sources]: those that have a partner and may have more."""
        return (self.decided.partner[self.bench.sources] != NONE) & self.bench.pair.several[0]

    @cached_property
    def _best_places(self) -> Numbers:
        return np.where(self.is_held & self._has_room[:, None], -np.inf, self.scores).argmax(axis=1)

    @cached_property
    def proposals(self) -> Numbers:
        """Each source's best target, or NONE if it probably has no counterpart."""
        return np.where(
            np.where(self._has_room, 1 - self.confidence, self.chances[:, -1]) > 0.5, NONE, self.best
        )

    @cached_property
    def doubt(self) -> np.ndarray:
        """The chance that the proposal is wrong."""
        return 1 - np.where(self.proposals == NONE, self.chances[:, -1], self.confidence)
