"""Align: review the proposed matches between two graphs, and hand the decisions on."""

import streamlit as st

from linklens.app import wording
from linklens.app.server.auth import configured_password
from linklens.app.ui import examples
from linklens.app.ui.align import browse, bulk, exchange, queues, retraining
from linklens.app.ui.widgets import history, pickers, text, visitor
from linklens.engine.api.results import ACCEPTED, IN_BULK, NO_COUNTERPART, SEED, UNSURE
from linklens.engine.api.review import Review
from linklens.engine.api.workspace import is_read_only

VIEWS = {
    "review": ("Review", queues.tab),
    "browse": ("Browse", browse.tab),
    "bulk": ("Bulk accept", bulk.tab),
    "history": ("History", history.tab),
    "exchange": ("Import and export", exchange.tab),
    "retrain": ("Retrain", retraining.tab),
}

if is_read_only() or not configured_password():  # a team's curators are dealt a card each instead
    pickers.open_on_latest(["nmn"], examples.TWO_LANGUAGES.parameters)
with st.container(horizontal=True, vertical_alignment="bottom", key="page-top"):
    heading = st.container(gap=None)
    with st.container(width=300):
        saved = pickers.model(["nmn"])
    ranker = pickers.ranker(saved)
    visitor.name_field()
review = Review(
    saved, ranker, visitor.name, st.spinner("Matching every entity. Large graphs take up to a minute, once.")
)

with heading:
    st.title("Align", anchor=False)
    counts, rejected = review.counts()
    done = sum(counts[status] for status in (ACCEPTED, IN_BULK, NO_COUNTERPART))
    verdicts = {
        "accepted": counts[ACCEPTED],
        "in bulk": counts[IN_BULK],
        "with no counterpart": counts[NO_COUNTERPART],
        "unsure": counts[UNSURE],
        "rejected": rejected,
    }
    settled = f"{done:,} of {counts.total() - counts[SEED]:,} settled."
    so_far = ", ".join(f"{count:,} {verdict}" for verdict, count in verdicts.items() if count)
    text.line(f"{settled} So far: {so_far}." if so_far else settled, "note")

if withdrawn := review.withdrawn_seeds():
    text.line(
        f"This model learned from {wording.count(withdrawn, 'accepted pair')} that somebody has withdrawn "
        "since, so it is too sure of those. Retrain it, or go back to the earlier model.",
        "notice",
    )

view, place = pickers.tab({name: title for name, (title, _) in VIEWS.items()})
with place:
    VIEWS[view][1](review)
if note := saved.summary.note:
    text.line(note, "note")
