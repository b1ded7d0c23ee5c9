"""Explain: the attention on a prediction's neighbours, beside each fact's measured effect."""

from functools import partial

import streamlit as st

from linklens.app import examples, wording
from linklens.app.components import catalogue, link, pickers, text
from linklens.app.components.explain import closer_looks, guide, subgraphs, whatif
from linklens.app.components.explain.inquiry import FACTS_SHOWN, Inquiry, layers_and_heads, seen_through
from linklens.app.components.figures import figure_files, network

VIEW_PARAMETERS = (
    "without",
    "around",
    "top",
    "layer",
    "attention_head",
    "view",
    "rival",
    "test",
    "decisive",
    "tour",
)

link.default_to(examples.A_FAILURE.parameters)
inquiry = Inquiry.from_link(catalogue.find(link.get("model") or ""))
with st.container():
    if not guide.banner(inquiry):
        text.title(
            "Explain",
            "Width is attention: what each entity is built from. Colour is effect: what moved this "
            "prediction.",
        )
anchor, result = inquiry.anchor(), inquiry.explain()
first, second = result.sides

with st.container(horizontal=True, vertical_alignment="bottom"):
    text.headline(first.label, inquiry.joiner, second.label)
    controls = st.container(horizontal=True, width="content")
with controls:
    pickers.ranker(inquiry.entry.load())
    layers, heads = layers_and_heads(anchor)
    layer, head = max(layers, 1), 0
    if layers * heads > 1:
        idle = not layers_and_heads(result)[1]
        layer = pickers.switch("Layer", "layer", range(1, layers + 1), layers, disabled=idle)
        head = pickers.switch(
            "Head", "attention_head", range(heads + 1), 0, lambda n: str(n or "Mean"), disabled=idle
        )
    pickers.switch("Facts for each", "top", FACTS_SHOWN, inquiry.top)
shown = seen_through(result, layer - 1, head - 1 if head else None)

whatif.strip(inquiry, shown)
figure = subgraphs.subgraph(anchor, shown, f"{first.label} {inquiry.joiner} {second.label}")
if layers * heads > 1 and shown.sides[0].attention_shown is not None:
    figure.caption[0] += f" Layer {layer}, {f'head {head}' if head else 'the mean of its heads'}."
network.show(figure, "subgraph", partial(whatif.act_on, shown))

with st.container(horizontal=True, vertical_alignment="center", wrap=False):
    back = {name: value for name, value in link.current().items() if name not in VIEW_PARAMETERS}
    if not inquiry.target:
        back = {name: value for name, value in back.items() if name not in ("head", "tail")}
        back["given"] = result.sides[inquiry.for_heads].entity
    st.page_link(
        f"pages/{'align' if inquiry.target else 'complete'}.py", label="← All answers", query_params=back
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
    for path in shown.paths:
        text.line(path.words, "notice")
    whatif.removed_facts(shown)
closer_looks.tabs(inquiry, shown)
