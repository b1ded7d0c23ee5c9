"""A ranked list of facts: each one's reason, and what can be done with it."""

from collections.abc import Callable, Hashable, Sequence

import streamlit as st

from linklens.engine import Completions
from linklens.engine.api import downloads
from linklens.engine.api.results import KNOWN, Completion
from linklens.engine.api.workspace import is_read_only

from ... import wording
from ..widgets import actions, text, url
from . import accepted
from .state import CompleteState

PAGE_SIZE = 10
AllRows = Callable[[], Sequence[Completion]]
Badges = dict[str, text.Tone]


def length(view: Hashable) -> int:
    """How many rows the user has asked to see of this list."""
    return int(st.session_state.get("shown", {}).get(view, PAGE_SIZE))


def show(
    state: CompleteState,
    result: Completions,
    view: Hashable,
    name: Callable[[Completion], text.Name],
    more_badges: Callable[[Completion], Badges] = lambda _: {},
    all_rows: AllRows | None = None,
) -> None:
    shown = length(view)
    rows, chosen = result.completions[:shown], set(accepted.facts(state))
    actions.show_refusal("answers")
    if not state.few_shot:
        accepted.last_verdict(state)
    if not rows:
        text.line("There is nothing new to suggest.", "lead")
        return
    with st.container(gap=None):
        for row, (fill, value) in zip(rows, _bars(rows), strict=True):
            with st.container(
                horizontal=True, vertical_alignment="center", wrap=False, key=f"row-{row.rank}"
            ):
                is_accepted = state.fact_of(row) in chosen
                badges = _badges(state, row, is_accepted) | more_badges(row)
                details = [
                    row.reason,
                    wording.ranks(row.ranks, row.contributions) if len(row.ranks) > 1 else "",
                ]
                text.ranked_row(row.rank, name(row), badges, fill, value, muted=row.known, details=details)
                _buttons(state, row, is_accepted)
    with st.container(horizontal=True):
        if shown < len(result.completions):
            more = {"shown": {view: shown + 2 * PAGE_SIZE}}
            st.button("Show more", on_click=st.session_state.update, args=[more])
        download_buttons(state, rows, all_rows or (lambda: result.completions))


def footnote(rows: Sequence[Completion], *notes: str) -> None:
    numbers = "The numbers are scores: they order the answers, and are not probabilities."
    meaning = wording.CONFIDENCE if _have_confidence(rows) else numbers
    if any(row.contributions for row in rows):
        meaning += " “Evidence #2 (+1.50)” means that Evidence alone ranks the answer second, and adds 1.50."
    if any(KNOWN in row.contributions for row in rows):
        meaning += " Known facts come first, whatever their score."
    if any(row.held_out for row in rows):
        meaning += " A held-out fact is in the data, but the model never saw it."
    text.line(" ".join([*notes, meaning]), "note")


def download_buttons(state: CompleteState, rows: Sequence[Completion], all_rows: AllRows) -> None:
    name = None if state.for_relations else state.fact_relation or ""
    answers, entities = downloads.NamedAnswers(rows, name, state.saved.verdicts), state.entities
    st.download_button(
        "Download CSV",
        lambda: answers._replace(rows=all_rows()).csv(entities, state.ranker, state.saved.name),
        "completions.csv",
        on_click="ignore",
        help="The whole list, with each answer's figures.",
    )
    st.download_button(
        "Download triples",
        answers.triples(),
        "completions.tsv",
        on_click="ignore",
        disabled=name == "",
        help="Give the relation a name first." if name == "" else "The answers shown that the data lacks.",
    )


def _have_confidence(rows: Sequence[Completion]) -> bool:
    return any(row.confidence is not None for row in rows)


def _bars(rows: Sequence[Completion]) -> list[tuple[float, str]]:
    """Each row's bar and its number: the confidence where there is one, or else the score."""
    if _have_confidence(rows):
        return [(0, "") if c is None else (c, wording.percent(c)) for c in (row.confidence for row in rows)]
    # The bonus of a known fact would leave no room to tell the other answers apart.
    scores = [row.score - row.contributions.get(KNOWN, 0) for row in rows]
    best, last = max(scores), min(scores)
    return [(0.06 + 0.94 * (s - last) / (best - last) if best > last else 1, f"{s:.2f}") for s in scores]


def _badges(state: CompleteState, row: Completion, is_accepted: bool) -> Badges:
    pair = row.head, row.tail
    badges: list[tuple[str, text.Tone, bool]] = [
        (wording.status(row), "good" if row.held_out else "plain", row.known and not is_accepted),
        ("reference", "plain", pair in state.references),
        ("wrong", "bad", pair in state.wrong),
        ("accepted", "good", is_accepted),
    ]
    return {badge: tone for badge, tone, applies in badges if applies}


def _buttons(state: CompleteState, row: Completion, is_accepted: bool) -> None:
    pair = (row.head, row.tail)
    # Each key names its pair, so that a late or repeated press cannot judge the row that took its place.
    with st.container(width=230 if state.few_shot else 190, gap=None):
        if state.few_shot:
            with st.container(horizontal=True, horizontal_alignment="right", wrap=False):
                for label, examples, judge in (
                    ("Use as reference", state.references, lambda: state.teach([pair])),
                    ("Wrong", state.wrong, lambda: accepted.mark_wrong(state, pair)),
                ):
                    key = f"{label}-{pair!r}"
                    st.button(
                        label,
                        key,
                        type="tertiary",
                        disabled=pair in examples,
                        on_click=actions.reporting_at("answers", judge),
                    )
        with st.container(
            horizontal=True, horizontal_alignment="right", vertical_alignment="center", wrap=False
        ):
            st.button(
                "Withdraw" if is_accepted else "Accept",
                key=f"accept-{(state.fact_of(row), is_accepted)!r}",
                type="tertiary",
                disabled=is_read_only() or not (state.is_new(row) or is_accepted),
                on_click=actions.reporting_at("answers", accepted.decide),
                args=[state, [row], "withdrawn" if is_accepted else "accepted"],
            )
            if not state.few_shot:
                st.button(
                    "Reject",
                    key=f"reject-{state.fact_of(row)!r}",
                    type="tertiary",
                    disabled=is_read_only() or row.known or is_accepted,
                    on_click=actions.reporting_at("answers", accepted.decide),
                    args=[state, [row], "rejected"],
                )
            why = {**url.current(), "model": state.saved.name, "head": row.head, "tail": row.tail}
            del why["given"]
            if state.for_relations:
                why["relation"] = row.relation or ""
            elif not state.for_heads:
                why.pop("ask", None)  # Discover asks for tails, whatever the page does
            st.page_link("pages/explain.py", label="Why?", query_params=why)
