"""Complete: pick a relation or teach one, pick an entity, and read the ranked answers."""

from functools import partial

import streamlit as st

from linklens.app.ui import examples
from linklens.app.ui.complete import accepted, answers, batch, controls, next_pair, references
from linklens.app.ui.complete.state import CompleteState
from linklens.app.ui.widgets import pickers, supposing, text, url
from linklens.engine.api import completion
from linklens.engine.api.results import ANY_TYPE

text.title(
    "Complete",
    "Find the facts that the data probably lacks. Accept or reject each one, or ask why it is suggested.",
)
pickers.open_on_latest(["kbgat", "fsrl"], *examples.COMPLETE_OPENS_ON)
if not url.get("given"):  # Known facts come first, and could fill the whole first screen.
    url.update(show="new")
teaching, reading = st.columns([3, 7], gap="large")

with teaching:
    state = CompleteState.from_url(supposing.in_url(pickers.model(["kbgat", "fsrl"])))
    if state.for_relations:
        text.line("The graph's relations are tried between the two entities.", "note")
    else:
        if not state.relation and not (state.few_shot and (state.references or url.get("given"))):
            counts = completion.fact_counts(state.model)
            controls.start_from(state, max(counts, key=counts.__getitem__))
        elif state.relation and not state.references and not url.get("given"):
            controls.start_from(state, state.relation)
        state = CompleteState.from_url(state.saved)
        controls.relation_picker(state)
    if state.few_shot:
        fill_in_ranks = references.editor(state)
        asking = st.container()
        controls.saving(state)
    elif state.relation:
        controls.record(state)
    if state.relation or not state.few_shot:
        controls.new_only_switch(state)
    if not state.for_relations:
        pickers.entity_type(state.entities, "Type of the answers", "Those usual for the relation", [ANY_TYPE])

with reading:
    given, other = controls.question_bar(state)
    views = {
        "Answers": lambda: answers.listing(state, given),
        "Paths": lambda: answers.rules(state, given),
    }
    if other is not None:
        views = {"Answers": partial(answers.relations, state, given, other)}
    else:
        if state.few_shot:
            views["Map"] = lambda: answers.scatter(state, given)
        else:
            views["Discover"] = lambda: answers.discoveries(state)
        views["Run for many"] = lambda: batch.runner(state)
    views["Accepted"] = lambda: accepted.listing(state)

    # Not under `view`, which Explain has for its own tabs while it carries this page's parameters.
    name, place = pickers.tab({title: title for title in views}, "tab")
    with place:
        if state.few_shot and not state.references and name != "Accepted":
            text.line("Add a reference pair or two, or pick a relation, and answers appear here.", "lead")
        else:
            views[name]()

with teaching:
    with st.expander("Add a fact, or a new entity"):
        supposing.form(state.saved, given, may_be_new=True)
    supposing.listing(state.saved)

if state.few_shot:
    with asking:
        next_pair.question(state)
    fill_in_ranks()
