"""The ranked list for one entity: each answer's reason, what can be done with it, and what has moved."""

from dataclasses import replace

import streamlit as st

from linklens import engine
from linklens.engine.ranking.results import Completion

from .. import wording
from ..server import is_read_only
from . import accepted, actions, link, text
from .asking import Asking

PAGE_SIZE = 10
TRACKED = 200  # the answers fetched at once, so that a rise from far down can be measured


@st.cache_resource(max_entries=32, show_spinner=False)
def ranked(asking: Asking, given: str, top: int = TRACKED) -> engine.Completions:
    return asking.complete([given], top)


def listing(asking: Asking, given: str) -> None:
    view = (asking.entry, asking.relation, asking.for_heads, given)
    shown = st.session_state.get("shown", {}).get(view, PAGE_SIZE)
    result = ranked(asking, given, TRACKED * (1 + shown // TRACKED))
    rows = result.completions[:shown]
    before = _ranks_before(asking, view, result)
    chosen = set(accepted.facts(asking))
    for note in result.notes:
        text.line(note, "notice")
    if before:
        text.line(_what_moved(asking, before, rows), "notice")
    actions.show_refusal("answers")

    best, last = rows[0].score, rows[-1].score
    with st.container(gap=None):
        for row in rows:
            with st.container(
                horizontal=True, vertical_alignment="center", wrap=False, key=f"row-{row.rank}"
            ):
                is_accepted = (row.head, asking.fact_relation, row.tail) in chosen
                fill = 0.06 + 0.94 * (row.score - last) / (best - last) if best > last else 1
                text.ranked_row(
                    row.rank,
                    asking.graph.entities.label_of(asking.answer_of(row)),
                    _badges(asking, row, is_accepted, before),
                    fill,
                    f"{row.score:.2f}",
                    muted=row.known,
                    details=[row.reason, _standing(asking, row)],
                )
                _buttons(asking, row, is_accepted)
    if shown < len(asking.graph.entities):
        st.button(
            "Show more", on_click=st.session_state.update, args=[{"shown": {view: shown + 2 * PAGE_SIZE}}]
        )

    notes = [
        f"Ranked by {wording.ranker(asking.ranker)} among {len(asking.graph.entities):,} entities.",
        "The numbers are scores: they order the answers, and are not probabilities.",
    ]
    if result.relation and not asking.relation:
        shared = asking.graph.relations.label_of(result.relation)
        notes.append(f"“Known” refers to “{shared}”, which holds for all the references.")
    if any(row.held_out for row in rows):
        notes.append("A held-out fact is in the data, but the model never saw it.")
    text.line(" ".join(notes), "note")


def _ranks_before(asking: Asking, view: object, result: engine.Completions) -> dict[str, int]:
    """The ranks on screen before the examples last changed; none once anything else has changed."""
    ranks = {asking.answer_of(row): row.rank for row in result.completions}
    last_view, last, last_ranks, before = st.session_state.get("last-list", (None, asking, {}, {}))
    if (last_view, last) != (view, asking):
        retaught = last_view == view and replace(last, ranker=asking.ranker) != asking
        before = last_ranks if retaught and set(last.references) & set(asking.references) else {}
    st.session_state["last-list"] = (view, asking, ranks, before)
    return before


def _what_moved(asking: Asking, before: dict[str, int], rows: list[Completion]) -> str:
    now = {asking.answer_of(row): row.rank for row in rows}
    moved = sum(before.get(answer) != rank for answer, rank in now.items())
    if not moved:
        return "Ranked again. None of these answers moved."
    left = [answer for answer, rank in before.items() if rank <= len(rows) and answer not in now]
    names = ", ".join(map(asking.graph.entities.label_of, left))
    return f"Ranked again: {wording.count(moved, 'answer')} moved." + f" Left the list: {names}." * bool(left)


def _badges(
    asking: Asking, row: Completion, is_accepted: bool, before: dict[str, int]
) -> dict[str, text.Tone]:
    badges: dict[str, text.Tone] = {
        wording.status(row): "good" if row.held_out else "plain",
        "reference" * ((row.head, row.tail) in asking.references): "plain",
        "wrong" * ((row.head, row.tail) in asking.wrong): "bad",
        "accepted" * is_accepted: "good",
    }
    earlier = before.get(asking.answer_of(row))
    if before and earlier is None:
        badges[f"▲ from below {len(before)}"] = "good"
    elif earlier and earlier != row.rank:
        rose = earlier > row.rank
        badges[f"{'▲' if rose else '▼'} from {earlier}"] = "good" if rose else "bad"
    return badges


def _standing(asking: Asking, row: Completion) -> str:
    ranks = " · ".join(f"{wording.ranker(name)} #{rank:,}" for name, rank in row.ranks.items())
    model = wording.ranker(asking.predictor.name)
    return ranks if row.model_part is None else f"{ranks} · {model} gives {row.model_part:.2f} of the score"


def _buttons(asking: Asking, row: Completion, is_accepted: bool) -> None:
    pair = (row.head, row.tail)
    teach = actions.reporting_at("answers", asking.teach)
    # Each key names its pair, so that a late or repeated press cannot judge the row that took its place.
    with st.container(width=230 if asking.few_shot else 130, gap=None):
        if asking.few_shot:
            with st.container(horizontal=True, horizontal_alignment="right", wrap=False):
                for label, examples, change in (
                    ("Use as reference", asking.references, [[pair]]),
                    ("Wrong", asking.wrong, [(), [pair]]),
                ):
                    key = f"{label}-{pair!r}"
                    st.button(
                        label, key, type="tertiary", disabled=pair in examples, on_click=teach, args=change
                    )
        with st.container(
            horizontal=True, horizontal_alignment="right", vertical_alignment="center", wrap=False
        ):
            st.button(
                "Withdraw" if is_accepted else "Accept",
                key=f"accept-{(pair, asking.fact_relation, is_accepted)!r}",
                type="tertiary",
                disabled=is_read_only() or not (asking.is_new(row) or is_accepted),
                on_click=actions.reporting_at("answers", accepted.decide),
                args=[asking, [pair], not is_accepted],
            )
            why = {**link.current(), "model": asking.entry.name, "head": row.head, "tail": row.tail}
            del why["given"]
            st.page_link("pages/explain.py", label="Why?", query_params=why)
