"""A dataset's verdicts on facts and its saved relations, and the database that holds them."""

from collections.abc import Collection, Mapping

from ...graph.decision import FactIds, FactVerdicts, Verdict
from ...graph.vocabulary import tidy
from ...store.copy_to_postgres import move_database as move_database  # for the command, so it is unguarded
from ...store.database import workspace_database
from ...store.decision_log import DecisionLog
from ...store.fact_log import FactLog
from ...store.relation_log import RelationLog, SavedRelation
from . import require_permission


def fact_verdicts(dataset: str) -> FactVerdicts:
    return FactLog(workspace_database(), dataset).verdicts()


def decide_facts(
    dataset: str, curator: str, verdicts: Mapping[FactIds, Verdict], new_entities: Collection[str] = ()
) -> None:
    """new_entities: those of a what-if, which the facts may name although the data lacks them."""
    require_permission()
    log = FactLog(workspace_database(), dataset)
    log.decide(tidy(curator), verdicts, new_entities=set(map(tidy, new_entities)))


def saved_relations(dataset: str) -> dict[str, SavedRelation]:
    return RelationLog(workspace_database()).saved(dataset)


def save_relation(dataset: str, curator: str, name: str, relation: SavedRelation) -> None:
    _to_write(curator).save(dataset, name, relation)


def delete_relation(dataset: str, curator: str, name: str) -> None:
    _to_write(curator).delete(dataset, name)


def has_decisions(dataset: str) -> bool:
    return bool(fact_verdicts(dataset) or DecisionLog(workspace_database(), dataset).state().steps)


def check_database_url() -> None:
    workspace_database()


def _to_write(curator: str) -> RelationLog:
    require_permission()
    return RelationLog(workspace_database(), tidy(curator))
