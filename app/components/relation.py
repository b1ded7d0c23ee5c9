"""Choosing the relation: one of the graph's, a new one, or one saved earlier."""

import streamlit as st

from linklens.engine import LinkLensError
from linklens.engine.completion.fsrl.topics import DEFAULT_SHOTS, suggested_pairs
from linklens.engine.graph.vocabulary import tidy
from linklens.engine.store.fact_log import SavedRelation

from .. import wording
from ..access import is_read_only
from . import actions, link, pickers, store, text
from .asking import Asking, link_examples


def start_from(asking: Asking, relation: str | None) -> None:
    link.update(relation=relation, name=None)
    if asking.few_shot and relation:
        ids = asking.graph.entities.ids
        pairs = suggested_pairs(asking.graph, asking.graph.relations.find(relation))[:DEFAULT_SHOTS]
        link_examples([(ids[head], ids[tail]) for head, tail in pairs], [])


def picker(asking: Asking) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        pickers.item(
            "Relation",
            asking.graph.relations,
            asking.relation,
            lambda relation: start_from(asking, relation),
            placeholder="Your own, or start from one",
        )
        if asking.few_shot:
            st.button("New", on_click=_start_afresh, help="Invent a relation, from no references.")


def record(asking: Asking) -> None:
    """How far to trust the answers: what the model did on this relation's test facts."""
    assert asking.relation
    facts = len(asking.graph.where(relation=asking.graph.relations.find(asking.relation)))
    words = f"The data has {wording.count(facts, 'fact')} of this relation."
    evaluation = asking.entry.summary().evaluation
    for each in evaluation.by_relation if evaluation else []:
        if each.relation == asking.relation:
            first, top_ten = (each.results[asking.ranker][name] for name in ("hits@1", "hits@10"))
            words += (
                f" In {each.queries:,} test questions, {wording.ranker(asking.ranker)} put the answer "
                f"first {first:.0%} of the time, and in its top ten {top_ten:.0%}."
            )
    text.line(words, "note")


def saving(asking: Asking) -> None:
    saved, name = store.relations().saved(asking.dataset), link.get("name")
    current = SavedRelation(asking.relation, list(asking.references), list(asking.wrong))

    def save() -> None:
        typed = tidy(st.session_state["name"])
        # A name typed and a button pressed arrive together, so the button may not have said "Replace".
        if typed in store.relations().saved(asking.dataset) and not (typed == name and name in saved):
            raise LinkLensError(f"{typed!r} is taken. Choose another name, or press Replace.")
        store.relations_to_write().save(asking.dataset, typed, current)

    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        st.session_state["name"] = name or ""
        st.text_input(
            "Name",
            key="name",
            placeholder="What you call this relation",
            on_change=lambda: link.update(name=tidy(st.session_state["name"])),
        )
        is_saved = saved.get(name or "") == current
        st.button(
            "Saved" if is_saved else "Replace" if name in saved else "Save",
            disabled=is_saved or is_read_only(),
            on_click=actions.reporting_at("saving", save),
        )
    if saved:
        with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
            opened = name if name in saved else None
            opener = actions.reporting_at("saving", lambda chosen: _open(asking, chosen))
            pickers.select("Saved relations", list(saved), opened, str, opener, placeholder="Open one")
            st.button(
                "Delete",
                key=f"delete-{opened!r}",
                disabled=opened is None or is_read_only(),
                on_click=actions.reporting_at(
                    "saving", lambda *which: store.relations_to_write().delete(*which)
                ),
                args=[asking.dataset, opened],
            )
    actions.show_refusal("saving")
    if is_read_only():
        text.line("This app is read-only, so it saves nothing. This page's link keeps your examples.", "note")


def _start_afresh() -> None:
    link.update(relation=None, name=None)
    link_examples([], [])


def _open(asking: Asking, name: str | None) -> None:
    if name is None:
        return
    usable, notes = store.relations().find(asking.dataset, name).within(asking.graph)
    link.update(relation=usable.relation, name=name)
    link_examples(usable.references, usable.wrong)
    if notes:
        raise LinkLensError(*notes)
