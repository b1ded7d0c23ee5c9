"""An audit is stored when it begins, so that it outlasts its page."""

import sqlalchemy as sql
from alembic import op

revision, down_revision = "5", "4"


def upgrade() -> None:
    op.create_table(
        "audits",
        sql.Column("id", sql.Integer, primary_key=True),
        *(sql.Column(name, sql.Text, nullable=False) for name in ("dataset", "model", "ranker")),
        sql.Column("step", sql.Integer, nullable=False),
        sql.Column("threshold", sql.Double, nullable=False),
        sql.Column("size", sql.Integer, nullable=False),
        sql.Column("recorded_at", sql.DateTime(timezone=True), nullable=False),
    )
