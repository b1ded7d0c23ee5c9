"""The workspace's logs."""

from pathlib import Path

import streamlit as st

from linklens.engine.store.database import Database
from linklens.engine.store.decisions import DecisionLog
from linklens.engine.store.relations import RelationLog
from linklens.engine.store.workspace import database_path


def decisions(dataset: str) -> DecisionLog:
    return _decisions(database_path(), dataset)


def relations() -> RelationLog:
    return RelationLog(Database(database_path()))


@st.cache_resource(max_entries=16, show_spinner=False)
def _decisions(path: Path, dataset: str) -> DecisionLog:
    """Kept, because it remembers what it has read."""
    return DecisionLog(Database(path), dataset)
