"""The facts that the user has accepted, and taking them away."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from linklens.engine import LinkLensError
from linklens.engine.api import downloads
from linklens.engine.api.results import Completion, FactIds
from linklens.engine.api.workspace import is_read_only, logs

from ... import wording
from ..widgets import actions, text, visitor
from .state import CompleteState


def facts(state: CompleteState) -> list[FactIds]:
    return logs.accepted_facts(state.dataset)


def decide(state: CompleteState, rows: Sequence[Completion], accept: bool) -> None:
    named = [(head, relation, tail) for head, relation, tail in map(state.fact_of, rows) if relation]
    if len(named) < len(rows):
        raise LinkLensError("A fact needs a relation.", "Give yours a name, on the left, then accept it.")
    logs.decide_facts(state.dataset, visitor.name(), named, accept)


def listing(state: CompleteState) -> None:
    kept = facts(state)
    if not kept:
        text.line("Facts that you accept are kept here, ready to download and train on.", "lead")
        return
    entities, relations = state.entities, state.relations
    table = pd.DataFrame(
        [(entities.label_of(h), relations.label_of(r), entities.label_of(t)) for h, r, t in kept],
        columns=["Head", "Relation", "Tail"],
    )
    # A selection is only a position, so each different list gets a table of its own.
    selection = st.dataframe(table, hide_index=True, key=f"accepted-{hash(tuple(kept))}", on_select="rerun")
    chosen = [kept[at] for at in selection["selection"]["rows"]]
    with st.container(horizontal=True, vertical_alignment="center"):
        name = f"{state.dataset}-accepted.tsv"
        st.download_button(
            "Download triples", downloads.triples_tsv(kept), name, on_click="ignore", type="primary"
        )
        st.button(
            "Withdraw selected",
            disabled=not chosen or is_read_only(),
            on_click=actions.reporting_at(
                "accepted", lambda: logs.decide_facts(state.dataset, visitor.name(), chosen, False)
            ),
        )
        text.line(f"{wording.count(len(kept), 'fact')} accepted for {state.dataset}.", "note")
    actions.show_refusal("accepted")
