"""Start: what LinkLens does, and a prepared example of each thing."""

from importlib import import_module

import streamlit as st

from linklens.app.ui import tour
from linklens.app.ui.examples import EXAMPLES
from linklens.app.ui.widgets import text
from linklens.engine.api.workspace import is_read_only

text.title(
    "LinkLens",
    "Ask a knowledge graph what it is missing, and see what each answer rests on. "
    "The examples run on a built-in graph of the world's countries, languages, currencies and trade.",
)
with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="tour"):
    with st.container(gap="xxsmall"):
        text.line("New here? See what the answers rest on, in five minutes.", "heading")
        text.line("One prediction by each model, a fact to take away, a test of attention, and a failure.")
    if st.button("Take the tour", type="primary"):
        st.switch_page("pages/explain.py", query_params=tour.parameters_of(1))

for column, example in zip(st.columns(len(EXAMPLES), border=True), EXAMPLES, strict=True):
    with column, st.container(height="stretch", vertical_alignment="distribute"):
        with st.container(gap="xsmall"):
            st.badge(example.tag, color="orange" if example is EXAMPLES[-1] else "primary")
            st.subheader(example.title, anchor=False)
            text.line(example.story)
        if st.button("Open", key=f"open-{example.tag}", width="stretch"):
            st.switch_page(f"pages/{example.page}.py", query_params=example.parameters)

st.space("xsmall")
reading, own_data = st.columns(2, gap="large")
with reading:
    st.subheader("How to read the answers", anchor=False)
    st.markdown(
        "- **Every model has a baseline** that is one click away. Trust a model where it does better.\n"
        "- **Attention** is a reason only for the path network, where it flows along facts to the answer. "
        "For the other models it shows which facts an entity is built from.\n"
        "- **Effect** is measured: a fact is taken out, and the prediction is scored again."
    )
with own_data:
    st.subheader("Use your own graph", anchor=False)
    st.markdown(
        "Bring a spreadsheet or an export with one fact in each row. You see what was read, "
        "train a model on it, "
        "and get explained predictions a few minutes later."
    )
    if not is_read_only() and st.button("Import a graph"):
        st.switch_page("pages/models.py", query_params={"view": "import"})

text.line(
    "Demo data: Unicode CLDR (© Unicode, Inc.) and the CIA's World Factbook. Its Chinese and English graphs "
    "come from the same facts, and the difference between them is made by sampling.",
    "note",
)

# This page needs no torch, and every other does. It loads while the visitor reads.
import_module("linklens.engine.api.training")
