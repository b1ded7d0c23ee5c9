"""The workspace's database. Its tables are append-only logs: a change of mind is a new entry."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sql

from ..errors import LinkLensError

_SCHEMA = sql.MetaData()


def log_table(name: str, *parts: sql.schema.SchemaItem) -> sql.Table:
    return sql.Table(
        name,
        _SCHEMA,
        sql.Column("id", sql.Integer, primary_key=True),
        sql.Column("dataset", sql.Text, nullable=False),
        *parts,
        sql.Column("decided_at", sql.DateTime(timezone=True), nullable=False),
    )


def text_columns(*names: str) -> list[sql.Column[str]]:
    return [sql.Column(name, sql.Text, nullable=False) for name in names]


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._engine = sql.create_engine(sql.URL.create("sqlite", database=str(path)), poolclass=sql.NullPool)

    def append(self, table: sql.Table, dataset: str, entries: Sequence[Mapping[str, object]]) -> None:
        """Commit all of the entries, or none."""
        if not entries:
            return
        shared = {"dataset": dataset, "decided_at": datetime.now(UTC)}
        with self._transaction() as connection:
            _SCHEMA.create_all(connection)
            try:
                connection.execute(table.insert(), [{**entry, **shared} for entry in entries])
            except sql.exc.IntegrityError as error:
                raise LinkLensError(
                    "Not saved: this was decided on since the page showed it. Look again, then decide."
                ) from error

    def entries(self, table: sql.Table, dataset: str) -> Sequence[sql.Row[Any]]:
        """Oldest first. Reading creates nothing, so a read-only app needs no workspace."""
        if not self.path.exists():
            return []
        with self._transaction() as connection:
            if not sql.inspect(connection).has_table(table.name):
                return []
            return connection.execute(
                table.select().where(table.c.dataset == dataset).order_by(table.c.id)
            ).all()

    @contextmanager
    def _transaction(self) -> Iterator[sql.Connection]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self._engine.begin() as connection:
                yield connection
        except (OSError, sql.exc.DatabaseError) as error:
            cause = getattr(error, "orig", error)
            raise LinkLensError(
                f"Cannot use the database {self.path}: {cause}. Check the file and the disk."
            ) from error
