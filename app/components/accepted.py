"""The facts that the user has accepted, and taking them away."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from linklens.engine import LinkLensError
from linklens.engine.results import Completion
from linklens.engine.store.fact_log import Fact

from .. import downloads, wording
from ..access import is_read_only
from . import actions, store, text
from .asking import Asking


def facts(asking: Asking) -> list[Fact]:
    return store.relations().accepted(asking.dataset)


def decide(asking: Asking, rows: Sequence[Completion], accept: bool) -> None:
    named = [(head, relation, tail) for head, relation, tail in map(asking.fact_of, rows) if relation]
    if len(named) < len(rows):
        raise LinkLensError("A fact needs a relation. Give yours a name, on the left, then accept it.")
    store.relations_to_write().decide(asking.dataset, named, accept)


def listing(asking: Asking) -> None:
    kept = facts(asking)
    if not kept:
        text.line("Facts that you accept are kept here, ready to download and train on.", "lead")
        return
    entities, relations = asking.graph.entities, asking.graph.relations
    table = pd.DataFrame(
        [(entities.label_of(h), relations.label_of(r), entities.label_of(t)) for h, r, t in kept],
        columns=["Head", "Relation", "Tail"],
    )
    # A selection is only a position, so each different list gets a table of its own.
    selection = st.dataframe(table, hide_index=True, key=f"accepted-{hash(tuple(kept))}", on_select="rerun")
    chosen = [kept[at] for at in selection["selection"]["rows"]]
    with st.container(horizontal=True, vertical_alignment="center"):
        name = f"{asking.dataset}-accepted.tsv"
        st.download_button(
            "Download triples", downloads.triples_tsv(kept), name, on_click="ignore", type="primary"
        )
        st.button(
            "Withdraw selected",
            disabled=not chosen or is_read_only(),
            on_click=actions.reporting_at(
                "accepted", lambda: store.relations_to_write().decide(asking.dataset, chosen, False)
            ),
        )
        text.line(f"{wording.count(len(kept), 'fact')} accepted for {asking.dataset}.", "note")
    actions.show_refusal("accepted")
