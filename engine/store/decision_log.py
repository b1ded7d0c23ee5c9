"""The log of decisions about matches, or about facts.

Steps are numbered without gaps, and a number is unique. So a writer that gets its step in has seen all the
earlier ones, and what it checked against them holds, however many processes write.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from functools import lru_cache

import sqlalchemy as sql

from ..errors import LinkLensError
from ..graph.decision import Decision
from .database import Database, Overtaken, log_table, text_columns
from .log_state import Action, LogState, Step, require_own

STALE = "Not saved: this was decided on since the page showed it."

_STEPS = log_table(
    "decision_steps",
    sql.Column("number", sql.Integer, nullable=False),
    *text_columns("action", "curator"),
    sql.Column("undoes", sql.Integer),
    sql.UniqueConstraint("dataset", "number", name="one_step_at_a_time"),
)
_DECISIONS = log_table(
    "decisions",
    sql.Column("step", sql.Integer, nullable=False),
    *text_columns("source", "verdict", "method", "curator", "note", "model"),
    sql.Column("target", sql.Text),
    sql.Column("confidence", sql.Double),
    sql.Column("day", sql.Date),
    sql.Column("cardinality", sql.Text, nullable=False, server_default="one-to-one"),
    sql.Index("decisions_by_step", "dataset", "step"),
)


class DecisionLog:
    def __init__(self, database: Database, dataset: str) -> None:
        self.database, self.dataset = database, dataset
        self._latest = LogState()

    def state(self) -> LogState:
        """The log as the database has it now. Only the steps since the last call are read."""
        known = self._latest
        rows = self.database.entries(_STEPS, self.dataset, _STEPS.c.number >= len(known.steps))
        if known.steps and (not rows or rows[0].recorded_at != known.steps[-1].recorded_at):
            self._latest = LogState()  # the file has been replaced, as from a backup
            return self.state()
        if not (rows := rows[bool(known.steps) :]):
            return known
        decisions, names = defaultdict(list), [part.name for part in fields(Decision)]
        in_those_steps = _DECISIONS.c.step.between(rows[0].number, rows[-1].number)
        for row in self.database.entries(_DECISIONS, self.dataset, in_those_steps):
            decisions[row.step].append(Decision(*(getattr(row, name) for name in names)))
        new = [
            Step(r.number, r.action, r.curator, decisions[r.number], r.undoes, r.recorded_at) for r in rows
        ]
        self._latest = latest = known.after(new)
        return latest

    def review(
        self, curator: str, decisions: Sequence[Decision], seen: Mapping[str, int], overrule: bool = False
    ) -> bool:
        """Return whether anything was new. Only with `overrule` may it go against another curator.

        `seen` has the revision at which the curator saw each source. Anything newer refuses the step.
        """

        def if_unchanged(state: LogState) -> Sequence[Decision]:
            if any(state.standing(source).revision != revision for source, revision in seen.items()):
                raise LinkLensError(STALE, "Look again, then decide.")
            theirs = (other for each in decisions for other in state.standing(each.source).overruled_by(each))
            if not overrule and (other := next(theirs, None)):
                raise LinkLensError(
                    f"Not saved: {other.curator} has decided otherwise.", "Look again, then decide."
                )
            return [each for each in decisions if not state.standing(each.source).has(each)]

        return bool(self.record("review", curator, if_unchanged))

    def record(
        self, action: Action, curator: str, choose: Callable[[LogState], Sequence[Decision]]
    ) -> Sequence[Decision]:
        """Commit, as one step, what `choose` makes of the log as it then stands, and return that."""
        step = self._commit(lambda state: Step(len(state.steps) + 1, action, curator, choose(state)))
        return step.decisions

    def undo(self, curator: str, number: int) -> None:
        def undoing(state: LogState) -> Step:
            if not (0 < number <= len(state.steps) and state.can_undo(state.steps[number - 1])):
                raise LinkLensError(
                    f"Step {number} is undone already, or is no decision.", "See the history."
                )
            require_own(curator, state.steps[number - 1].curator, f"took step {number}")
            return Step(len(state.steps) + 1, "undo", curator, undoes=number)

        self._commit(undoing)

    def _commit(self, next_step: Callable[[LogState], Step]) -> Step:
        while True:
            step = next_step(state := self.state())
            if not (step.decisions or step.undoes):
                return step
            try:
                state.after([step])
                head = {name: getattr(step, name) for name in ("number", "action", "curator", "undoes")}
                rows = [{**vars(decision), "step": step.number} for decision in step.decisions]
                self.database.append(self.dataset, {_STEPS: [head], _DECISIONS: rows})
                return step
            except Overtaken:
                if len(self.state().steps) < step.number:
                    raise  # no other writer was the cause, so trying again would never end


@lru_cache(16)
def shared_log(database: Database, dataset: str) -> DecisionLog:
    """A log is kept because it remembers what it has read."""
    return DecisionLog(database, dataset)
