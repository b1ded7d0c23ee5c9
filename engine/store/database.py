"""The workspace's database. Its tables are append-only logs: a change of mind is a new entry."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sql

from ..errors import LinkLensError
from .workspace import database_path

SCHEMA = sql.MetaData()
SCHEMA_VERSION = "1"  # the last of migrations/versions
SECONDS_TO_WAIT = 30  # for another writer

Entries = Mapping[sql.Table, Sequence[Mapping[str, object]]]


class Overtaken(Exception):
    """Another writer has taken the place in the log that these entries were meant for."""


def log_table(name: str, *parts: sql.schema.SchemaItem) -> sql.Table:
    return sql.Table(
        name,
        SCHEMA,
        sql.Column("id", sql.Integer, primary_key=True),
        sql.Column("dataset", sql.Text, nullable=False),
        *parts,
        sql.Column("recorded_at", sql.DateTime(timezone=True), nullable=False),
    )


def text_columns(*names: str) -> list[sql.Column[str]]:
    return [sql.Column(name, sql.Text, nullable=False) for name in names]


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        # The driver's own transactions would leave a migration's statements outside them.
        self._engine = sql.create_engine(
            sql.URL.create("sqlite", database=str(path)),
            poolclass=sql.NullPool,
            connect_args={"isolation_level": None, "timeout": SECONDS_TO_WAIT},
        )

    def append(self, dataset: str, entries: Entries) -> None:
        """Commit all of the entries, or none."""
        shared = {"dataset": dataset, "recorded_at": datetime.now(UTC)}
        with self._transaction("BEGIN IMMEDIATE") as connection:
            if _version(connection) != SCHEMA_VERSION:
                self._migrate(connection)
            try:
                for table, rows in entries.items():
                    if rows:
                        connection.execute(table.insert(), [{**row, **shared} for row in rows])
            except sql.exc.IntegrityError as error:
                raise Overtaken from error

    def entries(self, table: sql.Table, dataset: str, *conditions: Any) -> Sequence[sql.Row[Any]]:
        """Oldest first. Reading creates nothing, so a read-only app needs no workspace."""
        if not self.path.exists():
            return []
        query = table.select().where(table.c.dataset == dataset, *conditions).order_by(table.c.id)
        with self._transaction("BEGIN") as connection:
            if (version := _version(connection)) in (None, SCHEMA_VERSION):
                return connection.execute(query).all() if version else []
        self.append(dataset, {})  # which migrates
        return self.entries(table, dataset, *conditions)

    def _migrate(self, connection: sql.Connection) -> None:
        from alembic import command, config, util  # slow to import, and seldom needed

        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", f"{__package__}:migrations")
        try:
            command.upgrade(settings, "head")
        except util.CommandError as error:
            raise LinkLensError(f"A newer LinkLens has written {self.path}. Upgrade LinkLens.") from error

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sql.Connection]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self._engine.begin() as connection:
                connection.exec_driver_sql(begin)
                yield connection
        except (OSError, sql.exc.DatabaseError) as error:
            cause = getattr(error, "orig", error)
            raise LinkLensError(
                f"Cannot use the database {self.path}: {cause}. Check the file and the disk."
            ) from error


def _version(connection: sql.Connection) -> str | None:
    if not sql.inspect(connection).has_table("alembic_version"):
        return None
    return connection.execute(sql.text("SELECT version_num FROM alembic_version")).scalar()


def workspace_database() -> Database:
    return Database(database_path())
