"""Explain: the attention on a prediction's neighbours, beside each fact's measured effect."""

from typing import Any

import streamlit as st

from linklens import engine
from linklens.app import examples, wording
from linklens.app.components import catalogue, charts, link, pickers, subgraphs, text
from linklens.app.components.asking import Asking, linked_examples
from linklens.engine.ranking.completion import CompletionPredictor

FACTS_SHOWN = (5, 10, 20)


@st.cache_resource(max_entries=64, show_spinner="Taking each fact out in turn…")
def explain(entry: catalogue.Entry, **question: Any) -> engine.Explanation:
    return engine.explain(entry.load(), **question)


text.title(
    "Explain", "Attention shows what each entity is built from. Effect shows what moved this prediction."
)
link.default_to(examples.A_FAILURE.parameters)
entry = catalogue.find(link.get("model") or "")
model = entry.load()
question = {name: link.get(name) for name in ("head", "tail", "relation", "source", "target")}
for_heads = link.get("ask") == "heads"

heading, controls = st.columns([3, 2], vertical_alignment="bottom")
with controls, st.container(horizontal=True, horizontal_alignment="right"):
    top = st.segmented_control("Facts for each", FACTS_SHOWN, default=FACTS_SHOWN[1], required=True)
    ranker = pickers.ranker(model)
references, wrong = linked_examples()
without = link.triples("without")
taught = {"references": references, "wrong": wrong}
result = explain(entry, **question, **taught, for_heads=for_heads, without=without, top=top, ranker=ranker)
first, second = result.sides

with heading, st.container(gap="xsmall"):
    if isinstance(model.predictor, CompletionPredictor):
        text.headline(first.label, f"→ {Asking.from_link(entry).relation_label} →", second.label)
        back_page = "pages/complete.py"
        back = {key: value for key, value in link.current().items() if key not in ("head", "tail", "without")}
        back["given"] = result.sides[for_heads].entity
    else:
        text.headline(first.label, "↔", second.label)
        back_page, back = "pages/align.py", link.current()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.page_link(back_page, label="← All answers", query_params=back)
        text.line(wording.standing(result))

if without:
    text.line(f"{wording.count(len(without), 'fact')} hidden from the ranker by this page's link.", "note")
for path in result.paths:
    text.line(path.words, "notice")

if result.neighbour_pairs:
    st.subheader("How the neighbourhoods match", anchor=False)
    subgraphs.matching(result)
    text.line("The neighbours that NMN sampled. A wider violet line is more cross-graph attention.", "note")
    st.subheader("Which neighbours get sampled", anchor=False)

if result.edges:
    subgraphs.neighbours(result)
    legend = ["Wider lines get more attention." if ranker != "baseline" else "The baseline has no attention."]
    legend += ["Dashed lines are two-hop paths."] * bool(result.two_hop_edges)
    legend += ["Violet lines lie on the paths above."] * any(edge.side == "path" for edge in result.edges)
    legend += ["Violet neighbours tie the two together."] * (first.side == "head")
    text.line(" ".join([*legend, "Point at a line for its numbers."]), "note")

for at, (column, side) in enumerate(zip(st.columns(2, gap="large"), result.sides, strict=True)):
    with column:
        text.line(wording.coverage(side))
        charts.attention_and_effect(result, at)
if result.references:
    weights = "; ".join(
        f"{pair.head_label} → {pair.tail_label} {pair.weight:.0%}" for pair in result.references
    )
    text.line(f"Weight of each reference: {weights}.")
text.line(
    f"{wording.EFFECT} An entity's attention over its neighbours is the same whatever it is asked, "
    "so a heavily attended fact can have no effect here.",
    "note",
)
