"""Accepting an NMN model's matches in bulk, after an audit of a sample."""

from dataclasses import replace

from ..errors import LinkLensError
from ..graph.decision import Decision
from ..review.audit import Audit, Finding, eligible, found_wrong
from ..store.audit_log import AuditLog, AuditPlan
from ..store.log_state import LogState
from .review import Review, workbench_of
from .workspace.models import Waiting, built_once


class Auditor(Review):
    """An audit's verdicts are ordinary decisions. It lasts until its rest is accepted, or another begins."""

    def under_way(self, waiting: Waiting = None) -> Audit | None:
        """The model's audit that is under way, which all curators share. It keeps its own ranker."""
        plans = self._plans(self._state)
        return self._drawn(plans, waiting) if plans else None

    def prospects(self, threshold: float, size: int) -> tuple[int, Finding]:
        """How many matches a new audit would cover, and what a faultless sample would prove."""
        wrong = self._found_wrong(self._plans(self._state), self._plan(threshold, size))
        return len(eligible(self._board, threshold)), Finding(size, size, wrong, threshold)

    def begin(self, threshold: float, size: int, replacing: Audit | None = None) -> None:
        log = self._to_write()
        state = log.state()
        if self._plans(state)[-1:] not in ([], [replacing and replacing.plan]):
            raise LinkLensError("Somebody began an audit just before you.", "This is theirs: join in.")
        plan = replace(self._plan(threshold, size), step=len(state.steps))
        AuditLog(log.database, log.dataset).begin(plan)

    def status(self, audit: Audit) -> tuple[list[Decision], Finding, int]:
        """The sampled matches that are still to judge, the finding so far, and how many can be accepted."""
        rest = audit.acceptances(self._state, self._signed("", None, "accepted"))
        return audit.waiting(self._state), audit.finding(self._state), len(rest)

    def accept_rest(self, audit: Audit, tolerated: int = 0) -> int:
        """An audit that falls short of its threshold needs `tolerated`: the wrong matches that it found."""

        def rest(state: LogState) -> list[Decision]:
            if self._plans(state)[-1:] != [audit.plan]:
                raise LinkLensError("Nothing was accepted: somebody has ended this audit, or begun another.")
            audit.require_support(state, tolerated)
            return audit.acceptances(state, self._signed("", None, "accepted"))

        return len(self._to_write().record("bulk accept", self.curator, rest))

    def _plan(self, threshold: float, size: int) -> AuditPlan:
        return AuditPlan(self._board.bench.fingerprint, self.ranker, self.steps, threshold, size)

    def _plans(self, state: LogState) -> list[AuditPlan]:
        """The model's audits since it last had a bulk accept that still stands."""
        model = self._board.bench.fingerprint
        bulk = (step for step in state.steps if step.action == "bulk accept" and state.can_undo(step))
        last = max((step.number for step in bulk if step.decisions[0].model == model), default=0)
        plans = AuditLog(self._log.database, self._log.dataset).since(last, model)
        return [plan for plan in plans if plan.step <= len(state.steps)]

    def _drawn(self, plans: list[AuditPlan], waiting: Waiting = None) -> Audit:
        """The last of the audits, which counts the failures of the others."""
        *earlier, plan = plans

        def draw() -> Audit:
            board = workbench_of(self.saved, plan.ranker).under(self._state.as_of(plan.step))
            audit = Audit.drawn(board, plan.threshold, plan.size)
            return replace(audit, wrong_before=self._found_wrong(earlier, plan))

        # The time tells this log from one that a backup has replaced.
        began = [step.recorded_at for step in self._state.steps[: plan.step][-1:]]
        return built_once(self.saved, f"audit {plans} after {began}", draw, waiting)

    def _found_wrong(self, earlier: list[AuditPlan], plan: AuditPlan) -> int:
        if not earlier:
            return 0
        audits = [self._drawn(earlier[: at + 1]) for at in range(len(earlier))]
        bench = workbench_of(self.saved, plan.ranker)
        return found_wrong(audits, self._state.as_of(plan.step), bench, plan.threshold)
