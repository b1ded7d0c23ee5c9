"""The sign-ins that their holders have ended."""

import sqlalchemy as sql
from alembic import op

revision, down_revision = "4", "3"


def upgrade() -> None:
    op.create_table(
        "sign_outs",
        sql.Column("id", sql.Integer, primary_key=True),
        sql.Column("dataset", sql.Text, nullable=False),
        sql.Column("recorded_at", sql.DateTime(timezone=True), nullable=False),
    )
