"""Explain: the attention on a prediction's neighbours, beside each fact's measured effect."""

from functools import partial

import streamlit as st

from linklens.app import wording
from linklens.app.ui import examples
from linklens.app.ui.explain import closer_looks, guide, subgraphs, whatif
from linklens.app.ui.explain.state import FACTS_SHOWN, ExplainState, layers_and_heads, seen_through
from linklens.app.ui.figures import figure_files, network
from linklens.app.ui.widgets import pickers, text, url
from linklens.engine.api.results import KNOWN
from linklens.engine.api.workspace import models

FIGURE_PARAMETERS = ("without", "around", "top", "layer", "attention_head")
VIEW_PARAMETERS = (*FIGURE_PARAMETERS, "view", "rival", "test", "decisive", "tour")

url.default_to(examples.A_FAILURE.parameters)
state = ExplainState.from_url(models.find(url.get("model") or ""))
with st.container():
    if not guide.banner(state):
        text.title(
            "Explain",
            "Width is attention: what each entity is built from. Colour is effect: what moved this "
            "prediction.",
        )
anchor, result = state.anchor(), state.explain()
first, second = result.sides

with st.container(horizontal=True, vertical_alignment="bottom"):
    text.headline(first.label, state.joiner, second.label)
    controls = st.container(horizontal=True, width="content")
with controls:
    pickers.ranker(state.saved)
    layers, heads = layers_and_heads(anchor)
    layer, head = max(layers, 1), 0
    if layers * heads > 1:
        idle = not layers_and_heads(result)[1]
        layer = pickers.switch("Layer", "layer", range(1, layers + 1), layers, disabled=idle)
        head = pickers.switch(
            "Head", "attention_head", range(heads + 1), 0, lambda n: str(n or "Mean"), disabled=idle
        )
    pickers.switch("Facts for each", "top", FACTS_SHOWN, state.top)
shown = seen_through(result, layer - 1, head - 1 if head else None)

whatif.strip(state, shown)
figure = subgraphs.subgraph(anchor, shown, f"{first.label} {state.joiner} {second.label}")
if layers * heads > 1 and shown.sides[0].attention_shown is not None:
    figure.caption[0] += f" Layer {layer}, {f'head {head}' if head else 'the mean of its heads'}."
network.show(figure, "subgraph", partial(whatif.act_on, shown))

with st.container(horizontal=True, vertical_alignment="center", wrap=False):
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
        *(path.words for path in shown.paths),
        wording.EFFECT,
    ]
    page = partial(figure_files.as_html, figure, notes, wording.fact_table(shown))
    st.download_button("Export HTML", page, "explanation.html", on_click="ignore")
    graph = partial(figure_files.as_graphml, figure)
    st.download_button("Export GraphML", graph, "explanation.graphml", on_click="ignore")
with st.container(gap="xsmall"):
    text.notices([wording.KNOWN_FACT] if KNOWN in shown.score_parts else [])
    text.notices(path.words for path in shown.paths)
    whatif.removed_facts(shown)
closer_looks.tabs(state, shown)
