"""The Bulk accept tab: choose a threshold, judge a random sample blind, then accept the rest."""

import streamlit as st

from linklens.engine.review.audit import Audit, eligible, lower_bound
from linklens.engine.review.card import card_of

from ... import wording
from ...access import is_read_only
from .. import actions, link, pickers, text
from ..catalogue import Entry
from . import card
from .desk import Desk

THRESHOLDS = (80, 90, 95, 98, 99)
SIZES = (10, 30, 60, 150, 300)
USUAL_THRESHOLD, USUAL_SIZE = 95, 60


def tab(desk: Desk) -> None:
    ledger = desk.board.ledger
    # The link holds the step at which the audit began, which fixes its matches and its draw.
    if (began := link.one_of("audit", range(len(ledger.steps) + 1), -1)) < 0:
        _setting_up(desk)
        return
    threshold, size = (
        link.one_of("threshold", THRESHOLDS, USUAL_THRESHOLD),
        link.one_of("size", SIZES, USUAL_SIZE),
    )
    audit = _audit(desk.entry, desk.board.bench.ranker, began, threshold, size)
    waiting = audit.waiting(ledger)
    with st.container(horizontal=True, vertical_alignment="center"):
        done = len(audit.sample) - len(waiting)
        text.line(
            f"Audit of the {len(audit.sample) + len(audit.rest):,} matches at {threshold}% or more: "
            f"{done} of {len(audit.sample)} judged." + " Is this pair right?" * bool(waiting)
        )
        st.button("Leave the audit", type="tertiary", on_click=link.update, kwargs={"audit": None})
    if waiting:
        source, target = waiting[0].source, waiting[0].target or ""
        ends = (
            desk.pair.sources.number_of[source],
            desk.pair.offset + desk.pair.targets.number_of[target],
        )
        card.show(desk, card_of(desk.board, *ends), target, lambda press: None, blind=True)
    else:
        _verdict(desk, audit)


def _setting_up(desk: Desk) -> None:
    text.line(
        "Accept the confident matches in one step. First you judge a random sample of them, with the scores "
        "hidden, which tells how many of the rest are right. Whatever a person has decided is spared."
    )
    with st.container(horizontal=True, gap="large"):
        threshold = pickers.switch(
            "Confidence of at least", "threshold", THRESHOLDS, USUAL_THRESHOLD, "{}%".format
        )
        size = pickers.switch("Matches to audit", "size", SIZES, USUAL_SIZE)
    count = len(eligible(desk.board, threshold / 100))
    if count > size:
        best = f"If all {size} are right, precision is at least {lower_bound(size, size):.1%}."
    else:
        best = "The audit would take them all." * bool(count)
    text.line(f"{wording.count(count, 'open match', 'es')} at {threshold}% or more. {best}", "notice")
    began = {"audit": str(len(desk.board.ledger.steps))}
    st.button(
        "Start the audit",
        type="primary",
        disabled=not count or is_read_only(),
        on_click=link.update,
        kwargs=began,
    )
    if outcome := st.session_state.pop("bulk-outcome", None):
        text.line(outcome)


def _verdict(desk: Desk, audit: Audit) -> None:
    signature = desk.signed("", None, "accepted")

    def accept() -> None:
        accepted = desk.log().record(
            "bulk accept", desk.curator, lambda now: audit.acceptances(now, signature)
        )
        link.update(audit=None)
        outcome = f"Accepted {len(accepted):,} in bulk, as one step. History can undo it."
        st.session_state.setdefault("bulk-outcome", outcome)

    card.show_empty(desk, audit.finding(desk.board.ledger), lambda press: None)
    if count := len(audit.acceptances(desk.board.ledger, signature)):
        st.button(
            f"Accept the other {count:,}", type="primary", on_click=actions.reporting_at("bulk", accept)
        )
    text.line(
        "If that is too low, leave, raise the threshold or review more. Audit once for each choice: "
        "the best of several audits overstates the precision.",
        "note",
    )
    actions.show_refusal("bulk")


@st.cache_resource(max_entries=8, show_spinner=False)
def _audit(entry: Entry, ranker: str, began: int, threshold: int, size: int) -> Audit:
    board = Desk.of(entry, ranker).board
    return Audit.drawn(board.bench.under(board.ledger.as_of(began)), threshold / 100, size)
