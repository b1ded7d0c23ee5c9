"""The Review tab: a queue of sources, one card at a time."""

from collections.abc import Sequence
from typing import NamedTuple

import streamlit as st

from linklens.engine.api.review import Review

from ..widgets import pickers, text, url
from ..widgets.card import Press, search
from . import card


class Queue(NamedTuple):
    title: str
    holds: str
    when_empty: str


QUEUES = {
    "wrong": Queue(
        "Most likely wrong",
        "The model's most doubtful matches come first. Browse lists its best ones.",
        "Every source has a decision.",
    ),
    "conflicts": Queue(
        "Conflicts",
        "Each of these sources wants a target that another wants too.",
        "No two sources want the same target.",
    ),
    "names": Queue(
        "Names and the rest disagree",
        "For these, the name points to one candidate, and the other evidence to another.",
        "Among the undecided sources, no name clearly disagrees with the other evidence.",
    ),
    "unsure": Queue("Unsure", "Somebody marked these as unsure.", "Nothing is marked as unsure."),
    "disagreements": Queue(
        "Model disagrees",
        "This model would decide these otherwise than they were decided.",
        "The model agrees with the decisions that were imported, or made with another model.",
    ),
}


def tab(review: Review) -> None:
    sources, targets = review.sources, review.targets
    name = queue if (queue := url.get("queue")) in QUEUES else "wrong"
    passed: set[str] = st.session_state.setdefault(f"passed-{(review.saved.name, name)!r}", set())
    listed = review.queue(name)
    asked = sources.identify(named) if (named := url.get("source")) else None
    dealt = review.deal([asked] if asked else (source for source in listed if source not in passed))
    source = asked or dealt

    with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
        pickers.segments(
            "Queue",
            "queue",
            list(QUEUES),
            name,
            lambda queue: QUEUES[queue].title,
            resets=("source", "target"),
            label_visibility="collapsed",
            wrap=True,
        )
        if source is not None:
            search(
                "Another target",
                targets,
                lambda target: url.update(source=source, target=target),
                placeholder="Search the whole target graph",
                label_visibility="collapsed",
            )
    if listed:
        text.line(f"{len(listed):,} in this queue. {QUEUES[name].holds}", "note")
    if source is None:
        _nothing_left(review, name, listed, passed)
        return

    if dealt is None:
        holder = review.opened_by(source) or "Someone else"
        text.line(f"{holder} has this card open too. S skips to a free one.", "notice")
    # So that a reload, or another's decision, does not change the card under the curator's eyes.
    url.update(source=source, queue=name)
    asked_for = targets.identify(named) if (named := url.get("target")) else None
    shown = review.card(source, asked_for)
    best = next((candidate.target for candidate in shown.candidates), None)

    def has_more(press: Press) -> bool:
        others = (each for each in shown.candidates if not each.is_held and each.target != press["target"])
        accepts = card.VERDICTS.get(press["action"]) == "accepted"
        return accepts and review.several_targets and any(each.confidence > 0.5 for each in others)

    def move_on(press: Press) -> None:
        if press["action"] == "choose":
            url.update(source=press["source"], target=press["target"])
        elif press["action"] == "undo":
            _return_to(review, press, passed)
        elif press["action"] == "reject" or has_more(press):  # on to the source's next candidate
            url.update(source=press["source"], target=None)
        else:
            passed.add(press["source"])
            url.update(source=None, target=None)

    card.show(review, shown, asked_for or shown.further or shown.partner or best, move_on)


def _return_to(review: Review, press: Press, passed: set[str]) -> None:
    step = press["undone"]
    undone = step.decisions[-1]
    passed.difference_update(decision.source for decision in step.decisions)
    if step.action == "review" and undone.source in review.sources.number_of:
        target = undone.target if undone.target in review.targets.number_of else None
        url.update(source=undone.source, target=target)


def _nothing_left(review: Review, name: str, listed: Sequence[str], passed: set[str]) -> None:
    left = f"You have passed over the {len(listed):,} in this queue, or others have them open."
    words = left if listed else QUEUES[name].when_empty
    card.show_empty(review, words, lambda press: _return_to(review, press, passed))
    if listed:
        st.button("Go through them again", on_click=passed.clear)
