"""Curators' decisions about matches, keyed by dataset name and entity identifiers."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal

import sqlalchemy as sql

from .database import Database, log_table, text_columns

Verdict = Literal["accepted", "rejected", "withdrawn"]

_DECISIONS = log_table(
    "decisions",
    *text_columns("source", "target", "verdict"),
    sql.Column("revision", sql.Integer, nullable=False),  # counts the entries about this source
    # Of two writers who saw the same state, the database lets one through.
    sql.UniqueConstraint("dataset", "source", "revision"),
)


@dataclass
class Standing:
    """Where the decisions about one source stand."""

    revision: int = 0
    accepted: str | None = None
    rejected: set[str] = field(default_factory=set)

    def verdict_on(self, target: str) -> Verdict | None:
        return "accepted" if target == self.accepted else "rejected" if target in self.rejected else None

    def apply(self, target: str, verdict: Verdict) -> None:
        """A source has one partner, so accepting a target replaces an earlier acceptance."""
        self.revision += 1
        self.rejected.discard(target)
        if self.accepted == target:
            self.accepted = None
        if verdict == "accepted":
            self.accepted = target
        elif verdict == "rejected":
            self.rejected.add(target)


class DecisionLog:
    def __init__(self, database: Database) -> None:
        self.database = database

    def record(self, dataset: str, source: str, target: str, verdict: Verdict, seen_revision: int) -> None:
        """Commit a decision, provided that nothing was decided about the source since the curator saw it."""
        entry = {"source": source, "target": target, "verdict": verdict, "revision": seen_revision + 1}
        self.database.append(_DECISIONS, dataset, [entry])

    def standings(self, dataset: str) -> defaultdict[str, Standing]:
        """By source."""
        standings: defaultdict[str, Standing] = defaultdict(Standing)
        for entry in self.database.entries(_DECISIONS, dataset):
            standings[entry.source].apply(entry.target, entry.verdict)
        return standings
