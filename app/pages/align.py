"""Align: review the proposed matches between two graphs, and hand the decisions on."""

from collections import Counter

import streamlit as st

from linklens.app import access, examples
from linklens.app.components import link, pickers, text, visitor
from linklens.app.components.align import browse, bulk, exchange, history, retraining, review
from linklens.app.components.align.desk import Desk
from linklens.engine.review import decided

VIEWS = {
    "review": ("Review", review.tab),
    "browse": ("Browse", browse.tab),
    "bulk": ("Bulk accept", bulk.tab),
    "history": ("History", history.tab),
    "exchange": ("Import and export", exchange.tab),
    "retrain": ("Retrain", retraining.tab),
}

if access.is_read_only() or not access.password():  # a team's curators are dealt a card each instead
    link.default_to(examples.TWO_LANGUAGES.parameters)
with st.container(horizontal=True, vertical_alignment="bottom"):
    heading = st.container(gap=None)
    with st.container(width=300):
        entry = pickers.model(["nmn"])
    ranker = pickers.ranker(entry.load())
    visitor.name_field()
desk = Desk.of(entry, ranker)

with heading:
    st.title("Align", anchor=False)
    counts = Counter(desk.board.decided.status.tolist())
    done = sum(counts[status] for status in (decided.ACCEPTED, decided.IN_BULK, decided.NO_COUNTERPART))
    text.line(
        f"{done:,} of {counts.total() - counts[decided.SEED]:,} settled: {counts[decided.ACCEPTED]:,} "
        f"accepted, {counts[decided.IN_BULK]:,} in bulk, {counts[decided.NO_COUNTERPART]:,} with no "
        f"counterpart. {counts[decided.UNSURE]:,} unsure, {len(desk.board.decided.rejected):,} rejected.",
        "note",
    )

view, place = pickers.tab({name: title for name, (title, _) in VIEWS.items()})
with place:
    VIEWS[view][1](desk)
if note := entry.summary().note:
    text.line(note, "note")
