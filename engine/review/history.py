"""The log as people read it: one row for each step, the latest first."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from ..graph.decision import Decision
from ..graph.graph import GraphPair
from ..results import frame_of
from ..store.log_state import LogState, Step

Describe = Callable[[Decision], str]


@dataclass(frozen=True)
class Event:
    step: int
    time: str  # UTC
    curator: str
    action: str
    summary: str
    note: str
    undone: bool


@dataclass(frozen=True)
class History:
    events: list[Event]

    def to_frame(self) -> pd.DataFrame:
        return frame_of(Event, self.events)


def history_of(describe: Describe, state: LogState, top: int, until: int | None = None) -> History:
    """until: the last step to list."""

    def event(step: Step) -> Event:
        time, summary = f"{step.recorded_at:%Y-%m-%d %H:%M:%S}", summary_of(describe, state, step)
        note = step.decisions[-1].note if step.action in ("review", "bulk accept") else ""
        return Event(step.number, time, step.curator, step.action, summary, note, step.number in state.undone)

    return History([event(step) for step in state.steps[:until][::-1][: top or None]])


def summary_of(describe: Describe, state: LogState, step: Step) -> str:
    if step.undoes:
        return f"undid step {step.undoes}: {summary_of(describe, state, state.steps[step.undoes - 1])}"
    if step.action != "review":
        return f"{step.action} of {len(step.decisions):,} decision{'s' if len(step.decisions) > 1 else ''}"
    return "; ".join(map(describe, step.decisions))


def match_in_words(pair: GraphPair, decision: Decision) -> str:
    source = pair.source.entities.label_of(decision.source)
    if not decision.target:
        return f"{source}: {decision.verdict}"
    return f"{decision.verdict} {source} ↔ {pair.target.entities.label_of(decision.target)}"
