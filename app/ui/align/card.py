"""A match's review card, and what its keys do."""

from functools import partial

import streamlit as st

from linklens.engine.api import results
from linklens.engine.api.results import Agreement, Audit, Card, CardCandidate, NeighbourPair
from linklens.engine.api.review import Review

from ... import wording
from ..explain.subgraphs import draw_pairs
from ..figures import network
from ..figures.figure import Figure, Line, Node, Stroke
from ..figures.palette import CONFIRMED, NEUTRAL, SIDE_COLOURS
from ..widgets import fields, links, text, url
from ..widgets.card import After, Press, Undoes, mount, mount_empty
from . import questions

AGREEMENTS_SHOWN = 4
PARTS = {
    "names": "Names",
    "attributes": "Attributes",
    "neighbours": "Neighbours",
    "model": "NMN",
    "decisions": "Decisions",
    "rivals": "Competition",
}
VERDICTS: dict[str, results.Verdict] = {
    "accept": "accepted",
    "reject": "rejected",
    "none": "no counterpart",
    "unsure": "unsure",
}
BUTTONS = {
    "accept": "Accept",
    "reject": "Reject",
    "none": "No counterpart",
    "unsure": "Unsure",
    "skip": "Skip",
}

CENTRES, NEIGHBOURS = (-510, 510), (-160, 160)
WEAKEST_PAIR_DRAWN = 0.25  # fainter ones would hide the matched pairs
CONFIRMED_PAIR = "confirmed", "Confirmed pair: a seed, or accepted", Stroke(CONFIRMED, 3)
PROPOSED_PAIR = "proposed", "Proposed pair", Stroke(NEUTRAL, 1.5, "dashed")
SIDES = ("source", "target")


def show(review: Review, card: Card, target: str | None, after: After, audit: Audit | None = None) -> None:
    """An audit's card is blind: it has one pair, and nothing of the model's view."""
    blind, candidates = audit is not None, card.candidates + card.others
    rows = [_row(card, each, key) for key, each in enumerate(card.candidates, 1)]
    rows += [_row(card, each, None) for each in card.others]
    for row, candidate in zip(rows, candidates, strict=True):
        row["questions"] = {
            action: questions.before(review, card, VERDICTS[action], candidate, blind)
            for action in ("accept", "reject")
        }
    scored = {name for candidate in candidates for name in candidate.parts}
    columns = [title for name, title in PARTS.items() if name in scored]
    if blind:
        hidden: dict[str, object] = {"key": None, "confidence": None, "parts": [], "badges": []}
        rows, columns = [row | hidden for row in rows if row["target"] == target], []
    none = {"confidence": card.no_counterpart, "percent": wording.percent(card.no_counterpart)}
    for row in [] if blind else rows:  # an entity's page would show the model's view
        row["address"] = links.entity(review.saved, str(row["target"]), "", "target").address
    may_skip = not blind or bool(card.standing.decisions)  # a sample with gaps would not be random
    mount(
        review,
        partial(_store, review),
        after,
        audit.has if audit else None,
        buttons={action: title for action, title in BUTTONS.items() if action != "skip" or may_skip},
        questions={action: questions.before(review, card, VERDICTS[action]) for action in ("none", "unsure")},
        prompt="" if blind else "Choose a candidate, compare the two below, then decide",
        address=None if blind else links.entity(review.saved, card.source, "", "source").address,
        source=card.source,
        revision=card.standing.revision,
        label=card.label,
        translation=card.translation,
        status=_status(card, target),
        columns=columns,
        rows=rows,
        chosen=target,
        none=None if blind else none,
        blind=blind,
    )
    if target:
        _evidence(review, card.source, target, blind)


def show_empty(review: Review, words: str, after: After, undoes: Undoes = None) -> None:
    mount_empty(review, partial(_store, review), after, words, undoes)


def _store(review: Review, press: Press) -> Press:
    """A press names the source and the revision that it saw, so a late one judges nothing else."""
    if press["action"] == "undo":
        return {**press, "undone": review.undo(press["step"])}
    if verdict := VERDICTS.get(press["action"]):
        seen = [press, press["holder"]] if press.get("holder") else [press]
        revisions = {each["source"]: each["revision"] for each in seen}
        source, target, is_confirmed = press["source"], press.get("target"), bool(press.get("confirmed"))
        is_new = review.decide(source, target, verdict, press["note"], revisions, is_confirmed)
        return {**press, "is_new": is_new}
    return press


def _row(card: Card, candidate: CardCandidate, key: int | None) -> dict[str, object]:
    holder, competitor = candidate.holder, candidate.competitor
    badges = [["rejected", "bad"]] if candidate.is_rejected else []
    if candidate.is_held:
        badges.append([results.SEED if card.standing.accepted is None else card.status, "good"])
    if holder:
        badges.append([f"already taken by {holder.label}", "bad"])
    elif competitor:
        percent = wording.percent(competitor.confidence)
        badges.append([f"also the best match of {competitor.label}, at {percent}", "plain"])
    parts = {
        name: wording.signed(value) if abs(value) >= 0.05 else "·" for name, value in candidate.parts.items()
    }
    if "model" in parts:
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
    }


def _status(card: Card, target: str | None) -> str:
    if card.status == results.SEED:
        return "A seed: the model was given this pair"
    made = card.standing.outcome or card.standing.on(target)
    return f"Saved as {questions.signature(made)}" if made else ""


def _evidence(review: Review, source: str, target: str, blind: bool) -> None:
    compared, figure = review.fields(source, target), _figure(review, source, target)
    if compared:
        fields.table(compared, with_shares=not blind)
    if figure.lines:
        network.show(figure, "neighbourhoods")
    elif not compared:
        text.line("These two have no neighbours that could be compared.", "note")
    if not blind:
        asked = {"model": review.saved.name, "source": source, "target": target, "ranker": review.ranker}
        back = {"queue": queue} if (queue := url.get("queue")) else {}
        label = "What if? See the score without an attribute" if compared else "Why? See each fact's effect"
        st.page_link("pages/explain.py", label=label, query_params=asked | back)


def _figure(review: Review, source: str, target: str) -> Figure:
    """The two neighbourhoods, joined by matched pairs and by NMN's attention."""
    sides = (review.sources, source), (review.targets, target)
    labels = [side.labels[side.find(end)] for side, end in sides]
    sampled, agreeing, confirmed = review.neighbours(source, target, AGREEMENTS_SHOWN)
    drawn = Figure(" ↔ ".join(labels))
    centres = f"source:{source}", f"target:{target}"
    for at, key in enumerate(centres):
        drawn.add(key, Node(labels[at], CENTRES[at], SIDE_COLOURS[at], main=True))
    # Strongest first, so that neighbours that match tend to face each other.
    by_attention = sorted(sampled, key=lambda pair: -pair.attention * pair.reverse_attention)
    pairs: list[Agreement | NeighbourPair] = [*agreeing, *by_attention]
    for pair in pairs:
        for at, side in enumerate(SIDES):
            key, relations = f"{side}:{getattr(pair, side)}", getattr(pair, f"{side}_relations")
            if key not in drawn.nodes:
                drawn.add(key, Node(getattr(pair, f"{side}_label"), NEIGHBOURS[at], SIDE_COLOURS[at]))
                stroke = Stroke(SIDE_COLOURS[at], 1)
                drawn.lines.append(Line(centres[at], key, stroke, ", ".join(relations), relations[0]))
    drawn.settle(compact=True)
    for match in agreeing:
        label, meaning, stroke = CONFIRMED_PAIR if match.confirmed else PROPOSED_PAIR
        tooltip = f"{match.source_label} ↔ {match.target_label}"
        drawn.lines.append(Line(f"source:{match.source}", f"target:{match.target}", stroke, tooltip, label))
        drawn.legend[meaning] = stroke
    draw_pairs(drawn, sampled, WEAKEST_PAIR_DRAWN)
    shown = "Shown: the most telling pairs, and what NMN sampled."
    remark = shown if sampled else "One of the two has no neighbours."
    drawn.caption = [f"{wording.count(confirmed, 'confirmed pair')} among their neighbours. {remark}"]
    return drawn
