"""A review card, and what its keys do. It is drawn in the browser, so that a key means what is on screen."""

from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import streamlit as st

from linklens.engine import LinkLensError
from linklens.engine.explanation.alignment import PredictedMatch
from linklens.engine.graph.decision import Verdict
from linklens.engine.review.card import Candidate, Card, Claim, agreements
from linklens.engine.review.decided import OPEN, SEED
from linklens.engine.review.history import summary_of
from linklens.engine.store.ledger import Standing

from ... import wording
from ...access import is_read_only
from .. import actions, link, text
from ..figures import network
from ..visitor import NAME_COOKIE
from . import neighbourhoods
from .desk import Desk

AGREEMENTS_SHOWN = 4
PARTS = {
    "names": "Names",
    "neighbours": "Neighbours",
    "model": "NMN",
    "decisions": "Decisions",
    "rivals": "Rivals",
}
VERDICTS: dict[str, Verdict] = {
    "accept": "accepted",
    "take": "accepted",
    "reject": "rejected",
    "none": "no counterpart",
    "unsure": "unsure",
}

Press = Mapping[str, Any]


def show(
    desk: Desk, card: Card, target: str | None, after: Callable[[Press], None], blind: bool = False
) -> None:
    """after: moves on, once a press is stored. A blind card has one pair, and nothing of the model's view."""
    rows = [_row(card, each, key) for key, each in enumerate(card.candidates, 1)]
    rows += [_row(card, each, None) for each in card.others]
    columns = [
        title for name, title in PARTS.items() if any(name in c.parts for c in card.candidates + card.others)
    ]
    if blind:
        hidden: dict[str, object] = {"key": None, "confidence": None, "parts": [], "badges": []}
        rows, columns = [row | hidden for row in rows if row["target"] == target], []
    none = {"confidence": card.no_counterpart, "percent": wording.percent(card.no_counterpart)}
    _mount(
        desk,
        after,
        source=card.source,
        revision=card.standing.revision,
        label=card.label,
        translation=card.translation,
        status=_status(card),
        columns=columns,
        rows=rows,
        chosen=target,
        none=None if blind else none,
        blind=blind,
    )
    if target:
        _neighbourhoods(desk, card.source, target, blind)


def show_empty(desk: Desk, words: str, after: Callable[[Press], None]) -> None:
    """In place of a card, so that the last decision can still be undone."""
    _mount(desk, after, label="", translation=words, columns=[], rows=[], blind=True)


def _mount(desk: Desk, after: Callable[[Press], None], **data: object) -> None:
    ledger, presses = desk.board.ledger, st.session_state.get("presses", 0)
    last = ledger.last_step_of(desk.curator)
    undo = last and {"step": last.number, "summary": summary_of(desk.pair, ledger, last)}
    data |= {
        "presses": presses,
        "undo": undo,
        "readOnly": is_read_only(),
        "cookie": [NAME_COOKIE, desk.curator],
    }

    def on_press() -> None:
        press = st.session_state["card"]["pressed"]
        # The card waits for this count to move, which a refusal does too.
        st.session_state["presses"] = st.session_state.get("presses", 0) + (press["action"] != "choose")
        try:
            _store(desk, press)
        except LinkLensError as error:
            raise LinkLensError(f"Not saved: {str(error).removeprefix('Not saved: ')}") from error
        after(press)

    _component()(data=data, key="card", on_pressed_change=actions.reporting_at("decision", on_press))
    with st.container():
        actions.show_refusal("decision")


def _store(desk: Desk, press: Press) -> None:
    """A press names the source and the revision that it saw, so a late one judges nothing else."""
    if press["action"] == "undo":
        desk.log().undo(desk.curator, press["step"])
    elif verdict := VERDICTS.get(press["action"]):
        source = desk.pair.sources.identify(press["source"])
        target = desk.pair.targets.identify(press["target"]) if verdict in ("accepted", "rejected") else None
        decisions, seen = [desk.signed(source, target, verdict, press["note"])], {source: press["revision"]}
        if press["action"] == "take":
            holder = desk.pair.sources.identify(press["holder"]["source"])
            decisions, seen[holder] = (
                [desk.signed(holder, target, "rejected"), *decisions],
                press["holder"]["revision"],
            )
        desk.log().review(desk.curator, decisions, seen)


def _row(card: Card, candidate: Candidate, key: int | None) -> dict[str, object]:
    holder, rival = candidate.holder, candidate.rival
    badges = [["rejected", "bad"]] * candidate.is_rejected
    if candidate.target == card.partner:
        badges.append([SEED if card.standing.accepted is None else card.status, "good"])
    if holder:
        badges.append([f"already taken by {holder.label}", "bad"])
    elif rival:
        badges.append(
            [f"also the best match of {rival.label}, at {wording.percent(rival.confidence)}", "plain"]
        )
    parts = {
        name: f"{value:+.1f}".replace("-", "−") if abs(value) >= 0.05 else "·"
        for name, value in candidate.parts.items()
    }
    if parts:
        parts["model"] += f" (#{candidate.model_rank})"
    is_open = not (holder or candidate.is_rejected)
    return {
        "key": key,
        "target": candidate.target,
        "label": candidate.label,
        "confidence": candidate.confidence if is_open else None,
        "percent": wording.percent(candidate.confidence),
        "parts": [parts[name] for name in PARTS if name in parts],
        "badges": badges,
        "holder": holder and _claims(card, candidate, holder),
    }


def _claims(card: Card, candidate: Candidate, holder: Claim) -> dict[str, object]:
    since = "one of the model's seeds" if holder.status == SEED else _signature(holder.standing)
    return {
        "source": holder.source,
        "revision": holder.standing.revision,
        "question": f"{candidate.label} can have one partner.",
        "claims": [
            [f"Keep it with {holder.label}", f"Score {holder.own_score:.1f}; {since}"],
            [f"Give it to {card.label}", f"Score {candidate.own_score:.1f}; this rejects the other pair"],
        ],
    }


def _status(card: Card) -> str:
    if card.status == OPEN:
        return ""
    return "A seed" if card.status == SEED else f"Saved as {_signature(card.standing)}"


def _signature(standing: Standing) -> str:
    made = standing.outcome
    assert made is not None
    parts = [made.verdict, "in bulk" * (made.method == "bulk"), made.curator and f"by {made.curator}"]
    signature = " ".join(filter(None, [*parts, f"on {made.day}" * bool(made.day)]))
    return f"{signature}: {made.note}" if made.note else signature


def _neighbourhoods(desk: Desk, source: str, target: str, blind: bool) -> None:
    pair, predictor = desk.pair, desk.board.bench.predictor
    ends = pair.sources.find(source), pair.offset + pair.targets.find(target)
    sampled = PredictedMatch(predictor, predictor.name, *ends).read(()).neighbour_pairs
    agreeing, confirmed = agreements(desk.board, *ends, AGREEMENTS_SHOWN)
    labels = [pair.joint_names[1][end] for end in ends]
    figure = neighbourhoods.figure((source, target), labels, sampled, agreeing, confirmed)
    if figure.lines:
        network.show(figure, "neighbourhoods")
    else:
        text.line("These two have no neighbours that could be compared.", "note")
    if not blind:
        asked = {
            "model": desk.entry.name,
            "source": source,
            "target": target,
            "ranker": desk.board.bench.ranker,
        }
        back = {"queue": queue} if (queue := link.get("queue")) else {}
        st.page_link("pages/explain.py", label="Why? See each fact's effect", query_params=asked | back)


@cache
def _component() -> Any:
    html, css, js = (
        (files(__package__) / f"card.{kind}").read_text(encoding="utf-8") for kind in ("html", "css", "js")
    )
    return st.components.v2.component("card", html=html, css=css, js=js)
