"""A ranked list of facts. A row is a name, a confidence and a reason; its scores are one click further in."""

from collections.abc import Callable, Hashable, Sequence
from html import escape

import streamlit as st

from linklens.engine import Completions
from linklens.engine.api import downloads
from linklens.engine.api.results import Completion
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
    with st.container(gap=None, key="answers"):
        for place, row in enumerate(rows, 1):
            with st.container(gap=None, key=f"row-{place}"):
                is_accepted = state.fact_of(row) in chosen
                badges = _badges(state, row, is_accepted) | more_badges(row)
                # A score has no scale, so only a confidence gets a bar.
                fill, value = row.confidence or 0, wording.confidence(row)
                text.ranked_row(place, name(row), badges, fill, value, muted=row.known, details=[row.reason])
                with st.container(horizontal=True, vertical_alignment="center", key=f"under-{place}"):
                    _scoring(row, result.ranker)
                    _buttons(state, row, is_accepted)
    with st.container(horizontal=True):
        if shown < len(result.completions):
            more = {"shown": {view: shown + 2 * PAGE_SIZE}}
            st.button("Show more", on_click=st.session_state.update, args=[more])
        download_buttons(state, rows, all_rows or (lambda: result.completions))


def footnote(rows: Sequence[Completion], *notes: str) -> None:
    meaning = wording.how_to_read(rows)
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


def _scoring(row: Completion, ranker: str) -> None:
    """The browser opens it, so that a look costs no run of the page."""
    heading, *lines = wording.scoring_table(row)
    table = "".join(
        f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"
        for tag, cells in [("th", heading), *(("td", line) for line in lines)]
    )
    st.html(
        '<details class="ll-scoring"><summary>How it was scored</summary>'
        f"<p>{escape(wording.scoring(row, ranker))}</p>{f'<table>{table}</table>' if len(lines) > 1 else ''}"
        "</details>"
    )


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
    if state.few_shot:
        for label, examples, judge in (
            ("Use as reference", state.references, lambda: state.teach([pair])),
            ("Wrong", state.wrong, lambda: accepted.mark_wrong(state, pair)),
        ):
            st.button(
                label,
                f"{label}-{pair!r}",
                type="tertiary",
                disabled=pair in examples,
                on_click=actions.reporting_at("answers", judge),
            )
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
