"""Verdicts on facts move into the decision log, one step for each, so that they can be undone."""

import json
from collections import Counter

import sqlalchemy as sql
from alembic import op

revision, down_revision = "3", "2"


def upgrade() -> None:
    connection = op.get_bind()
    old, steps, decisions = (
        sql.Table(name, sql.MetaData(), autoload_with=connection)
        for name in ("fact_decisions", "decision_steps", "decisions")
    )
    taken = Counter[str]()
    for row in connection.execute(old.select().order_by(old.c.id)).all():
        taken[row.dataset] += 1
        shared = {
            "dataset": f"{row.dataset}\x1ffacts",
            "curator": row.curator,
            "recorded_at": row.recorded_at,
        }
        connection.execute(steps.insert(), shared | {"number": taken[row.dataset], "action": "review"})
        fact = {"source": json.dumps([row.head, row.relation], ensure_ascii=False), "target": row.tail}
        verdict = {"step": taken[row.dataset], "verdict": row.verdict, "day": row.recorded_at.date()}
        rest = {"method": "manual", "note": "", "model": "", "cardinality": "many-to-many"}
        connection.execute(decisions.insert(), shared | fact | verdict | rest)
    op.drop_table("fact_decisions")
