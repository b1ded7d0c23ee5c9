"""The Bulk accept tab: choose a threshold, judge a random sample blind, then accept the rest."""

import streamlit as st

from linklens.engine.api.auditing import Auditor
from linklens.engine.api.results import Audit, Decision, Finding
from linklens.engine.api.review import Review
from linklens.engine.api.workspace import is_read_only

from ... import wording
from ..widgets import actions, pickers, text, url, visitor
from ..widgets.card import Press
from . import card

THRESHOLDS = (80, 90, 95, 98, 99)
SIZES = (10, 30, 60, 150, 300)
USUAL_THRESHOLD, USUAL_SIZE = 95, 60


def tab(review: Review) -> None:
    auditor = Auditor(review.saved, review.ranker, visitor.name)
    actions.show_refusal("bulk")
    audit = auditor.under_way(st.spinner("Drawing the sample…"))
    if audit is None or url.get("audit") == "new":
        _setting_up(auditor, audit)
    else:
        _auditing(auditor, audit)


def _setting_up(auditor: Auditor, under_way: Audit | None) -> None:
    text.line(
        "Accept the confident matches in one step. First you judge a random sample of them, with the scores "
        "hidden, which tells how many of the rest are right. Whatever a person has decided is spared."
    )
    with st.container(horizontal=True, gap="large"):
        threshold = pickers.switch(
            "Confidence of at least", "threshold", THRESHOLDS, USUAL_THRESHOLD, "{}%".format
        )
        size = pickers.switch("Matches to audit", "size", SIZES, USUAL_SIZE)
    count, at_best = auditor.prospects(threshold / 100, size)
    said = [f"{wording.count(count, 'open match', 'es')} at {threshold}% or more."]
    if at_best.wrong_before:
        said.append(f"Earlier audits found {at_best.wrong_before} wrong, which this one will count too.")
    if count > size:
        said.append(f"If all {size} are right, precision is at least {at_best.bound:.1%}.")
    elif count:
        said.append("The audit would take them all.")
    text.line(" ".join(said), "notice")

    def begin() -> None:
        url.update(audit=None)
        auditor.begin(threshold / 100, size, under_way)

    with st.container(horizontal=True):
        on_click, is_barred = actions.reporting_at("bulk", begin), not count or is_read_only()
        st.button("Start the audit", type="primary", disabled=is_barred, on_click=on_click)
        if under_way:
            st.button("Back to the audit under way", on_click=url.update, kwargs={"audit": None})
    if outcome := st.session_state.pop("bulk-outcome", None):
        text.line(outcome)


def _auditing(auditor: Auditor, audit: Audit) -> None:
    waiting, finding, acceptable = auditor.status(audit)
    # The card stays until its key is stored, so that a verdict which came second can still be given.
    open_card = f"audited-{audit.plan}"
    staying = [match for match in audit.sample if match.source == st.session_state.get(open_card)]

    def move_on(press: Press) -> None:
        undone = press.get("undone")
        st.session_state[open_card] = undone and undone.decisions[-1].source

    with st.container(horizontal=True, vertical_alignment="center"):
        progress = _progress(auditor, audit, waiting)
        text.line(f"{progress} Is this pair right?" if staying or waiting else progress)
        st.button("Start another audit", type="tertiary", on_click=url.update, kwargs={"audit": "new"})
    if not (matches := staying or waiting):
        card.show_empty(auditor, str(finding), move_on, audit.has)
        _accepting(auditor, audit, finding, acceptable)
        return
    dealt = auditor.deal(match.source for match in matches)
    match = next((each for each in matches if each.source == dealt), matches[0])
    st.session_state[open_card] = match.source
    if dealt is None:
        text.line(f"{auditor.opened_by(match.source) or 'Someone else'} has this card open too.", "notice")
    card.show(auditor, auditor.card(match.source, match.target), match.target, move_on, audit)


def _progress(auditor: Auditor, audit: Audit, waiting: list[Decision]) -> str:
    plan, drawn = audit.plan, len(audit.sample)
    ranked = "" if plan.ranker == auditor.ranker else f" by {wording.ranker(plan.ranker)}"
    matches = f"{drawn + len(audit.rest):,} matches at {plan.threshold:.0%} or more{ranked}"
    return f"Audit of the {matches}: {drawn - len(waiting)} of {drawn} judged."


def _accepting(auditor: Auditor, audit: Audit, finding: Finding, count: int) -> None:
    def accept(tolerated: int) -> None:
        accepted = auditor.accept_rest(audit, tolerated)
        st.session_state["bulk-outcome"] = f"Accepted {accepted:,} in bulk, as one step. History can undo it."

    if count and finding.fails:
        text.line(f"At least half were wrong, so the other {count:,} cannot be accepted in bulk.", "notice")
    elif count:
        likely_wrong = round(count * (1 - finding.precision))
        risk = f"Accept them, though that means about {wording.count(likely_wrong, 'wrong match', 'es')}"
        is_meant = finding.falls_short and st.checkbox(risk, key=f"despite-{audit.plan}-{finding.wrong}")
        st.button(
            f"Accept the other {count:,}",
            type="primary",
            disabled=is_read_only() or (finding.falls_short and not is_meant),
            on_click=actions.reporting_at("bulk", accept),
            args=[finding.wrong if is_meant else 0],
        )
    text.line(
        "If the precision is too low, review more, or start another audit with a higher threshold. "
        "Wrong matches above that threshold will count there too.",
        "note",
    )
