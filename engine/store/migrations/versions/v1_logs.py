"""The four logs."""

import sqlalchemy as sql
from alembic import op

revision, down_revision = "1", None


def upgrade() -> None:
    _log(
        "decision_steps",
        sql.Column("number", sql.Integer, nullable=False),
        *_texts("action", "curator"),
        sql.Column("undoes", sql.Integer),
        sql.UniqueConstraint("dataset", "number", name="one_step_at_a_time"),
    )
    _log(
        "decisions",
        sql.Column("step", sql.Integer, nullable=False),
        *_texts("source", "verdict", "method", "curator", "note", "model"),
        sql.Column("target", sql.Text),
        sql.Column("confidence", sql.Double),
        sql.Column("day", sql.Date),
    )
    op.create_index("decisions_by_step", "decisions", ["dataset", "step"])
    _log("saved_relations", *_texts("name", "curator"), sql.Column("definition", sql.JSON))
    _log("fact_decisions", *_texts("head", "relation", "tail", "verdict", "curator"))


def _log(name: str, *parts: sql.schema.SchemaItem) -> None:
    op.create_table(
        name,
        sql.Column("id", sql.Integer, primary_key=True),
        *_texts("dataset"),
        *parts,
        sql.Column("recorded_at", sql.DateTime(timezone=True), nullable=False),
    )


def _texts(*names: str) -> list[sql.Column[str]]:
    return [sql.Column(name, sql.Text, nullable=False) for name in names]
