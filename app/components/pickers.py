"""Widgets for choosing a model, a ranker, an entity or a relation. A choice goes into the page's link."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from linklens import engine
from linklens.engine.graph.vocabulary import Vocabulary, fold
from linklens.engine.model import predictor_of

from .. import wording
from . import catalogue, link

LISTED_WHOLE = 5000  # a selectbox sends the browser every option, so more are searched on the server
SEARCH_RESULTS = 50


def model(kinds: Sequence[str]) -> catalogue.Entry:
    usable = {name: entry for name, entry in catalogue.entries()[0].items() if entry.summary().model in kinds}
    entry = catalogue.find(link.get("model") or next(iter(usable)))
    if entry.name not in usable:
        raise engine.LinkLensError(f"This page needs a {' or '.join(kinds).upper()} model. Choose another.")

    def describe(name: str) -> str:
        summary = usable[name].summary()
        return f"{name} · {summary.model.upper()} on {summary.dataset}"

    # Another model has other entities, so the rest of the link goes.
    select(
        "Model", list(usable), entry.name, describe, lambda name: st.query_params.from_dict({"model": name})
    )
    return entry


def ranker(loaded: engine.Model) -> str:
    chosen, hint = predictor_of(loaded).ranker_name(link.get("ranker")), wording.rankers(loaded.summary)
    segments("Ranked by", "ranker", predictor_of(loaded).ranker_names, chosen, wording.ranker, help=hint)
    return chosen


def switch(
    label: str,
    name: str,
    options: Sequence[int],
    default: int,
    describe: Callable[[int], str] = str,
    **appearance: Any,
) -> int:
    chosen = link.one_of(name, options, default)
    segments(label, name, options, chosen, describe, **appearance)
    return chosen


def segments(
    label: str,
    name: str,
    options: Sequence[Any],
    chosen: Any,
    describe: Callable[[Any], str],
    resets: Sequence[str] = (),
    **appearance: Any,
) -> None:
    """name: the link's parameter. A new choice drops those in `resets`."""
    st.session_state[name] = chosen
    st.segmented_control(
        label,
        options,
        format_func=describe,
        key=name,
        required=True,
        on_change=lambda: link.update(**{name: str(st.session_state[name])}, **dict.fromkeys(resets)),
        **appearance,
    )


def tab(titles: Mapping[str, str]) -> tuple[str, DeltaGenerator]:
    """The open one's name, which the link holds as `view`, and its place. titles: by name."""
    names = {title: name for name, title in titles.items()}
    chosen = view if (view := link.get("view") or "") in titles else next(iter(titles))
    st.session_state["view"] = titles[chosen]
    places = st.tabs(
        list(names), key="view", on_change=lambda: link.update(view=names[st.session_state["view"]])
    )
    return chosen, places[list(titles).index(chosen)]


def select(
    label: str,
    options: Sequence[Any],
    chosen: Any,
    describe: Callable[[Any], str],
    on_choice: Callable[[Any], None],
    scope: str = "select",
    **appearance: Any,
) -> None:
    """A selectbox that shows `chosen`, and leaves it to `on_choice` to keep a new choice.

    scope: tells it from others with its label.
    """
    key = f"{scope}-{label}"
    st.session_state[key] = chosen
    st.selectbox(
        label,
        options,
        index=None if chosen is None else 0,
        format_func=describe,
        key=key,
        on_change=lambda: on_choice(st.session_state[key]),
        **appearance,
    )


def item(
    label: str,
    names: Vocabulary,
    chosen: str | None,
    on_choice: Callable[[str | None], None],
    **appearance: Any,
) -> None:
    """Choose an entity or a relation, by id."""
    numbers: Sequence[int]
    if len(names) <= LISTED_WHOLE and not len(names.descriptions.names):  # a list would not find a synonym
        numbers = sorted(range(len(names)), key=lambda number: fold(names.labels[number]))
    else:
        key = f"search-{label}"
        names.prepare_search()

        def take_best() -> None:
            if (typed := st.session_state[key]) and (best := names.search(typed, 1)):
                on_choice(names.ids[best[0]])

        hint = f"Search {len(names):,} names"
        shown = appearance.get("label_visibility", "visible")
        typed = st.text_input(
            label, key=key, type="search", placeholder=hint, on_change=take_best, label_visibility=shown
        )
        numbers = names.search(typed, SEARCH_RESULTS) if typed else []
        appearance = {**appearance, "label_visibility": "collapsed", "placeholder": "Results"}
        label = f"{label}: matches"
    options = [names.ids[number] for number in numbers]
    if chosen is not None and chosen not in options:
        options.insert(0, chosen)
    select(label, options, chosen, names.label_of, on_choice, **appearance)
