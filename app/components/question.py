"""The controls above the answers: whom to ask about, what to ask for, and by which ranker."""

import numpy as np
import streamlit as st

from . import link, pickers, text
from .asking import Asking


def bar(asking: Asking) -> tuple[str, str | None]:
    """The given entity, and the tail too where the relation is asked for."""
    graph, entities = asking.graph, asking.graph.entities
    if not link.get("given"):
        relation = None if asking.for_relations else asking.topic.relation
        example = graph.facts[graph.where(relation=relation)[-1]]
        link.update(given=entities.ids[example[2 if asking.for_heads else 0]])
    given, other = entities.identify(link.get("given") or ""), None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        pickers.item(
            "Tail" if asking.for_heads else "Head", entities, given, lambda key: link.update(given=key)
        )
        if asking.for_relations:
            other = entities.identify(link.get("other") or _a_neighbour(asking, given))
            link.update(other=other)
            pickers.item("Tail", entities, other, lambda key: link.update(other=key))
        _ask_for(asking)
        pickers.ranker(asking.entry.load())

    if other is not None:
        text.headline(entities.label_of(given), "→ ? →", entities.label_of(other))
    else:
        ends = (entities.label_of(given), "?")
        text.headline(ends[asking.for_heads], f"→ {asking.relation_label} →", ends[not asking.for_heads])
    return given, other


def new_only_switch(asking: Asking) -> None:
    st.session_state["new-only"] = asking.new_only
    st.toggle(
        "Hide known facts",
        key="new-only",
        on_change=lambda: link.update(show="new" * st.session_state["new-only"]),
    )


def _ask_for(asking: Asking) -> None:
    chosen = "relation" if asking.for_relations else "heads" if asking.for_heads else "tails"
    options = ["tails", "heads", *["relation"] * (not asking.few_shot)]
    pickers.segments("Ask for", "ask", options, chosen, str.capitalize)


def _a_neighbour(asking: Asking, given: str) -> str:
    graph = asking.graph
    number = graph.entities.find(given)
    joined = np.append(graph.facts[graph.where(head=number), 2], graph.facts[graph.where(tail=number), 0])
    return graph.entities.ids[joined[0]] if len(joined) else given
