"""A decision says whether its source or its target may have other partners. Earlier ones were one to one."""

import sqlalchemy as sql
from alembic import op

revision, down_revision = "2", "1"


def upgrade() -> None:
    op.add_column(
        "decisions", sql.Column("cardinality", sql.Text, nullable=False, server_default="one-to-one")
    )
