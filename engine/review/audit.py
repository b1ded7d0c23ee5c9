"""Accepting in bulk, after a person has judged a random sample of what would be accepted."""

import zlib
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import betaincinv

from ..graph.decision import Decision
from ..graph.graph import Numbers
from ..store.log_state import LogState
from .rescoring import UNSURE, Board

CERTAINTY = 0.95


def eligible(board: Board, threshold: float) -> Numbers:
    """The places among the bench's pairs of those above the threshold that nothing has been decided about.

    A target that two of them want is left to a person, unless it may have both.
    """
    pairs, several, decided = board.bench.pairs, board.bench.pair.several, board.decided
    wanted = (board.chances[:, :-1] >= threshold) & ~board.is_held & ~board.is_out
    is_open = decided.seeking & (decided.status != UNSURE)
    if not several[0]:
        is_open[decided.rejected[:, 0]] = False
        wanted &= board.bench.candidates == board.best[:, None]
    places = np.flatnonzero(wanted & is_open[:, None])
    return places[(np.bincount(pairs[places, 1])[pairs[places, 1]] == 1) | several[1]]


def lower_bound(right: int, judged: int) -> float:
    """Clopper and Pearson's one-sided bound on precision. Drawing without replacement only makes it safer."""
    return float(betaincinv(right, judged - right + 1, 1 - CERTAINTY)) if right else 0.0


@dataclass(frozen=True)
class Audit:
    """The matches are those of the moment that it began. Its own verdicts ripple, but do not change them."""

    sample: list[Decision]
    rest: list[Decision]

    @classmethod
    def drawn(cls, board: Board, threshold: float, size: int) -> Self:
        """The same board gives the same draw, so a reload loses nothing and cannot try its luck again."""
        places, pairs, pair = eligible(board, threshold), board.bench.pairs, board.bench.pair
        order = np.random.default_rng(zlib.crc32(pairs[places, 0].tobytes())).permutation(places)
        ids, confidences = pair.joint_names[0], board.chances[:, :-1].ravel()[order].tolist()
        matches = [
            Decision(
                ids[source],
                ids[target],
                "accepted",
                "bulk",
                round(confidence, 4),
                cardinality=pair.cardinality,
            )
            for (source, target), confidence in zip(pairs[order].tolist(), confidences, strict=True)
        ]
        return cls(matches[:size], matches[size:])

    def waiting(self, state: LogState) -> list[Decision]:
        return [match for match in self.sample if not _is_judged(match, state)]

    def right(self, state: LogState) -> int:
        """Anything but an acceptance counts against it, "unsure" too."""
        return sum(
            each.target == match.target
            for match in self.sample
            for each in state.standing(match.source).outcomes
        )

    def finding(self, state: LogState) -> str:
        right, size = self.right(state), len(self.sample)
        bound = np.floor(1000 * lower_bound(right, size)) / 1000
        return (
            f"{right} of {size} audited matches were right: precision is at least {bound:.1%}, "
            f"with {CERTAINTY:.0%} certainty."
        )

    def acceptances(self, state: LogState, signature: Decision) -> list[Decision]:
        """The rest, but for what has been decided since. None until the whole sample is judged."""
        if self.waiting(state):
            return []
        signed = {name: getattr(signature, name) for name in ("curator", "day", "model")}
        note = self.finding(state)
        return [
            replace(match, note=note, **signed)
            for match in self.rest
            if not _bearing_on(match, state)
            and (match.shares_its_target or match.target not in state.holders)
        ]


def _is_judged(match: Decision, state: LogState) -> bool:
    return any(decision.method == "manual" for decision in _bearing_on(match, state))


def _bearing_on(match: Decision, state: LogState) -> list[Decision]:
    decisions = state.standing(match.source).decisions
    return [
        each for each in decisions if not match.keeps_other_targets or each.target in (None, match.target)
    ]
