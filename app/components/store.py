"""The workspace's logs."""

from linklens.engine.store.database import Database
from linklens.engine.store.decisions import DecisionLog
from linklens.engine.store.relations import RelationLog
from linklens.engine.store.workspace import database_path


def decisions() -> DecisionLog:
    return DecisionLog(Database(database_path()))


def relations() -> RelationLog:
    return RelationLog(Database(database_path()))
