"""Explain: the attention on a prediction's neighbours, beside each fact's measured effect."""

from functools import partial

import streamlit as st

from linklens.app import wording
from linklens.app.ui.explain import closer_looks, controls, guide, subgraphs, summary, whatif
from linklens.app.ui.explain.opening import choose_an_answer
from linklens.app.ui.explain.state import ExplainState, seen_through
from linklens.app.ui.figures import figure_files, network
from linklens.app.ui.widgets import fields, supposing, text, url
from linklens.engine.api.results import KNOWN
from linklens.engine.api.workspace import models

FIGURE_PARAMETERS = ("without", "without_attribute", "around", "top", "attention", "layer", "attention_head")
VIEW_PARAMETERS = (*FIGURE_PARAMETERS, "view", "rival", "test", "decisive", "tour")
FIGURE_LEAD = "What this answer rests on. In the figure, colour shows how each fact moves the score."
FIELDS_LEAD = "The two entities side by side, with what each field adds to the score of their match."

choose_an_answer()
saved = models.find(url.get("model") or "")
# The tour's stories are about the demo as it comes, whatever has been accepted since.
is_touring = url.get("tour") and not url.get("with")
state = ExplainState.from_url(saved if is_touring else supposing.in_url(saved))
heading = st.container()
anchor, result = state.anchor(), state.explain()
has_figure = bool(anchor.edges) or not anchor.fields
with heading:
    if not (has_banner := guide.banner(state)):
        text.title("Explain", FIELDS_LEAD if anchor.fields else FIGURE_LEAD)

controls.headline(state, result)
if not (has_banner or anchor.fields):
    summary.show(state)
lens = controls.show(state, anchor, result, has_figure)
shown = seen_through(result, lens.layer, lens.head)

whatif.strip(state, shown)
if shown.fields:
    fields.table(shown.fields)
title = f"{shown.sides[0].label} {state.joiner} {shown.sides[1].label}"
figure = subgraphs.subgraph(anchor, shown, title, state.for_heads, one_layer=lens.layer is not None)
figure.caption[0] = f"{figure.caption[0]} {lens.caption}".strip()
if has_figure:
    network.show(figure, "subgraph", partial(whatif.act_on, shown))

with st.container(horizontal=True, vertical_alignment="center", key="standing"):
    back = {name: value for name, value in url.current().items() if name not in VIEW_PARAMETERS}
    if not state.target:
        back = {name: value for name, value in back.items() if name not in ("head", "tail")}
        back["given"] = result.sides[state.for_heads].entity
    st.page_link(
        f"pages/{'align' if state.target else 'complete'}.py", label="← All answers", query_params=back
    )
    text.line(wording.standing(shown))
    notes = [
        wording.standing(shown),
        *(f"Removed: {wording.fact(fact)}" for fact in shown.removed),
        *(f"Removed: {name}" for name in shown.removed_attributes),
        *(" | ".join(wording.compared(field)) for field in shown.fields),
        *(path.words for path in shown.paths),
        wording.EFFECT,
    ]
    page = partial(figure_files.as_html, figure, notes, wording.fact_table(shown))
    st.download_button("Export HTML", page, "explanation.html", on_click="ignore")
    if has_figure:
        graph = partial(figure_files.as_graphml, figure)
        st.download_button("Export GraphML", graph, "explanation.graphml", on_click="ignore")
with st.container(gap="xsmall"):
    text.notices([wording.KNOWN_FACT] if KNOWN in shown.score_parts else [])
    if shown.paths:
        with st.expander("The figure's paths, in words"):
            text.notices(path.words for path in shown.paths)
    whatif.removed(shown)
    supposing.listing(state.saved)
if has_figure:
    closer_looks.tabs(state, shown)
