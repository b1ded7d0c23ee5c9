"""The lists on an entity's page."""

from collections.abc import Sequence

import streamlit as st

from linklens.engine import EntityProfile
from linklens.engine.api import entities
from linklens.engine.api.results import CheckedFact, Verdict
from linklens.engine.api.workspace import is_read_only, logs
from linklens.engine.api.workspace.models import SavedModel

from ... import wording
from ..widgets import actions, links, text, url, visitor

SUGGESTED, DOUBTED, SIMILAR = 5, 3, 5
FEW = 10  # relations, or facts of one
NAMES_LISTED = 300  # for each relation
WORTH_SHOWING = 0.02  # a suggestion's confidence


def stated(saved: SavedModel, entity: EntityProfile) -> None:
    if described := wording.description(entity):
        text.definitions({name: " · ".join(values) for name, values in described.items()})
    st.subheader("Facts", anchor=False)
    groups = {
        f"{relation} ({len(others):,})" if len(others) > FEW else relation: _listed(
            [links.entity(saved, *other, entity.graph) for other in others[:NAMES_LISTED]], len(others)
        )
        for relation, others in wording.by_relation(entity).items()
    }
    if groups:
        with st.container(height=480 if len(groups) > FEW else "content", border=False):
            text.definitions(groups)
    else:
        text.line("The graph has no fact about it.", "note")


def suggestions(saved: SavedModel, entity: EntityProfile) -> None:
    st.subheader("Probably missing", anchor=False)
    rows = [row for row in _suggestions(saved, entity.id) if row.confidence >= WORTH_SHOWING]
    _judging(saved, rows, {"Accept": "accepted", "Reject": "rejected"}, "The model has nothing to suggest.")


def doubtful(saved: SavedModel, entity: EntityProfile) -> None:
    st.subheader("Doubtful", anchor=False)
    confirmed = set(saved.verdicts.accepted)
    rows = [row for row in _doubtful(saved, entity.id) if (row.head, row.relation, row.tail) not in confirmed]
    _judging(
        saved, rows[:DOUBTED], {"Right": "accepted", "Wrong": "rejected"}, "Nothing speaks against its facts."
    )
    if rows:
        text.line(wording.FACT_CONFIDENCE, "note")


def similar(saved: SavedModel, entity: EntityProfile) -> None:
    st.subheader("Likely matches" if entity.graph else "Similar", anchor=False)
    opposite = entity.graph and entities.SIDES[entity.graph == "source"]
    with st.container(gap="xxsmall"):
        for place, other in enumerate(entity.similar, 1):
            link = links.entity(saved, other.id, other.label, opposite)
            text.ranked_row(place, link, {}, other.likeness, wording.percent(other.likeness))
    if not entity.graph:
        text.line("These share the most neighbours and relations with it.", "note")


def _listed(shown: Sequence[text.Link], total: int) -> list[str | text.Link]:
    parts: list[str | text.Link] = [part for link in shown for part in (link, " · ")]
    return [*parts, f"and {total - len(shown):,} more"] if total > len(shown) else parts[:-1]


def _judging(
    saved: SavedModel, rows: Sequence[CheckedFact], verdicts: dict[str, Verdict], empty: str
) -> None:
    actions.show_refusal(place := f"judging-{'-'.join(verdicts)}")
    if not rows:
        text.line(empty, "note")
    with st.container(gap=None):
        for rank, row in enumerate(rows, 1):
            fact = row.head, row.relation, row.tail
            with st.container(gap=None, key=f"row-{fact!r}"):
                percent = wording.percent(row.confidence)
                text.ranked_row(
                    rank, links.fact(saved, row), {}, row.confidence, percent, details=[row.reason]
                )
                with st.container(horizontal=True, vertical_alignment="center", key=f"under-{fact!r}"):
                    _buttons(saved, row, verdicts, place)


def _buttons(saved: SavedModel, row: CheckedFact, verdicts: dict[str, Verdict], place: str) -> None:
    fact = row.head, row.relation, row.tail
    for title, verdict in verdicts.items():
        st.button(
            title,
            f"{title}-{fact!r}",
            type="tertiary",
            disabled=is_read_only(),
            on_click=actions.reporting_at(place, logs.decide_facts),
            args=[saved.summary.dataset, visitor.name(), {fact: verdict}, saved.new_entities],
        )
    asked = {"model": saved.name, "head": row.head, "relation": row.relation, "tail": row.tail}
    supposed = {name: url.get_all(name) for name in ("with", "new")}
    hidden = {"without": list(fact)} if row.known else {}
    st.page_link("pages/explain.py", label="Why?", query_params=asked | supposed | hidden)


@st.cache_resource(max_entries=64, show_spinner="Asking about its likeliest relations…")
def _suggestions(saved: SavedModel, entity: str) -> list[CheckedFact]:
    return entities.suggestions(saved.load(), entity, SUGGESTED)


@st.cache_resource(max_entries=64, show_spinner="Checking its facts…")
def _doubtful(saved: SavedModel, entity: str) -> list[CheckedFact]:
    return entities.doubtful(saved.load(), entity, DOUBTED + len(saved.verdicts.accepted))
