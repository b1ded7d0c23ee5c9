"""Complete: pick a relation or teach one, pick an entity, and read the ranked answers."""

import numpy as np
import streamlit as st

from linklens.app import examples
from linklens.app.components import (
    accepted,
    answers,
    batch,
    link,
    patterns,
    pickers,
    references,
    relation,
    text,
)
from linklens.app.components.asking import Asking

text.title(
    "Complete", "The best answers come first. Grey ones are already in the data; the others are suggestions."
)
for prepared in (examples.MISSING_LINKS, examples.FEW_EXAMPLES):
    # Start's examples show the paper's model. Who comes here to work gets the best ranker.
    link.default_to({name: value for name, value in prepared.parameters.items() if name != "ranker"})
teaching, reading = st.columns([3, 7], gap="large")

with teaching:
    asking = Asking.from_link(pickers.model(["kbgat", "fsrl"]))
    graph, entities = asking.graph, asking.graph.entities
    if not asking.relation and not (asking.few_shot and (asking.references or link.get("given"))):
        relation.start_from(asking, graph.relations.ids[int(np.bincount(graph.facts[:, 1]).argmax())])
    elif asking.relation and not asking.references and not link.get("given"):
        relation.start_from(asking, asking.relation)
    asking = Asking.from_link(asking.entry)
    relation.picker(asking)
    if asking.few_shot:
        fill_in_ranks = references.editor(asking)
        relation.saving(asking)

with reading:
    if not link.get("given"):
        example = graph.facts[graph.where(relation=asking.topic.relation)[-1]]
        link.update(given=entities.ids[example[2 if asking.for_heads else 0]])
    given = entities.identify(link.get("given") or "")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        pickers.item(
            "Tail" if asking.for_heads else "Head", entities, given, lambda key: link.update(given=key)
        )
        st.session_state["ask"] = "heads" if asking.for_heads else "tails"
        st.segmented_control(
            "Ask for",
            ["tails", "heads"],
            format_func=str.capitalize,
            key="ask",
            required=True,
            on_change=lambda: link.update(ask=st.session_state["ask"]),
        )
        pickers.ranker(asking.entry.load())

    ends = (entities.label_of(given), "?")
    text.headline(ends[asking.for_heads], f"→ {asking.relation_label} →", ends[not asking.for_heads])
    views = {
        "Answers": lambda: answers.listing(asking, given),
        "Paths": lambda: patterns.rules(asking, given),
        "Map": lambda: patterns.scatter(asking, given),
        "Run for many": lambda: batch.runner(asking),
        "Accepted": lambda: accepted.listing(asking),
    }
    names = [name for name in views if asking.few_shot or name not in ("Paths", "Map")]
    for name, tab in zip(names, st.tabs(names, key=f"view-{len(names)}", on_change="rerun"), strict=True):
        if tab.open:
            with tab:
                if asking.few_shot and not asking.references and name != "Accepted":
                    text.line(
                        "Add a reference pair or two, or pick a relation, and answers appear here.", "lead"
                    )
                else:
                    views[name]()

if asking.few_shot:
    fill_in_ranks()
