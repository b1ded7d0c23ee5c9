"""Where curators' decisions about matches stand after a run of steps. All by identifier."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from ..errors import LinkLensError
from ..graph.decision import Decision

Action = Literal["review", "bulk accept", "import", "undo"]


@dataclass(frozen=True)
class Step:
    """What one key press, bulk accept or import did. It is undone as a whole."""

    number: int
    action: Action
    curator: str
    decisions: Sequence[Decision] = ()
    undoes: int | None = None
    recorded_at: datetime | None = None


@dataclass(frozen=True)
class Standing:
    """The decisions in force about one source."""

    revision: int = 0  # the last step that touched it, an undo included
    outcomes: Sequence[Decision] = ()  # any verdict but a rejection. Only acceptances can be several.
    rejected: Mapping[str, Decision] = field(default_factory=dict)  # by target

    @classmethod
    def after(cls, decisions: Iterable[Decision], revision: int) -> "Standing":
        outcomes: list[Decision] = []
        rejected: dict[str, Decision] = {}
        for decision in decisions:
            outcomes = [other for other in outcomes if other.target != decision.target]
            if decision.verdict == "rejected":
                rejected[decision.target or ""] = decision
            else:
                adds = decision.target and decision.keeps_other_targets
                outcomes = [*(other for other in outcomes if adds and other.target), decision]
                rejected.pop(decision.target or "", None)
        return cls(revision, outcomes, rejected)

    @property
    def outcome(self) -> Decision | None:
        """The latest."""
        return self.outcomes[-1] if self.outcomes else None

    @property
    def accepted(self) -> str | None:
        return self.outcome.target if self.outcome else None

    @property
    def held(self) -> list[str]:
        """The accepted targets that no other source can have."""
        return [each.target for each in self.outcomes if each.target and not each.shares_its_target]

    def on(self, target: str | None) -> Decision | None:
        """The decision about that pair, or with no target the one about the source alone."""
        return next((each for each in self.decisions if each.target == target), None)

    def has(self, new: Decision) -> bool:
        """Whether it would add nothing: no other verdict, no note, and no look by a person or a new model."""
        old = self.on(new.target)
        if old is None or new.note not in ("", old.note):
            return False
        return (old.verdict, old.method, old.model) == (new.verdict, new.method, new.model)

    def overruled_by(self, new: Decision) -> list[Decision]:
        """The other curators' decisions that it goes against. "Unsure" leaves the source to anybody."""
        left = {(each.target, each.verdict) for each in Standing.after([*self.decisions, new], 0).decisions}
        gone = (each for each in self.decisions if (each.target, each.verdict) not in left)
        return [each for each in gone if each.verdict != "unsure" and not is_own(new.curator, each.curator)]

    @property
    def decisions(self) -> list[Decision]:
        outcomes = sorted(self.outcomes, key=lambda decision: decision.target or "")
        return [*outcomes, *(self.rejected[target] for target in sorted(self.rejected))]


def is_own(curator: str, author: str) -> bool:
    """What nobody signed, such as an import from the command line, is anybody's to take back."""
    return author in (curator, "")


def require_own(curator: str, author: str, deed: str) -> None:
    if not is_own(curator, author):
        raise LinkLensError(f"{author} {deed}, and only they can change that.")


class Taken(LinkLensError):
    """A step would give a target a second partner."""

    def __init__(self, wanted: Decision, holding: Decision) -> None:
        self.wanted, self.holding = wanted, holding
        super().__init__("Not saved: that target has since been accepted for another source.", "Look again.")


@dataclass(frozen=True, eq=False)
class LogState:
    """It never changes, so all of the app's users share the latest."""

    steps: tuple[Step, ...] = ()
    undone: frozenset[int] = frozenset()
    standings: Mapping[str, Standing] = field(default_factory=dict)  # by source
    holders: Mapping[str, str] = field(default_factory=dict)  # by held target: its source
    histories: Mapping[str, tuple[tuple[int, Decision], ...]] = field(default_factory=dict)  # with each step

    def standing(self, source: str) -> Standing:
        return self.standings.get(source) or Standing()

    @property
    def decisions(self) -> list[Decision]:
        """The decisions in force, in an order that owes nothing to when they were made."""
        return [decision for source in sorted(self.standings) for decision in self.standing(source).decisions]

    def once_accepted(self, source: str, target: str) -> bool:
        """Whether any step accepted the pair, be it undone or overruled since."""
        history = self.histories.get(source, ())
        return any((each.target, each.verdict) == (target, "accepted") for _, each in history)

    def can_undo(self, step: Step) -> bool:
        return step.action != "undo" and step.number not in self.undone

    def last_step_of(self, curator: str, suits: Callable[[Step], bool] = lambda _: True) -> Step | None:
        own = (step for step in reversed(self.steps) if step.curator == curator and self.can_undo(step))
        return next(filter(suits, own), None)

    def as_of(self, number: int) -> "LogState":
        return LogState().after(self.steps[:number])

    def after(self, new: Sequence[Step]) -> "LogState":
        if not new:
            return self
        steps, histories, touched = (*self.steps, *new), dict(self.histories), dict[str, int]()
        undone = self.undone | {step.undoes for step in new if step.undoes}
        for step in new:
            for decision in step.decisions:
                histories[decision.source] = (*histories.get(decision.source, ()), (step.number, decision))
            concerned = steps[step.undoes - 1] if step.undoes else step
            touched |= {decision.source: step.number for decision in concerned.decisions}
        standings, holders = dict(self.standings), dict(self.holders)
        for source, revision in touched.items():
            for target in self.standing(source).held:
                del holders[target]
            in_force = (decision for number, decision in histories[source] if number not in undone)
            standings[source] = Standing.after(in_force, revision)
        for source in touched:
            for target in standings[source].held:
                if (holder := holders.setdefault(target, source)) != source:
                    both = (each for end in (source, holder) for each in standings[end].outcomes)
                    claims = (each for each in both if each.target == target)
                    raise Taken(*sorted(claims, key=lambda each: self.holders.get(target) == each.source))
        return LogState(steps, undone, standings, holders, histories)
