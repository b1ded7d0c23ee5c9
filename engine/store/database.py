"""The database, SQLite or PostgreSQL. Its tables are append-only logs: a change of mind is a new entry."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

import sqlalchemy as sql

from ..errors import LinkLensError
from .workspace import database_path

SCHEMA = sql.MetaData()
SCHEMA_VERSION = "5"  # the last of migrations/versions
SECONDS_TO_WAIT = 30  # for another writer
SECONDS_TO_CONNECT = 5
_WRITERS_LOCK = 0x4C696E6B  # any number, among PostgreSQL's advisory locks

Entries = Mapping[sql.Table, Sequence[Mapping[str, object]]]


class Overtaken(Exception):
    """Another writer has taken the place in the log that these entries were meant for."""


class _Moment(sql.TypeDecorator[datetime]):
    """A time in UTC. SQLite forgets the zone, and PostgreSQL answers in its own."""

    impl, cache_ok = sql.DateTime(timezone=True), True

    def process_result_value(self, value: datetime | None, dialect: sql.Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


def log_table(name: str, *parts: sql.schema.SchemaItem) -> sql.Table:
    return sql.Table(
        name,
        SCHEMA,
        sql.Column("id", sql.Integer, primary_key=True),
        sql.Column("dataset", sql.Text, nullable=False),
        *parts,
        sql.Column("recorded_at", _Moment, nullable=False),
    )


def text_columns(*names: str) -> list[sql.Column[str]]:
    return [sql.Column(name, sql.Text, nullable=False) for name in names]


class Database:
    def __init__(self, place: Path | str) -> None:
        """The place is a SQLite file, or PostgreSQL's URL."""
        self.place = place
        self._engine = _sqlite(place) if isinstance(place, Path) else _postgres(place)

    def __str__(self) -> str:
        """A URL holds a password, and messages reach visitors."""
        return str(self.place) if isinstance(self.place, Path) else "at DATABASE_URL"

    def append(self, dataset: str, entries: Entries) -> None:
        """Commit all of the entries, or none."""
        shared = {"dataset": dataset, "recorded_at": datetime.now(UTC)}
        with self.writing() as connection:
            try:
                for table, rows in entries.items():
                    if rows:
                        connection.execute(table.insert(), [{**row, **shared} for row in rows])
            except sql.exc.IntegrityError as error:
                raise Overtaken from error

    def entries(self, table: sql.Table, dataset: str, *conditions: Any) -> Sequence[sql.Row[Any]]:
        """The entries, oldest first. Reading creates nothing, so a read-only app needs no workspace."""
        if isinstance(self.place, Path) and not self.place.exists():
            return []
        query = table.select().where(table.c.dataset == dataset, *conditions).order_by(table.c.id)
        with self._transaction(to_write=False) as connection:
            if (version := _version(connection)) in (None, SCHEMA_VERSION):
                return connection.execute(query).all() if version else []
        self.append(dataset, {})  # which migrates
        return self.entries(table, dataset, *conditions)

    @contextmanager
    def writing(self) -> Iterator[sql.Connection]:
        """One writer at a time, so that the order of the ids is the order of the commits."""
        with self._transaction(to_write=True) as connection:
            if _version(connection) != SCHEMA_VERSION:
                self._migrate(connection)
            yield connection

    def close(self) -> None:
        self._engine.dispose()

    def _migrate(self, connection: sql.Connection) -> None:
        from alembic import command, config, util  # slow to import, and seldom needed

        options = {"connection": connection, "version_table": version_table(connection)}
        settings = config.Config(attributes=options)
        settings.set_main_option("script_location", f"{__package__}:migrations")
        try:
            command.upgrade(settings, "head")
        except util.CommandError as error:
            raise LinkLensError(
                f"A newer LinkLens has written the database {self}.", "Upgrade LinkLens."
            ) from error

    @contextmanager
    def _transaction(self, to_write: bool) -> Iterator[sql.Connection]:
        try:
            if isinstance(self.place, Path):
                self.place.parent.mkdir(parents=True, exist_ok=True)
            with self._engine.begin() as connection:
                if isinstance(self.place, Path):
                    connection.exec_driver_sql("BEGIN IMMEDIATE" if to_write else "BEGIN")
                elif to_write:
                    connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{SECONDS_TO_WAIT}s'")
                    connection.execute(sql.select(sql.func.pg_advisory_xact_lock(_WRITERS_LOCK)))
                yield connection
        except (OSError, sql.exc.DBAPIError, sql.exc.TimeoutError) as error:
            raise LinkLensError(self._trouble(error)) from error

    def _trouble(self, error: Exception) -> str:
        cause = str(getattr(error, "orig", error))
        if isinstance(self.place, Path):
            return f"Cannot use the database {self}: {cause}. Check the file and the disk."
        # The driver's words for a failed connection give the host's address, before the cause.
        cause = cause.partition("\n")[0].rpartition(": ")[2].strip().rstrip(".")
        state = "is down or out of reach" if isinstance(error, sql.exc.OperationalError) else "gave an error"
        return f"The database {state}: {cause}. Try again soon, or check DATABASE_URL."


def workspace_database() -> Database:
    return _shared(os.environ.get("DATABASE_URL", "").strip() or database_path())


@lru_cache(4)
def _shared(place: Path | str) -> Database:
    """Each database is opened once, so that its connections are reused."""
    return Database(place)


def _sqlite(path: Path) -> sql.Engine:
    # The driver's own transactions would leave a migration's statements outside them.
    options = {"isolation_level": None, "timeout": SECONDS_TO_WAIT}
    url = sql.URL.create("sqlite", database=str(path))
    return sql.create_engine(url, poolclass=sql.NullPool, connect_args=options)


def _postgres(address: str) -> sql.Engine:
    try:
        url = sql.make_url(address)
    except (sql.exc.ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
        raise LinkLensError(
            "DATABASE_URL is not PostgreSQL's.", "Write it as postgresql://user:password@host/name."
        )
    patience = {"connect_timeout": SECONDS_TO_CONNECT, "tcp_user_timeout": 2000 * SECONDS_TO_CONNECT}
    query = {name: str(value) for name, value in patience.items()} | dict(url.query)
    url = url.set(drivername="postgresql+psycopg", query=query)
    try:
        # No prepared statements, which a host's connection pooler may not keep.
        return sql.create_engine(
            url, pool_pre_ping=True, max_overflow=5, connect_args={"prepare_threshold": None}
        )
    except ImportError as error:
        raise LinkLensError(
            "DATABASE_URL needs the `postgres` extra.", "Install `psycopg[binary]` with pip."
        ) from error


def version_table(connection: sql.Connection) -> str:
    """The table that holds the schema's revision. In PostgreSQL, Alembic's usual one may be another app's.

    A file, and a database that 0.1.0 set up, keep the usual one. There 0.1.0 sees that they are too new.
    """
    has_table, own = sql.inspect(connection).has_table, "linklens_version"
    if connection.dialect.name == "postgresql" and (has_table(own) or not has_table("decision_steps")):
        return own
    return "alembic_version"


def _version(connection: sql.Connection) -> str | None:
    if not sql.inspect(connection).has_table(table := version_table(connection)):
        return None
    return connection.execute(sql.text(f"SELECT version_num FROM {table}")).scalar()
