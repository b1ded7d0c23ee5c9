"""The Bulk accept tab: choose a threshold, judge a random sample blind, then accept the rest."""

from functools import partial

import streamlit as st

from linklens.engine.api.results import Audit
from linklens.engine.api.review import Review
from linklens.engine.api.workspace import is_read_only
from linklens.engine.api.workspace.models import SavedModel

from ... import wording
from ..widgets import actions, pickers, text, url
from . import card

THRESHOLDS = (80, 90, 95, 98, 99)
SIZES = (10, 30, 60, 150, 300)
USUAL_THRESHOLD, USUAL_SIZE = 95, 60


def tab(review: Review) -> None:
    # The URL holds the step at which the audit began, which fixes its matches and its draw.
    if (began := url.one_of("audit", range(review.steps + 1), -1)) < 0:
        _setting_up(review)
        return
    threshold = url.one_of("threshold", THRESHOLDS, USUAL_THRESHOLD)
    size = url.one_of("size", SIZES, USUAL_SIZE)
    audit = _audit(review, review.saved, review.ranker, began, threshold, size)
    waiting, finding, acceptable = review.audit_status(audit)
    with st.container(horizontal=True, vertical_alignment="center"):
        drawn = len(audit.sample)
        total, judged = drawn + len(audit.rest), drawn - len(waiting)
        progress = f"Audit of the {total:,} matches at {threshold}% or more: {judged} of {drawn} judged."
        text.line(f"{progress} Is this pair right?" if waiting else progress)
        st.button("Leave the audit", type="tertiary", on_click=url.update, kwargs={"audit": None})
    if waiting:
        source, target = waiting[0].source, waiting[0].target
        card.show(review, review.card(source, target), target, blind=True)
    else:
        card.show_empty(review, finding)
        _accepting(review, audit, acceptable)


def _setting_up(review: Review) -> None:
    text.line(
        "Accept the confident matches in one step. First you judge a random sample of them, with the scores "
        "hidden, which tells how many of the rest are right. Whatever a person has decided is spared."
    )
    with st.container(horizontal=True, gap="large"):
        threshold = pickers.switch(
            "Confidence of at least", "threshold", THRESHOLDS, USUAL_THRESHOLD, "{}%".format
        )
        size = pickers.switch("Matches to audit", "size", SIZES, USUAL_SIZE)
    count, provable = review.audit_prospects(threshold / 100, size)
    if count > size:
        best = f"If all {size} are right, precision is at least {provable:.1%}."
    else:
        best = "The audit would take them all." if count else ""
    text.line(f"{wording.count(count, 'open match', 'es')} at {threshold}% or more. {best}", "notice")
    begin = partial(url.update, audit=str(review.steps))
    st.button("Start the audit", type="primary", disabled=not count or is_read_only(), on_click=begin)
    if outcome := st.session_state.pop("bulk-outcome", None):
        text.line(outcome)


def _accepting(review: Review, audit: Audit, count: int) -> None:
    def accept() -> None:
        outcome = f"Accepted {review.accept_audited(audit):,} in bulk, as one step. History can undo it."
        url.update(audit=None)
        st.session_state.setdefault("bulk-outcome", outcome)

    if count:
        on_click = actions.reporting_at("bulk", accept)
        st.button(f"Accept the other {count:,}", type="primary", on_click=on_click)
    text.line(
        "If that is too low, leave, raise the threshold or review more. Audit once for each choice: "
        "the best of several audits overstates the precision.",
        "note",
    )
    actions.show_refusal("bulk")


@st.cache_resource(max_entries=8, show_spinner=False)
def _audit(_review: Review, saved: SavedModel, ranker: str, began: int, threshold: int, size: int) -> Audit:
    """Streamlit leaves `_review` out of the cache's key, so its model and its ranker are given too."""
    return _review.draw_audit(began, threshold / 100, size)
