"""The views of a question's answers: the lists, the paths behind them, and their map."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from linklens import engine
from linklens.engine.api import completion, reasons
from linklens.engine.api.results import Completion
from linklens.engine.api.workspace.models import SavedModel

from ... import wording
from ..figures import charts
from ..widgets import text
from . import ranked_list
from .state import CompleteState

DISCOVERED = 150
TRACKED = 200  # the answers fetched at once, so that a rise from far down can be measured
BEST_MAPPED = 10


@st.cache_resource(max_entries=32, show_spinner=False)
def ranked(state: CompleteState, given: str, top: int = TRACKED) -> engine.Completions:
    return state.complete([given], top)


def listing(state: CompleteState, given: str) -> None:
    view = (state.saved.stored, state.relation, state.for_heads, given)
    shown = ranked_list.length(view)
    result = ranked(state, given, TRACKED * (1 + shown // TRACKED))
    rows = result.completions[:shown]
    places = {state.answer_of(row): place for place, row in enumerate(result.completions, 1)}
    before = _places_before(state, view, places)
    text.notices([*result.notes, _what_moved(state, before, rows)] if before else result.notes)
    ranked_list.show(
        state,
        result,
        view,
        lambda row: state.link(state.answer_of(row)),
        lambda row: _movement(state.answer_of(row), places, before),
        lambda: state.complete([given], 0).completions,
    )
    among, device = len(state.entities), state.saved.device
    notes = [f"Ranked by {wording.ranker(state.ranker)} among {among:,} entities, on the {device}."]
    if result.relation and not state.relation:
        shared = state.relations.label_of(result.relation)
        notes.append(f"“Known” refers to “{shared}”, which holds for all the references.")
    ranked_list.footnote(rows, *notes)


def relations(state: CompleteState, head: str, tail: str) -> None:
    view = (state.saved.stored, head, tail)
    result = _relations(state, head, tail, ranked_list.length(view) + 1)  # to tell whether there are more
    text.notices(result.notes)
    ranked_list.show(
        state,
        result,
        view,
        lambda row: row.label,
        all_rows=lambda: _between(state, head, tail, 0).completions,
    )
    among = wording.count(len(state.relations), "relation")
    ranked_list.footnote(
        result.completions[: ranked_list.length(view)],
        f"Ranked by {wording.ranker(state.ranker)} among {among}.",
    )


def discoveries(state: CompleteState) -> None:
    assert state.relation
    # Asking again after each verdict would take seconds, so the list is the stored model's where it can be.
    is_stored = state.relation in completion.vocabularies(state.saved.stored.load())[1].number_of
    asked = state.saved.stored if is_stored else state.saved
    result, view = _discover(asked, state.relation, state.ranker, state.type), (asked, state.relation)
    rejected = set(state.saved.verdicts.rejected)
    result = replace(
        result, completions=[row for row in result.completions if state.fact_of(row) not in rejected]
    )
    with st.container(gap=None):
        text.line(f"The likeliest missing “{state.relation_label}” facts", "heading")
        text.line("They come from the whole graph, and not from one entity.", "note")
    text.notices(result.notes)
    state = replace(state, for_heads=False)
    ranked_list.show(state, result, view, lambda row: state.linked((row.head, row.tail)))
    ranked_list.footnote(
        result.completions[: ranked_list.length(view)], f"Ranked by {wording.ranker(state.ranker)}."
    )


def _between(state: CompleteState, head: str, tail: str, top: int) -> engine.Completions:
    return engine.complete(
        state.model, head=head, tail=tail, new_only=state.new_only, top=top, ranker=state.ranker
    )


_relations = st.cache_resource(max_entries=32, show_spinner="Trying the relations…")(_between)


@st.cache_resource(max_entries=32, show_spinner="Asking about every likely entity…")
def _discover(saved: SavedModel, relation: str, ranker: str, type: str | None) -> engine.Completions:
    return engine.discover(saved.load(), relation=relation, top=DISCOVERED, ranker=ranker, type=type)


def _places_before(state: CompleteState, view: object, places: dict[str, int]) -> dict[str, int]:
    """Each answer's place in the list before the examples last changed; none once anything else has."""
    last_view, last, last_places, before = st.session_state.get("last-list", (None, state, {}, {}))
    if (last_view, last) != (view, state):
        retaught = last_view == view and (last.references, last.wrong) != (state.references, state.wrong)
        before = last_places if retaught and set(last.references) & set(state.references) else {}
    st.session_state["last-list"] = (view, state, places, before)
    return before


def _what_moved(state: CompleteState, before: dict[str, int], rows: list[Completion]) -> str:
    now = {state.answer_of(row): place for place, row in enumerate(rows, 1)}
    moved = sum(before.get(answer) != rank for answer, rank in now.items())
    if not moved:
        return "Ranked again. None of these answers moved."
    left = [answer for answer, rank in before.items() if rank <= len(rows) and answer not in now]
    names = ", ".join(map(state.entities.label_of, left))
    words = f"Ranked again: {wording.count(moved, 'answer')} moved."
    return f"{words} Left the list: {names}." if left else words


def _movement(answer: str, places: dict[str, int], before: dict[str, int]) -> dict[str, text.Tone]:
    earlier, now = before.get(answer), places[answer]
    if not before or earlier == now:
        return {}
    if earlier is None:
        return {f"▲ from below {len(before)}": "good"}
    return {f"▲ from {earlier}": "good"} if earlier > now else {f"▼ from {earlier}": "bad"}


def rules(state: CompleteState, given: str) -> None:
    found = ranked(state, given).rules
    examples = "your references" if state.few_shot else "a sample of this relation's facts"
    if not found:
        text.line(f"No path of up to three steps joins {examples}, so the evidence is likeness.", "lead")
        return
    if state.few_shot:
        meaning = "“Right” is a cautious guess at how often a path is right, from your references alone."
        shares = [rule.confidence for rule in found]
    else:
        assert state.relation
        meaning = "“Right” is how often the data holds the fact that a path suggests, counted on a sample."
        counts = reasons.rule_counts(state.model, state.relation, state.for_heads)
        shares = [right / max(pairs, 1) for right, pairs in counts]
    text.line(
        f"These paths join {examples}. Each suggests the fact A → {state.relation_label} → B, and X and Y "
        f"stand for any entity. {meaning}",
        "note",
    )
    table = pd.DataFrame(
        {
            "Path": rule.words,
            "Right": round(100 * share),
            "Joins": f"{rule.support:,} of {rule.examples:,}",
            **({"Wrong examples": rule.wrong} if state.wrong else {}),
        }
        for rule, share in zip(found, shares, strict=True)
    )
    if not state.few_shot:
        table = table.sort_values("Right", ascending=False, kind="stable")
    bar = st.column_config.ProgressColumn(format="%d%%", min_value=0, max_value=100, width=120)
    st.dataframe(
        table, column_config={"Right": bar}, hide_index=True, height=460 if len(found) > 12 else "auto"
    )


def scatter(state: CompleteState, given: str) -> None:
    examples = {*state.references, *state.wrong}
    rows = [row for row in ranked(state, given).completions if (row.head, row.tail) not in examples]
    candidates = [(row.head, row.tail) for row in rows]
    groups = {
        "Lower answers": candidates[BEST_MAPPED:],
        "Best answers": candidates[:BEST_MAPPED],
        "Wrong examples": list(state.wrong),
        "References": list(state.references),
    }
    pairs = [pair for group in reversed(groups.values()) for pair in group]
    places = dict(zip(pairs, completion.pair_map(state.model, pairs, state.for_heads), strict=True))
    charts.pair_map(
        {name: [(state.in_words(pair), *places[pair]) for pair in group] for name, group in groups.items()}
    )
    text.line(
        "Each point is a pair as FSRL encodes it, flattened to two dimensions. Near pairs look alike to it; "
        "the axes have no meaning of their own. Point at one for its names.",
        "note",
    )
