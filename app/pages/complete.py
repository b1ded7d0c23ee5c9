"""Complete: pick a relation or teach one, pick an entity, and read the ranked answers."""

from functools import partial

import numpy as np
import streamlit as st

from linklens.app import examples
from linklens.app.components import (
    accepted,
    across,
    answers,
    batch,
    link,
    patterns,
    pickers,
    question,
    references,
    relation,
    text,
)
from linklens.app.components.asking import Asking

text.title(
    "Complete", "The best answers come first. Grey ones are already in the data; the others are suggestions."
)
for opening in examples.COMPLETE_OPENS_ON:
    link.default_to(opening)
teaching, reading = st.columns([3, 7], gap="large")

with teaching:
    asking = Asking.from_link(pickers.model(["kbgat", "fsrl"]))
    graph = asking.graph
    if asking.for_relations:
        text.line("Every relation of the graph is tried between the two entities.", "note")
    else:
        if not asking.relation and not (asking.few_shot and (asking.references or link.get("given"))):
            relation.start_from(asking, graph.relations.ids[int(np.bincount(graph.facts[:, 1]).argmax())])
        elif asking.relation and not asking.references and not link.get("given"):
            relation.start_from(asking, asking.relation)
        asking = Asking.from_link(asking.entry)
        relation.picker(asking)
    if asking.few_shot:
        fill_in_ranks = references.editor(asking)
        relation.saving(asking)
    else:
        if asking.relation:
            relation.record(asking)
        question.new_only_switch(asking)

with reading:
    given, other = question.bar(asking)
    views = {
        "Answers": lambda: answers.listing(asking, given),
        "Paths": lambda: patterns.rules(asking, given),
    }
    if other is not None:
        views = {"Answers": partial(across.relations, asking, given, other)}
    else:
        if asking.few_shot:
            views["Map"] = lambda: patterns.scatter(asking, given)
        else:
            views["Discover"] = lambda: across.discoveries(asking)
        views["Run for many"] = lambda: batch.runner(asking)
    views["Accepted"] = lambda: accepted.listing(asking)

    tabs = st.tabs(list(views), key=f"view-{'-'.join(views)}", on_change="rerun")
    for (name, view), tab in zip(views.items(), tabs, strict=True):
        if tab.open:
            with tab:
                if asking.few_shot and not asking.references and name != "Accepted":
                    text.line(
                        "Add a reference pair or two, or pick a relation, and answers appear here.", "lead"
                    )
                else:
                    view()

if asking.few_shot:
    fill_in_ranks()
