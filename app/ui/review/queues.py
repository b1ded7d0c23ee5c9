"""The two queues of facts, one card at a time. The URL holds the card's fact."""

import json
from collections.abc import Sequence
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from linklens.engine.api import completion
from linklens.engine.api.fact_review import FactReview
from linklens.engine.api.results import FactCard, FactIds, Verdict

from ... import wording
from ..widgets import card, links, pickers, text, url
from ..widgets.card import Press

FOR_FACTS = {"accept": "It is right", "reject": "It is wrong", "correct": "Correct it", "skip": "Skip"}
FOR_SUGGESTIONS = FOR_FACTS | {"accept": "Accept", "reject": "Reject"}
VERDICTS: dict[str, Verdict] = {"accept": "accepted", "reject": "rejected", "correct": "rejected"}
PROMPT = "To correct the first row, choose another and press C"


def doubtful(review: FactReview) -> None:
    bar, relation = _bar(review, None), url.get("relation")
    if relation:
        bar.button("All relations", on_click=_choose_relation, args=[None])
    waiting = st.empty()
    listed = review.doubtful(relation, lambda done: waiting.progress(done, "Checking every fact, once…"))
    waiting.empty()
    _queue(review, "doubtful", listed, bar, "No doubtful fact is left to review.")


def suggestions(review: FactReview) -> None:
    counts = completion.fact_counts(review.saved.load())
    usual = max(counts, key=counts.__getitem__)
    bar = _bar(review, usual)
    listed = review.suggestions(
        url.get("relation") or usual, st.spinner("Asking about every likely subject…")
    )
    _queue(review, "suggestions", listed, bar, "No suggestion is left for this relation.")


def _bar(review: FactReview, usual: str | None) -> DeltaGenerator:
    """The row of controls, which starts with the relation."""
    chosen = review.relations.identify(named) if (named := url.get("relation")) else usual
    with (bar := st.container(horizontal=True, vertical_alignment="bottom")), st.container(width=280):
        pickers.item("Relation", review.relations, chosen, _choose_relation, placeholder="All relations")
    return bar


def _choose_relation(relation: str | None) -> None:
    url.update(relation=relation, fact=None, instead=None)


def _queue(review: FactReview, name: str, listed: Sequence[FactIds], bar: DeltaGenerator, empty: str) -> None:
    passed: set[FactIds] = st.session_state.setdefault(f"passed-{(review.saved.name, name)!r}", set())
    if st.session_state.setdefault("fact-queue", name) != name:  # the card of the other tab
        url.update(fact=None, instead=None)
    st.session_state["fact-queue"] = name
    asked = url.triples("fact")[:1]
    dealt = review.deal(asked or (fact for fact in listed if fact not in passed))
    store, move_on = partial(_store, review), partial(_move_on, passed)
    if (fact := next(iter(asked), dealt)) is None:
        left = f"You have passed over the {len(listed):,} in this queue, or others have them open."
        card.mount_empty(review, store, move_on, left if listed else empty)
        if listed:
            st.button("Go through them again", on_click=passed.clear)
        return
    with bar:
        hint = "Search for the right one"
        card.search(
            "Another object", review.entities, lambda tail: url.update(instead=tail), placeholder=hint
        )
        text.line(f"{len(listed):,} in this queue", "note")
    if dealt is None:
        text.line("Someone else has this card open too. S skips to a free one.", "notice")
    shown = review.card(fact, instead := url.get("instead"))
    url.update(fact=list(shown.fact))  # so that a reload does not change the card under the curator's eyes
    _mount(review, shown, review.entities.identify(instead) if instead else shown.fact[2], store, move_on)


def _mount(review: FactReview, shown: FactCard, chosen: str, store: card.Store, move_on: card.After) -> None:
    saved, (head, relation, tail) = review.saved, shown.fact
    labels, badge = review.labels(shown.fact), "in the graph" if shown.is_held else "suggested"
    others = (
        (row.tail, row.confidence, row.reason, "in the graph" if row.known else "")
        for row in shown.alternatives
    )
    rows = [
        {
            "key": key,
            "target": target,
            "label": review.entities.label_of(target),
            "address": links.entity(saved, target, "").address,
            "confidence": confidence,
            "percent": wording.percent(confidence or 0),
            "reason": reason,
            "badges": [[mark, "plain"]] if mark else [],
            "parts": [],
        }
        for key, (target, confidence, reason, mark) in enumerate(
            [(tail, shown.confidence, shown.reason, badge), *others], 1
        )
    ]
    made = shown.standing
    card.mount(
        review,
        store,
        move_on,
        source=json.dumps(shown.fact),
        revision=0,
        label=labels[0],
        address=links.entity(saved, head, "").address,
        translation=f"→ {labels[1]} → {labels[2]}",
        status=f"Saved as {made.verdict}" + (f" by {made.curator}" if made.curator else "") if made else "",
        buttons=FOR_FACTS if shown.is_held else FOR_SUGGESTIONS,
        prompt=PROMPT,
        columns=[],
        rows=rows,
        chosen=chosen,
    )
    others_mean = " For the other rows, it is the chance of being a missing fact."
    text.line(wording.FACT_CONFIDENCE + others_mean if shown.is_held else wording.CONFIDENCE, "note")
    if made is None or made.verdict == "accepted":
        asked = {"model": saved.name, "head": head, "relation": relation, "tail": tail}
        hidden = {"without": list(shown.fact)} if shown.is_held or made else {}
        st.page_link(
            "pages/explain.py", label="Why? See what the score rests on", query_params=asked | hidden
        )


def _store(review: FactReview, press: Press) -> Press:
    """A press names the fact that it saw, so a late one judges nothing else."""
    if press["action"] == "undo":
        return {**press, "fact": review.undo_to(press["step"])}
    fact = tuple(json.loads(press["source"]))
    if not (verdict := VERDICTS.get(press["action"])):
        return {**press, "fact": fact}
    instead = press["target"] if press["action"] == "correct" else None
    return {**press, "fact": fact, "is_new": review.decide(fact, verdict, press["note"], instead)}


def _move_on(passed: set[FactIds], press: Press) -> None:
    fact = press["fact"]
    if press["action"] == "choose":
        url.update(fact=list(fact), instead=press["target"])
    elif press["action"] == "undo":
        passed.discard(fact)
        url.update(fact=fact and list(fact), instead=None)
    else:
        passed.add(fact)
        url.update(fact=None, instead=None)
