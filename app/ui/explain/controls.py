"""The Explain page's controls: what is asked, who answers, and which attention is drawn."""

from functools import partial
from typing import NamedTuple

import streamlit as st

from linklens.engine import Explanation
from linklens.engine.api import completion
from linklens.engine.api.results import COMBINED, PATHNET, paths_shown

from ... import wording
from ..widgets import links, pickers, text, url
from .state import FACTS_SHOWN, ExplainState, layers_and_heads

WHOSE_ATTENTION = (
    "The path network's attention is worked out for this question and this answer, so it moves when you "
    "change either. KBGAT's belongs to each entity, and is the same whatever is asked."
)


class Lens(NamedTuple):
    """Which layer and head are drawn, counted from 0. None is all of them."""

    layer: int | None = None
    head: int | None = None
    caption: str = ""


def headline(state: ExplainState, result: Explanation) -> None:
    first, second = (
        links.entity(state.saved, end.entity, end.label, state.target and end.side) for end in result.sides
    )
    text.headline(first, state.joiner, second)


def show(state: ExplainState, anchor: Explanation, result: Explanation, has_figure: bool) -> Lens:
    with (row := st.container(horizontal=True, vertical_alignment="bottom")):
        if PATHNET in state.saved.attentions:
            _question(state, result)
        pickers.ranker(state.saved)
    if PATHNET in state.saved.attentions:
        with (row := st.container(horizontal=True, vertical_alignment="bottom")):
            _whose_attention(state, result)
    with row:
        lens = _flow_lens(anchor) if result.attention_flows else _lens(anchor, result)
        if has_figure and result.attention_flows:
            pickers.switch("Paths", "top", FACTS_SHOWN, state.top, lambda top: str(paths_shown(top)))
        elif has_figure:
            pickers.switch("Facts for each", "top", FACTS_SHOWN, state.top)
    return lens


def _question(state: ExplainState, result: Explanation) -> None:
    entities, relations = completion.vocabularies(state.saved.load())
    relation, answer = relations.identify(state.relation or ""), state.answer_in(result).entity
    for label, names, chosen, parameter in (
        ("Relation", relations, relation, "relation"),
        ("Answer", entities, answer, state.answer_side),
    ):
        with st.container(width=250, gap="xxsmall"):
            pickers.item(label, names, chosen, partial(_ask, parameter))


def _ask(parameter: str, value: str) -> None:
    url.update(**{parameter: value}, around=None, decisive=None)


def _whose_attention(state: ExplainState, result: Explanation) -> None:
    """Combined keeps its score under either attention. Any other ranker has only its own."""
    chosen = PATHNET if result.attention_flows else state.saved.summary.model
    pickers.segments(
        "Attention",
        "attention" if state.ranker == COMBINED else "ranker",
        state.saved.attentions,
        chosen if layers_and_heads(result)[0] else None,
        wording.ranker,
        resets=["layer", "attention_head"],
        key="whose-attention",
        help=WHOSE_ATTENTION,
    )


def _flow_lens(anchor: Explanation) -> Lens:
    layers = layers_and_heads(anchor)[0]
    layer = pickers.switch("Layer", "layer", range(layers + 1), 0, lambda n: str(n or "All"))
    if not layer:
        return Lens()
    return Lens(layer - 1, caption=f"Layer {layer} of {layers}: the faint lines carry nothing in this step.")


def _lens(anchor: Explanation, result: Explanation) -> Lens:
    layers, heads = layers_and_heads(anchor)
    if layers * heads <= 1:
        return Lens()
    idle = not layers_and_heads(result)[1]
    layer = pickers.switch("Layer", "layer", range(1, layers + 1), layers, disabled=idle)
    head = pickers.switch(
        "Attention head", "attention_head", range(heads + 1), 0, lambda n: str(n or "Mean"), disabled=idle
    )
    caption = f"Layer {layer}, {f'attention head {head}' if head else 'the mean of its attention heads'}."
    return Lens(layer - 1, head - 1 if head else None, "" if idle else caption)
