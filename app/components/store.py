"""The logs, as this visitor may use them."""

from pathlib import Path

import streamlit as st

from linklens.engine import LinkLensError
from linklens.engine.store.database import workspace_database
from linklens.engine.store.decision_log import DecisionLog
from linklens.engine.store.fact_log import RelationLog

from ..access import is_read_only
from . import visitor


def decisions(dataset: str) -> DecisionLog:
    return _decisions(workspace_database().place, dataset)


def relations() -> RelationLog:
    return RelationLog(workspace_database(), visitor.name())


def relations_to_write() -> RelationLog:
    require_writable()
    return relations()


def require_writable() -> None:
    """A disabled button is no guard: a browser can send its click all the same."""
    if is_read_only():
        raise LinkLensError("This app is read-only, so it stores nothing.")


@st.cache_resource(max_entries=16, show_spinner=False)
def _decisions(place: Path | str, dataset: str) -> DecisionLog:
    """Kept, because it remembers what it has read."""
    return DecisionLog(workspace_database(), dataset)
