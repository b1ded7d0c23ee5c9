"""The audits that curators have begun. Their verdicts are ordinary steps of the decision log."""

from dataclasses import asdict, dataclass, fields

import sqlalchemy as sql

from .database import Database, log_table, text_columns

_AUDITS = log_table(
    "audits",
    *text_columns("model", "ranker"),
    sql.Column("step", sql.Integer, nullable=False),
    sql.Column("threshold", sql.Double, nullable=False),
    sql.Column("size", sql.Integer, nullable=False),
)


@dataclass(frozen=True)
class AuditPlan:
    """All that fixes an audit's matches and its draw."""

    model: str  # its fingerprint
    ranker: str
    step: int  # the decision log's last, when the audit began
    threshold: float
    size: int


class AuditLog:
    def __init__(self, database: Database, dataset: str) -> None:
        self.database, self.dataset = database, dataset

    def begin(self, plan: AuditPlan) -> None:
        self.database.append(self.dataset, {_AUDITS: [asdict(plan)]})

    def since(self, step: int, model: str) -> list[AuditPlan]:
        """The model's audits that began after that step, the oldest first."""
        rows = self.database.entries(_AUDITS, self.dataset, _AUDITS.c.model == model, _AUDITS.c.step >= step)
        return [AuditPlan(*(getattr(row, part.name) for part in fields(AuditPlan))) for row in rows]
