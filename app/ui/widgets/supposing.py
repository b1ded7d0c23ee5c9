"""Adding facts for a what-if, about an entity of the graph or a new one. They live in the page's URL."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from linklens.engine import LinkLensError
from linklens.engine.api import completion
from linklens.engine.api.data import tidy
from linklens.engine.api.results import FactIds
from linklens.engine.api.workspace import is_read_only, logs
from linklens.engine.api.workspace.models import SavedModel

from . import actions, pickers, text, url, visitor


def in_url(saved: SavedModel) -> SavedModel:
    """The model as it answers now: under the stored verdicts, and with the URL's facts."""
    return saved.current(url.triples("with"), url.get_all("new"))


def form(saved: SavedModel, subject: str, may_be_new: bool = False) -> None:
    entities, relations = completion.vocabularies(saved.load())
    chosen: dict[str, str] = st.session_state.setdefault(f"supposing-{saved.name}", {})
    label, typed = entities.label_of(subject), ""
    if may_be_new:
        hint = "Leave it empty to add a fact about the entity that you are asking about."
        typed = tidy(
            st.text_input("Name of a new entity", key="new-entity", placeholder="Optional", help=hint)
        )
    for part, names in (("Its relation", relations), ("The other entity", entities)):
        known = chosen.get(part) if chosen.get(part) in names.number_of else None
        pickers.item(part, names, known, partial(chosen.__setitem__, part))
    backwards = st.toggle("The other way round", key="supposed-backwards")
    relation, other = chosen.get("Its relation"), chosen.get("The other entity")
    ends = (typed or label, entities.label_of(other or "…"))[:: -1 if backwards else 1]
    text.line(f"{ends[0]} → {relations.label_of(relation or '…')} → {ends[1]}", "note")

    def add() -> None:
        if not (relation and other):
            raise LinkLensError("A fact needs a relation and another entity.", "Choose both.")
        name = tidy(st.session_state.get("new-entity", "")) if may_be_new else ""
        if name and not entities.matches(name):
            url.update(new=[*url.get_all("new"), name])
        own = (entities.identify(name) if entities.matches(name) else name) if name else subject
        _put_in_url([*saved.supposed, (other, relation, own) if backwards else (own, relation, other)])
        if may_be_new:
            url.update(given=own)
        del chosen["The other entity"]

    st.button("Add this fact", on_click=actions.reporting_at("supposing", add))
    actions.show_refusal("supposing")


def listing(saved: SavedModel) -> None:
    """The facts that are added so far. Keeping them stores them as accepted."""
    if not saved.supposed:
        return
    entities, relations = completion.vocabularies(saved.load())
    with st.container(gap=None):
        for fact in saved.supposed:
            with st.container(
                horizontal=True, vertical_alignment="center", wrap=False, key=f"row-with-{fact!r}"
            ):
                text.line(f"Added: {completion.in_words(saved.load(), fact)}")
                is_explained = bool(_lost_with(saved, fact) & {url.get("head"), url.get("tail")})
                st.button(
                    "Take out",
                    f"out-{fact!r}",
                    type="tertiary",
                    disabled=is_explained,
                    on_click=_take_out,
                    args=[saved, fact],
                )

    def keep() -> None:
        facts = [
            (entities.identify(h), relations.identify(r), entities.identify(t)) for h, r, t in saved.supposed
        ]
        logs.decide_facts(
            saved.summary.dataset, visitor.name(), dict.fromkeys(facts, "accepted"), saved.new_entities
        )
        url.update(new=None, **{"with": None})

    hint = "Until then they are only in this page's link."
    st.button(
        "Accept these facts",
        disabled=is_read_only(),
        help=hint,
        on_click=actions.reporting_at("keeping", keep),
    )
    actions.show_refusal("keeping")


def _take_out(saved: SavedModel, fact: FactIds) -> None:
    rest = [other for other in saved.supposed if other != fact]
    gone = _lost_with(saved, fact)
    _put_in_url(rest)
    url.update(new=[name for name in saved.new_entities if name not in gone])
    url.update(**{name: None for name in ("given", "other") if url.get(name) in gone})


def _lost_with(saved: SavedModel, fact: FactIds) -> set[str]:
    """The new entities that have no other fact."""
    return set(saved.new_entities).difference(*(other[::2] for other in saved.supposed if other != fact))


def _put_in_url(facts: Sequence[FactIds]) -> None:
    url.update(**{"with": [name for fact in dict.fromkeys(facts) for name in fact]})
