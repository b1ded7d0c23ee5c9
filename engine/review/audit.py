"""Accepting in bulk, after a person has judged a random sample of what would be accepted."""

import zlib
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import betaincinv

from ..graph.decision import Decision
from ..graph.graph import Numbers
from ..store.log_state import LogState
from .rescoring import OPEN, Board

CERTAINTY = 0.95


def eligible(board: Board, threshold: float) -> Numbers:
    """The sources above the threshold that have no decision at all, and no rival for their target."""
    wanted = (board.decided.status == OPEN) & (board.confidence >= threshold)
    wanted[board.decided.rejected[:, 0]] = False
    sources = np.flatnonzero(wanted)
    return sources[np.bincount(board.best[sources])[board.best[sources]] == 1]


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
        sources, ids = eligible(board, threshold), board.bench.pair.joint_names[0]
        order = np.random.default_rng(zlib.crc32(sources.tobytes())).permutation(sources)
        confidences = (round(float(board.confidence[source]), 4) for source in order)
        matches = [
            Decision(ids[source], ids[board.best[source]], "accepted", "bulk", confidence)
            for source, confidence in zip(order, confidences, strict=True)
        ]
        return cls(matches[:size], matches[size:])

    def waiting(self, state: LogState) -> list[Decision]:
        return [match for match in self.sample if not _is_judged(match, state)]

    def right(self, state: LogState) -> int:
        """Anything but an acceptance counts against it, "unsure" too."""
        return sum(state.standing(match.source).accepted == match.target for match in self.sample)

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
            if not state.standing(match.source).decisions and match.target not in state.holders
        ]


def _is_judged(match: Decision, state: LogState) -> bool:
    return any(decision.method == "manual" for decision in state.standing(match.source).decisions)
