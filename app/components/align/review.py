"""The Review tab: a queue of sources, one card at a time."""

from collections.abc import Sequence

import streamlit as st

from linklens.engine.review.card import card_of
from linklens.engine.review.locks import Dealer
from linklens.engine.review.queues import QUEUES

from ...access import is_read_only
from .. import link, pickers, text
from . import card
from .desk import Desk

# Each queue's title, and what to say when it is empty.
TITLES = {
    "wrong": ("Most likely wrong", "Every source has a decision."),
    "conflicts": ("Conflicts", "No two sources want the same target."),
    "names": ("Names and structure disagree", "Names and structure clearly disagree about no open source."),
    "unsure": ("Unsure", "Nothing is marked as unsure."),
    "disagreements": (
        "Model disagrees",
        "The model disputes no decision that was imported, or made with another model.",
    ),
}


def tab(desk: Desk) -> None:
    sources, targets = desk.pair.sources, desk.pair.targets
    name = queue if (queue := link.get("queue")) in QUEUES else "wrong"
    passed: set[str] = st.session_state.setdefault(f"passed-{(desk.entry.name, name)!r}", set())
    listed = QUEUES[name](desk.board)
    upcoming = (sources.ids[source] for source in listed if sources.ids[source] not in passed)
    dealer = Dealer() if is_read_only() else _dealer(desk.entry.summary().dataset)
    asked = sources.identify(named) if (named := link.get("source")) else None
    dealt = dealer.deal(desk.curator, [asked] if asked else upcoming)
    source = asked or dealt

    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        pickers.segments(
            "Queue",
            "queue",
            list(QUEUES),
            name,
            lambda queue: TITLES[queue][0],
            resets=("source", "target"),
            label_visibility="collapsed",
        )
        text.line(f"{len(listed):,} in this queue", "note")
        if source is not None:
            with st.container(horizontal=True, horizontal_alignment="right", wrap=False, width=400):
                pickers.item(
                    "Another target",
                    targets,
                    None,
                    lambda target: link.update(source=source, target=target),
                    placeholder="Search the whole target graph",
                    label_visibility="collapsed",
                )
    if source is None:
        _nothing_left(desk, name, listed.tolist(), passed)
        return

    if dealt is None:
        text.line(
            f"{dealer.holder(source) or 'Someone else'} has this card open too. S skips to a free one.",
            "notice",
        )
    # So that a reload, or another's decision, does not change the card under the curator's eyes.
    link.update(source=source, queue=name)
    asked_for = targets.identify(named) if (named := link.get("target")) else None
    number = None if asked_for is None else desk.pair.offset + targets.number_of[asked_for]
    shown = card_of(desk.board, sources.number_of[source], number)
    best = next((candidate.target for candidate in shown.candidates), None)

    def move_on(press: card.Press) -> None:
        if press["action"] == "choose":
            link.update(source=press["source"], target=press["target"])
        elif press["action"] == "undo":
            _return_to(desk, press["step"], passed)
        elif press["action"] == "reject":  # the source is still open, with its next candidate
            link.update(source=press["source"], target=None)
        else:
            passed.add(press["source"])
            link.update(source=None, target=None)

    card.show(desk, shown, asked_for or shown.partner or best, move_on)


@st.cache_resource(show_spinner=False)
def _dealer(dataset: str) -> Dealer:
    return Dealer()


def _return_to(desk: Desk, number: int, passed: set[str]) -> None:
    step = desk.log().ledger().steps[number - 1]
    undone = step.decisions[-1]
    passed.difference_update(decision.source for decision in step.decisions)
    if step.action == "review" and undone.source in desk.pair.sources.number_of:
        target = undone.target if undone.target in desk.pair.targets.number_of else None
        link.update(source=undone.source, target=target)


def _nothing_left(desk: Desk, name: str, listed: Sequence[int], passed: set[str]) -> None:
    def move_on(press: card.Press) -> None:
        _return_to(desk, press["step"], passed)

    left = f"You have passed over the {len(listed):,} in this queue, or others have them open."
    words = left if listed else TITLES[name][1]
    card.show_empty(desk, words, move_on)
    if listed:
        st.button("Go through them again", on_click=passed.clear)
