"""Copying the logs from the workspace's SQLite file to PostgreSQL."""

from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sql

from ..errors import LinkLensError, UsageError, flagged
from . import audit_log, decision_log, relation_log, sign_out_log  # noqa: F401  each adds its tables to SCHEMA
from .database import SCHEMA, Database, workspace_database
from .workspace import database_path


@dataclass(frozen=True)
class Moved:
    copied: int  # entries, over all the logs
    already_there: int


def move_database(file: Path | None = None) -> Moved:
    """Copy all entries or none. A second run adds only what is new. The file stays, as a backup."""
    file, target = file or database_path(), workspace_database()
    if isinstance(target.place, Path):
        raise LinkLensError("There is nowhere to move to.", "Set DATABASE_URL to PostgreSQL's address.")
    if not file.is_file():
        raise LinkLensError(
            f"There is no database at {file}.", flagged("Set LINKLENS_WORKSPACE, or name the file.", "--from")
        )
    copied = already_there = 0
    # As a writer, so that no decision slips in between two of its tables.
    with Database(file).writing() as old, target.writing() as new:
        for table in SCHEMA.tables.values():
            for dataset in old.scalars(sql.select(table.c.dataset).distinct()).all():
                columns = (column for column in table.c if column.name != "id")
                query = sql.select(*columns).where(table.c.dataset == dataset).order_by(table.c.id)
                ours, theirs = ([dict(row) for row in each.execute(query).mappings()] for each in (old, new))
                if ours[: len(theirs)] != theirs[: len(ours)]:
                    raise UsageError(
                        f"PostgreSQL has other entries for the dataset {dataset!r}, so nothing was moved. "
                        "Move to an empty database, or merge with `linklens decisions export` and `import`."
                    )
                if rest := ours[len(theirs) :]:
                    new.execute(table.insert(), rest)
                copied, already_there = copied + len(rest), already_there + len(ours) - len(rest)
    return Moved(copied, already_there)
