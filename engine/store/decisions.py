"""Curators' decisions about matches: an append-only log, keyed by dataset name and entity identifiers."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import sqlalchemy as sql

from ..errors import LinkLensError

Verdict = Literal["accepted", "rejected", "withdrawn"]

_SCHEMA = sql.MetaData()
_DECISIONS = sql.Table(
    "decisions",
    _SCHEMA,
    sql.Column("id", sql.Integer, primary_key=True),
    sql.Column("dataset", sql.Text, nullable=False),
    sql.Column("source", sql.Text, nullable=False),
    sql.Column("revision", sql.Integer, nullable=False),  # counts the entries about this source
    sql.Column("target", sql.Text, nullable=False),
    sql.Column("verdict", sql.Text, nullable=False),
    sql.Column("decided_at", sql.DateTime(timezone=True), nullable=False),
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
    def __init__(self, path: Path) -> None:
        self.path = path
        self._engine = sql.create_engine(sql.URL.create("sqlite", database=str(path)))

    def record(self, dataset: str, source: str, target: str, verdict: Verdict, seen_revision: int) -> None:
        """Commit a decision, provided that nothing was decided about the source since the curator saw it."""
        entry = _DECISIONS.insert().values(
            dataset=dataset,
            source=source,
            revision=seen_revision + 1,
            target=target,
            verdict=verdict,
            decided_at=datetime.now(UTC),
        )
        with self._transaction() as connection:
            _SCHEMA.create_all(connection)
            try:
                connection.execute(entry)
            except sql.exc.IntegrityError as error:
                raise LinkLensError(
                    "Not saved: this entity was decided on since the page showed it. Look again, then decide."
                ) from error

    def standings(self, dataset: str) -> defaultdict[str, Standing]:
        """By source. Reading creates nothing, so a read-only app needs no workspace."""
        standings: defaultdict[str, Standing] = defaultdict(Standing)
        if not self.path.exists():
            return standings
        columns = _DECISIONS.c
        entries = sql.select(columns.source, columns.target, columns.verdict).where(
            columns.dataset == dataset
        )
        with self._transaction() as connection:
            if sql.inspect(connection).has_table(_DECISIONS.name):
                for source, target, verdict in connection.execute(entries.order_by(columns.revision)):
                    standings[source].apply(target, verdict)
        return standings

    @contextmanager
    def _transaction(self) -> Iterator[sql.Connection]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self._engine.begin() as connection:
                yield connection
        except (OSError, sql.exc.DatabaseError) as error:
            cause = getattr(error, "orig", error)
            raise LinkLensError(
                f"Cannot use the decision log {self.path}: {cause}. Check the file and the disk."
            ) from error
