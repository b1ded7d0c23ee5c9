"""Entity: what the graph says about one entity, and what the model makes of it."""

import streamlit as st

from linklens.app import wording
from linklens.app.ui.entity import neighbourhood, sections
from linklens.app.ui.widgets import pickers, supposing, text, url
from linklens.engine.api import completion, entities
from linklens.engine.api.results import MODELS

pickers.open_on_latest(MODELS, {"model": "demo:kbgat", "entity": "Peru"})
with st.container(horizontal=True, vertical_alignment="bottom", key="page-top"):
    heading = st.container(gap=None)
    with st.container(width=280):
        saved = supposing.in_url(pickers.model(MODELS))
    model, side = saved.load(st.spinner("Loading the model…")), None
    if saved.summary.model == "nmn":
        side = "target" if url.get("graph") == "target" else "source"
        pickers.segments("Graph", "graph", entities.SIDES, side, str.capitalize, resets=["entity"])
    names = entities.names_in(model, side)
    asked = url.get("entity") or (names.ids[0] if side else completion.sample_pair(model, None)[0])
    entity = entities.described(model, asked, side, sections.SIMILAR)
    with st.container(width=280, gap="xxsmall"):
        pickers.item("Entity", names, entity.id, lambda key: url.update(entity=key))
with heading:
    text.line(entity.label, "title")
    own_id = "" if entity.id == entity.label else f"{entity.id} · "
    text.line(f"{own_id}{wording.count(len(entity.facts), 'fact')}", "note")
text.notices(entity.notes)

stated, inferred = st.columns(2, gap="large")
if saved.summary.model == "kbgat":
    # Suggestions come first, or a phone and the Tab key would reach them only after all the facts.
    inferred, stated = stated, inferred
with stated:
    sections.stated(saved, entity)
neighbourhood.show(entity)
with stated if saved.summary.model == "kbgat" else inferred:
    sections.similar(saved, entity)
if saved.summary.model == "kbgat":
    with inferred:  # last, since these take the longest
        sections.suggestions(saved, entity)
        sections.doubtful(saved, entity)
