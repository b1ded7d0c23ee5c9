"""KBGAT's lists that span questions: the relations between two entities, and Discover."""

from dataclasses import replace

import streamlit as st

from linklens import engine

from .. import wording
from . import ranked_list, text
from .asking import Asking
from .catalogue import Entry

DISCOVERED = 150


def relations(asking: Asking, head: str, tail: str) -> None:
    result, view = _relations(asking, head, tail), (asking.entry, head, tail)
    for note in result.notes:
        text.line(note, "notice")
    ranked_list.show(asking, result, view, lambda row: row.label)
    among = wording.count(len(asking.graph.relations), "relation")
    ranked_list.footnote(
        result.completions[: ranked_list.length(view)],
        f"Ranked by {wording.ranker(asking.ranker)} among {among}.",
    )


def discoveries(asking: Asking) -> None:
    assert asking.relation
    result, view = _discover(asking.entry, asking.relation, asking.ranker), (asking.entry, asking.relation)
    text.line(f"The likeliest missing “{asking.relation_label}” facts of the whole graph.", "note")
    for note in result.notes:
        text.line(note, "notice")
    asking = replace(asking, for_heads=False)
    ranked_list.show(asking, result, view, lambda row: asking.in_words((row.head, row.tail)))
    ranked_list.footnote(
        result.completions[: ranked_list.length(view)], f"Ranked by {wording.ranker(asking.ranker)}."
    )


@st.cache_resource(max_entries=32, show_spinner="Trying every relation…")
def _relations(asking: Asking, head: str, tail: str) -> engine.Completions:
    return engine.complete(
        asking.entry.load(), head=head, tail=tail, new_only=asking.new_only, top=0, ranker=asking.ranker
    )


@st.cache_resource(max_entries=32, show_spinner="Asking about every likely head…")
def _discover(entry: Entry, relation: str, ranker: str) -> engine.Completions:
    return engine.discover(entry.load(), relation=relation, top=DISCOVERED, ranker=ranker)
