"""Review: judge a graph's doubtful facts and the model's suggestions, and hand the result on."""

import streamlit as st

from linklens.app.ui.review import claims, exporting, queues
from linklens.app.ui.widgets import history, pickers, text, visitor
from linklens.engine.api.fact_review import FactReview

VIEWS = {
    "doubtful": ("Doubtful facts", queues.doubtful),
    "suggestions": ("Suggestions", queues.suggestions),
    "claims": ("Check a file", claims.tab),
    "history": ("History", history.tab),
    "export": ("Export", exporting.tab),
}

with st.container(horizontal=True, vertical_alignment="bottom", key="page-top"):
    heading = st.container(gap=None)
    with st.container(width=300):
        saved = pickers.model(["kbgat"])
    visitor.name_field()
saved.load(st.spinner("Loading the model…"))
review = FactReview(saved, visitor.name)

with heading:
    st.title("Review", anchor=False)
    verdicts = review.verdicts
    text.line(
        f"Facts so far: {len(verdicts.accepted):,} accepted and {len(verdicts.rejected):,} rejected.", "note"
    )

view, place = pickers.tab({name: title for name, (title, _) in VIEWS.items()})
with place:
    VIEWS[view][1](review)
