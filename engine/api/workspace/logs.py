"""A dataset's accepted facts and saved relations, and the database that holds them."""

from collections.abc import Sequence

from ...graph.vocabulary import tidy
from ...store.copy_to_postgres import move_database as move_database  # for the command, so it is unguarded
from ...store.database import workspace_database
from ...store.decision_log import DecisionLog
from ...store.fact_log import FactIds, RelationLog, SavedRelation
from . import require_permission


def accepted_facts(dataset: str) -> list[FactIds]:
    return RelationLog(workspace_database()).accepted(dataset)


def decide_facts(dataset: str, curator: str, facts: Sequence[FactIds], accept: bool) -> None:
    """Accept the facts, or withdraw them."""
    _to_write(curator).decide(dataset, facts, accept)


def saved_relations(dataset: str) -> dict[str, SavedRelation]:
    return RelationLog(workspace_database()).saved(dataset)


def save_relation(dataset: str, curator: str, name: str, relation: SavedRelation) -> None:
    _to_write(curator).save(dataset, name, relation)


def delete_relation(dataset: str, curator: str, name: str) -> None:
    _to_write(curator).delete(dataset, name)


def has_decisions(dataset: str) -> bool:
    return bool(accepted_facts(dataset) or DecisionLog(workspace_database(), dataset).state().steps)


def check_database_url() -> None:
    workspace_database()


def _to_write(curator: str) -> RelationLog:
    require_permission()
    return RelationLog(workspace_database(), tidy(curator))
