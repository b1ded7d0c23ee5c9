"""Choosing the relation: one of the graph's, a new one, or one saved earlier."""

import streamlit as st

from linklens.engine import LinkLensError
from linklens.engine.api import completion
from linklens.engine.api.data import tidy
from linklens.engine.api.results import SavedRelation
from linklens.engine.api.workspace import is_read_only, logs

from ... import wording
from ..widgets import actions, pickers, text, url, visitor
from .state import CompleteState, put_examples_in_url


def start_from(state: CompleteState, relation: str | None) -> None:
    url.update(relation=relation, name=None)
    if state.few_shot and relation:
        put_examples_in_url(completion.examples_of(state.model, SavedRelation(relation, [], [])), [])


def picker(state: CompleteState) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        pickers.item(
            "Relation",
            state.relations,
            state.relation,
            lambda relation: start_from(state, relation),
            placeholder="Your own, or start from one",
        )
        if state.few_shot:
            st.button("New", on_click=_start_afresh, help="Invent a relation, from no references.")


def record(state: CompleteState) -> None:
    """How far to trust the answers: what the model did on this relation's test facts."""
    assert state.relation
    facts = completion.fact_counts(state.model)[state.relation]
    words = f"The data has {wording.count(facts, 'fact')} of this relation."
    evaluation = state.saved.summary.evaluation
    for each in evaluation.by_relation if evaluation else []:
        if each.relation == state.relation:
            first, top_ten = (each.results[state.ranker][name] for name in ("hits@1", "hits@10"))
            words += (
                f" In {each.queries:,} test questions, {wording.ranker(state.ranker)} put the answer "
                f"first {first:.0%} of the time, and in its top ten {top_ten:.0%}."
            )
    text.line(words, "note")


def saving(state: CompleteState) -> None:
    saved, name = logs.saved_relations(state.dataset), url.get("name")

    def save() -> None:
        typed = tidy(st.session_state["name"])
        # A name typed and a button pressed arrive together, so the button may not have said "Replace".
        if typed in logs.saved_relations(state.dataset) and not (typed == name and name in saved):
            raise LinkLensError(f"{typed!r} is taken.", "Choose another name, or press Replace.")
        logs.save_relation(state.dataset, visitor.name(), typed, state.taught)

    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        st.session_state["name"] = name or ""
        st.text_input(
            "Name",
            key="name",
            placeholder="What you call this relation",
            on_change=lambda: url.update(name=tidy(st.session_state["name"])),
        )
        is_saved = saved.get(name or "") == state.taught
        st.button(
            "Saved" if is_saved else "Replace" if name in saved else "Save",
            disabled=is_saved or is_read_only(),
            on_click=actions.reporting_at("saving", save),
        )
    if saved:
        with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
            opened = name if name in saved else None
            opener = actions.reporting_at("saving", lambda chosen: _open(state, chosen))
            pickers.select("Saved relations", list(saved), opened, str, opener, placeholder="Open one")
            st.button(
                "Delete",
                key=f"delete-{opened!r}",
                disabled=opened is None or is_read_only(),
                on_click=actions.reporting_at("saving", logs.delete_relation),
                args=[state.dataset, visitor.name(), opened],
            )
    actions.show_refusal("saving")
    if is_read_only():
        text.line("This app is read-only, so it saves nothing. This page's link keeps your examples.", "note")


def _start_afresh() -> None:
    url.update(relation=None, name=None)
    put_examples_in_url([], [])


def _open(state: CompleteState, name: str | None) -> None:
    if name is None:
        return
    usable, notes = completion.open_saved(state.model, name)
    url.update(relation=usable.relation, name=name)
    put_examples_in_url(usable.references, usable.wrong)
    if notes:
        raise LinkLensError(*notes)
