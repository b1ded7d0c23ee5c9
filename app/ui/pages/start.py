"""Start: what a person can do with their own data, and a prepared example of each thing."""

from importlib import import_module

import streamlit as st

from linklens.app.ui import tour
from linklens.app.ui.examples import EXAMPLES
from linklens.app.ui.goals import GOALS
from linklens.app.ui.widgets import text
from linklens.engine.api.workspace import is_read_only

text.title(
    "LinkLens",
    "Find what your data lacks, what is wrong in it, and which records are the same thing. "
    "Every answer shows what it rests on.",
)
if not is_read_only():
    st.subheader("What do you want to do with your data?", anchor=False)
    with st.container(key="cards-goals"):
        for name, goal in GOALS.items():
            with st.container(border=True, height="stretch", gap="xsmall"):
                if st.button(goal.title, type="primary", width="stretch"):
                    st.switch_page("pages/models.py", query_params={"view": "import", "goal": name})
                text.line(goal.example)

st.subheader("Try it on a graph of the world's countries, languages and trade", anchor=False)
with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="tour"):
    with st.container(gap="xxsmall"):
        text.line("New here? See what the answers rest on, in five minutes.", "heading")
        text.line("One prediction by each model, a fact to take away, a test of attention, and a failure.")
    if st.button("Take the tour", type="primary" if is_read_only() else "secondary"):
        st.switch_page("pages/explain.py", query_params=tour.parameters_of(1))

with st.container(key="cards-examples"):
    for example in EXAMPLES:
        with st.container(border=True, height="stretch", vertical_alignment="distribute"):
            with st.container(gap="xsmall"):
                st.badge(example.tag, color="orange" if example is EXAMPLES[-1] else "primary")
                text.line(example.title, "heading")
                text.line(example.story)
            if st.button("Open", key=f"open-{example.tag}", width="stretch"):
                st.switch_page(f"pages/{example.page}.py", query_params=example.parameters)

st.subheader("How to read the answers", anchor=False)
st.markdown(
    "- **Confidence** estimates the chance that an answer is right. If your data is nearly complete, it is "
    "too high for suggested facts.\n"
    "- **The baseline** is a simple guess, such as the most common answer. Trust a model where it does "
    "better than that.\n"
    "- **Why?** shows the facts behind an answer. LinkLens takes each fact out and scores the answer again, "
    "and the difference is that fact's **effect**.\n"
    "- **Attention** shows which facts a model read most. It is a reason only for the path network, where "
    "it flows along facts to the answer."
)

text.line(
    "Demo data: Unicode CLDR (© Unicode, Inc.) and the CIA's World Factbook. Its Chinese and English graphs "
    "come from the same facts, and the difference between them is made by sampling.",
    "note",
)

# This page needs no torch, and every other does. It loads while the visitor reads.
import_module("linklens.engine.api.training")
