"""The facts that the user has accepted, and taking them away."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from linklens.engine import LinkLensError
from linklens.engine.api import completion, downloads
from linklens.engine.api.results import Completion, FactIds, Verdict
from linklens.engine.api.workspace import is_read_only, logs

from ... import wording
from ..widgets import actions, text, visitor
from .state import CompleteState, PairIds


def facts(state: CompleteState) -> list[FactIds]:
    return list(state.saved.verdicts.accepted)


def decide(state: CompleteState, rows: Sequence[Completion], verdict: Verdict) -> None:
    named = [(head, relation, tail) for head, relation, tail in map(state.fact_of, rows) if relation]
    if len(named) < len(rows):
        raise LinkLensError("A fact needs a relation.", "Give yours a name, on the left, then accept it.")
    logs.decide_facts(state.dataset, visitor.name(), dict.fromkeys(named, verdict), state.saved.new_entities)
    if verdict == "accepted" and (mistaken := [(row.head, row.tail) for row in rows if row.wrong]):
        state.teach(drop=mistaken)
    st.session_state["just-decided"] = (state.dataset, named[0], verdict) if len(named) == 1 else None


def mark_wrong(state: CompleteState, pair: PairIds) -> None:
    """The later verdict replaces the earlier, so an accepted answer is withdrawn."""
    if (fact := (pair[0], state.fact_relation or "", pair[1])) in state.saved.verdicts.accepted:
        _withdraw(state, [fact])
    state.teach(wrong=[pair])


def last_verdict(state: CompleteState) -> None:
    """A fact moves or leaves the list once it is judged, so a line says where it went."""
    dataset, fact, verdict = st.session_state.get("just-decided") or (None, ("", "", ""), "")
    if dataset != state.dataset or fact not in getattr(state.saved.verdicts, verdict, ()):
        return
    words = completion.in_words(state.model, fact)
    outcome = (
        "The model now reads it as a fact." if verdict == "accepted" else "It will not be offered again."
    )
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        text.line(f"{verdict.capitalize()}: {words}. {outcome}", "notice")
        st.button(
            "Undo",
            f"undo-{fact!r}",
            on_click=actions.reporting_at("answers", _withdraw),
            args=[state, [fact]],
        )


def _withdraw(state: CompleteState, chosen: Sequence[FactIds]) -> None:
    logs.decide_facts(state.dataset, visitor.name(), dict.fromkeys(chosen, "withdrawn"))


def listing(state: CompleteState) -> None:
    kept = facts(state)
    if not kept:
        text.line(
            "Facts that you accept are kept here. The model reads them at once, and you can download them.",
            "lead",
        )
        return
    text.notices(state.saved.notes_on_verdicts)
    entities, relations = state.entities, state.relations
    table = pd.DataFrame(
        [(entities.label_of(h), relations.label_of(r), entities.label_of(t)) for h, r, t in kept],
        columns=["Subject", "Relation", "Object"],
    )
    # A selection is only a position, so each different list gets a table of its own.
    selection = st.dataframe(table, hide_index=True, key=f"accepted-{hash(tuple(kept))}", on_select="rerun")
    chosen = [kept[at] for at in selection["selection"]["rows"]]
    with st.container(horizontal=True, vertical_alignment="center"):
        name = f"{state.dataset}-accepted.tsv"
        st.download_button(
            "Download triples",
            lambda: downloads.triples_tsv(logs.fact_verdicts(state.dataset).accepted),
            name,
            on_click="ignore",
            type="primary",
        )
        st.button(
            "Withdraw selected",
            disabled=not chosen or is_read_only(),
            on_click=actions.reporting_at("accepted", lambda: _withdraw(state, chosen)),
        )
        text.line(f"{wording.count(len(kept), 'fact')} accepted for {state.dataset}.", "note")
    actions.show_refusal("accepted")
