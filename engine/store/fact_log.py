"""Verdicts on facts. They are steps in a decision log, so they have its history and its undo.

A decision's source is the fact's head and relation, as JSON, and its target is the tail. If the fact makes
new entities, their ids follow the relation.
"""

import json
from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import date
from functools import lru_cache

from ..errors import LinkLensError
from ..graph.decision import Decision, FactIds, FactVerdicts, Verdict
from ..graph.vocabulary import tidy
from .database import Database
from .decision_log import STALE, shared_log
from .log_state import LogState, require_own

SUFFIX = "\x1ffacts"  # keeps these steps apart from the matches of a dataset with the same name


class FactLog:
    def __init__(self, database: Database, dataset: str) -> None:
        self.steps = shared_log(database, dataset + SUFFIX)

    def verdicts(self) -> FactVerdicts:
        return verdicts_in(self.steps.state())

    def decide(
        self,
        curator: str,
        verdicts: Mapping[FactIds, Verdict],
        note: str = "",
        new_entities: Collection[str] = (),
        seen: Mapping[FactIds, Decision] | None = None,
    ) -> bool:
        """Store them as one step, and say if any was new. One that stands stays its first curator's.

        seen: the verdicts that stood when the page was drawn. A newer one is not replaced.
        """

        def changes(state: LogState) -> list[Decision]:
            found, standing, to_make = [], in_force(state), set(new_entities) - _made(state)
            for (head, relation, tail), verdict in verdicts.items():
                earlier = standing.get((head, relation, tail))
                new = sorted(to_make & {head, tail}) if verdict == "accepted" else []
                if verdict == (earlier.verdict if earlier else "withdrawn") and not new:
                    continue
                if earlier:
                    require_own(curator, earlier.curator, f"{earlier.verdict} that fact")
                    if seen is not None and seen.get((head, relation, tail)) != earlier:
                        raise LinkLensError(STALE, "Look again, then decide.")
                source = json.dumps([head, relation, *new], ensure_ascii=False)
                decision = Decision(source, tail, verdict, curator=curator, note=tidy(note), day=date.today())
                found.append(replace(decision, cardinality="many-to-many"))
            if tidy(note) and not found:
                raise LinkLensError("That verdict stands already, and a note goes only with a new one.")
            return found

        return bool(self.steps.record("review", curator, changes))


def fact_of(decision: Decision) -> FactIds:
    head, relation, *_ = json.loads(decision.source)
    return head, relation, decision.target or ""


@lru_cache(8)
def in_force(state: LogState) -> Mapping[FactIds, Decision]:
    """Each fact's standing verdict, in the order in which the facts were first judged."""
    steps = (step for step in state.steps if step.number not in state.undone)
    latest = {fact_of(decision): decision for step in steps for decision in step.decisions}
    return {fact: decision for fact, decision in latest.items() if decision.verdict != "withdrawn"}


def verdicts_in(state: LogState) -> FactVerdicts:
    standing = in_force(state).items()
    accepted, rejected = (
        tuple(fact for fact, own in standing if own.verdict == verdict)
        for verdict in ("accepted", "rejected")
    )
    return FactVerdicts(accepted, rejected, tuple(sorted(_made(state))))


@lru_cache(8)
def _made(state: LogState) -> frozenset[str]:
    """The entities that curators have made. One outlasts the fact that made it, since it may have others."""
    return frozenset(name for source in state.standings for name in json.loads(source)[2:])
