"""The Export tab: the graph as the verdicts leave it, and the verdicts themselves."""

from functools import partial

import streamlit as st

from linklens.engine.api.fact_review import FactReview

from ..widgets import text

FILES = {
    "graph": (
        "corrected graph",
        "Every fact of the graph, with the accepted ones added and the rejected ones taken out.",
    ),
    "csv": ("list of changes", "Each verdict: the fact, what became of it, who decided, and their note."),
}


def tab(review: FactReview) -> None:
    text.notices(review.saved.current().notes_on_verdicts)
    for form, (title, contents) in FILES.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            name = f"{review.saved.summary.dataset}-{title.replace(' ', '-')}.csv"
            st.download_button(
                f"Download the {title}", partial(review.export, form), name, on_click="ignore", width=260
            )
            text.line(contents)
    text.line(
        "Complete, Explain and each entity's page follow your verdicts at once. To have the model learn "
        "from them, train it again on the Models page.",
        "note",
    )
