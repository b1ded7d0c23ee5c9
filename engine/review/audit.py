"""Accepting in bulk, after a person has judged a random sample of what would be accepted."""

import math
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import betaincinv

from ..errors import LinkLensError
from ..graph.decision import Decision
from ..graph.graph import Numbers
from ..store.audit_log import AuditPlan
from ..store.log_state import LogState, Step
from .rescoring import UNSURE, Board, Workbench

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
class Finding:
    right: int
    size: int
    wrong_before: int  # found among these matches by audits that were given up
    threshold: float

    @property
    def wrong(self) -> int:
        return self.size - self.right + self.wrong_before

    @property
    def precision(self) -> float:
        return self.right / max(self.right + self.wrong, 1)

    @property
    def bound(self) -> float:
        return math.floor(1000 * lower_bound(self.right, self.right + self.wrong)) / 1000

    @property
    def falls_short(self) -> bool:
        """Whether the matches are less often right than the model's confidence says."""
        return self.precision < self.threshold

    @property
    def fails(self) -> bool:
        return self.wrong >= self.right

    def __str__(self) -> str:
        before = f", and earlier audits found {self.wrong_before} wrong" if self.wrong_before else ""
        return (
            f"{self.right} of {self.size} audited matches were right{before}: "
            f"precision is at least {self.bound:.1%}, with {CERTAINTY:.0%} certainty."
        )


@dataclass(frozen=True)
class Audit:
    """The matches are those of the moment that it began. Its own verdicts ripple, but do not change them."""

    plan: AuditPlan
    sample: list[Decision]
    rest: list[Decision]
    wrong_before: int = 0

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
        plan = AuditPlan(board.bench.fingerprint, board.bench.ranker, len(board.log.steps), threshold, size)
        return cls(plan, matches[:size], matches[size:])

    def has(self, step: Step) -> bool:
        """Whether the step judged one of its cards."""
        is_later = step.action == "review" and step.number > self.plan.step
        return is_later and any(match.source == step.decisions[-1].source for match in self.sample)

    def waiting(self, state: LogState) -> list[Decision]:
        return [match for match in self.sample if not _is_judged(match, state)]

    def failures(self, state: LogState) -> list[Decision]:
        """Anything but an acceptance counts against a match, "unsure" too."""
        judged = (match for match in self.sample if _is_judged(match, state))
        return [
            match
            for match in judged
            if all(each.target != match.target for each in state.standing(match.source).outcomes)
        ]

    def finding(self, state: LogState) -> Finding:
        right = len(self.sample) - len(self.waiting(state)) - len(self.failures(state))
        return Finding(right, len(self.sample), self.wrong_before, self.plan.threshold)

    def require_support(self, state: LogState, tolerated: int) -> None:
        """tolerated: how many wrong matches the curator has seen, if they accept the rest despite those."""
        finding = self.finding(state)
        if self.waiting(state):
            raise LinkLensError("Nothing was accepted: the audit is not finished.", "Judge its other cards.")
        if finding.fails or (finding.falls_short and finding.wrong > tolerated):
            raise LinkLensError("Nothing was accepted: the audit found too many wrong matches.")

    def acceptances(self, state: LogState, signature: Decision) -> list[Decision]:
        """The rest, but for what has been decided since. None until the whole sample is judged."""
        if self.waiting(state):
            return []
        signed = {name: getattr(signature, name) for name in ("curator", "day", "model")}
        note = str(self.finding(state))
        return [
            replace(match, note=note, **signed)
            for match in self.rest
            if not _bearing_on(match, state)
            and (match.shares_its_target or match.target not in state.holders)
        ]


def found_wrong(audits: Iterable[Audit], state: LogState, bench: Workbench, threshold: float) -> int:
    """How many of those audits' failures were among the bench's matches above the threshold.

    A new audit counts them, or one could audit until the luck is good. It does not count the earlier
    successes, which were drawn from other matches: so its bound errs low.
    """
    found: set[tuple[str, str | None]] = set()
    ids = bench.pair.joint_names[0]
    for audit in audits:
        if failures := {(match.source, match.target) for match in audit.failures(state)}:
            covered = bench.pairs[eligible(bench.under(state.as_of(audit.plan.step)), threshold)]
            found |= failures & {(ids[source], ids[target]) for source, target in covered.tolist()}
    return len(found)


def _is_judged(match: Decision, state: LogState) -> bool:
    return any(decision.method == "manual" for decision in _bearing_on(match, state))


def _bearing_on(match: Decision, state: LogState) -> list[Decision]:
    decisions = state.standing(match.source).decisions
    return [
        each for each in decisions if not match.keeps_other_targets or each.target in (None, match.target)
    ]
