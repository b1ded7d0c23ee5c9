"""The controls that set the question: its relation, whom to ask about, what to ask for, and the ranker."""

from collections.abc import Mapping

import streamlit as st

from linklens.engine import LinkLensError
from linklens.engine.api import completion
from linklens.engine.api.data import tidy
from linklens.engine.api.results import SavedRelation
from linklens.engine.api.workspace import is_read_only, logs

from ... import wording
from ..widgets import actions, pickers, text, url, visitor
from .state import CompleteState, put_examples_in_url

ASKED_FOR = {"tails": "Objects", "heads": "Subjects", "relation": "Relation"}


def start_from(state: CompleteState, relation: str | None) -> None:
    url.update(relation=relation, name=None)
    if state.few_shot and relation:
        put_examples_in_url(completion.examples_of(state.model, SavedRelation(relation, [], [])), [])


def relation_picker(state: CompleteState) -> None:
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
        if each.relation == state.relation and state.ranker in each.results:
            first, top_ten = (each.results[state.ranker][name] for name in ("hits@1", "hits@10"))
            words += (
                f" In {each.queries:,} test questions, {wording.ranker(state.ranker)} put the right answer "
                f"first {first:.0%} of the time, and in its top ten {top_ten:.0%}."
            )
    text.line(words, "note")


def saving(state: CompleteState) -> None:
    saved, name = logs.saved_relations(state.dataset), url.get("name")

    def save() -> None:
        typed = tidy(st.session_state["name"])
        url.update(name=typed)  # a press straight after typing may still bring the old link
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
                on_click=actions.reporting_at("saving", _delete),
                args=[state.dataset, opened],
            )
    _deleted(state, saved)
    actions.show_refusal("saving")
    if is_read_only():
        text.line("This app is read-only, so it saves nothing. This page's link keeps your examples.", "note")


def _delete(dataset: str, name: str) -> None:
    kept = logs.saved_relations(dataset).get(name)
    logs.delete_relation(dataset, visitor.name(), name)
    st.session_state["deleted-relation"] = dataset, name, kept


def _deleted(state: CompleteState, saved: Mapping[str, SavedRelation]) -> None:
    dataset, name, kept = st.session_state.get("deleted-relation", (None, "", None))
    if dataset == state.dataset and kept and name not in saved:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            text.line(f"Deleted “{name}”.", "notice")
            restore = actions.reporting_at("saving", logs.save_relation)
            st.button("Bring it back", on_click=restore, args=[dataset, visitor.name(), name, kept])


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


def question_bar(state: CompleteState) -> tuple[str, str | None]:
    """The given entity, and the tail too where the relation is asked for."""
    entities = state.entities
    if not url.get("given"):
        head, tail = completion.sample_pair(state.model, None if state.for_relations else state.taught)
        url.update(given=tail if state.for_heads else head)
    given, other = entities.identify(url.get("given") or ""), None
    # Discover asks about every entity, so the chosen one would only mislead.
    asks_all = url.get("tab") == "Discover" and not (state.few_shot or state.for_relations)
    with st.container(horizontal=True, vertical_alignment="bottom", key="question"):
        pickers.item(
            "Object" if state.for_heads else "Subject",
            entities,
            None if asks_all else given,
            lambda key: url.update(given=key, tab=None if asks_all else url.get("tab")),
            placeholder="All of them. Choose one to see its answers.",
        )
        if state.for_relations:
            other = entities.identify(url.get("other") or completion.sample_neighbour(state.model, given))
            url.update(other=other)
            pickers.item("Object", entities, other, lambda key: url.update(other=key))
        _ask_for(state)
        pickers.ranker(state.saved)

    if other is not None:
        text.headline(state.link(given), "→ ? →", state.link(other))
    else:
        ends: list[text.Name] = ["?" if asks_all else state.link(given), "?"]
        text.headline(ends[state.for_heads], f"→ {state.relation_label} →", ends[not state.for_heads])
    return given, other


def new_only_switch(state: CompleteState) -> None:
    st.session_state["new-only"] = state.new_only
    st.toggle(
        "Hide known facts",
        key="new-only",
        on_change=lambda: url.update(show="new" if st.session_state["new-only"] else None),
    )


def _ask_for(state: CompleteState) -> None:
    chosen = "relation" if state.for_relations else "heads" if state.for_heads else "tails"
    options = ["tails", "heads"] if state.few_shot else ["tails", "heads", "relation"]
    pickers.segments("Ask for", "ask", options, chosen, ASKED_FOR.__getitem__)
