"""Widgets for choosing a model, a ranker, an entity or a relation. A choice goes into the page's URL."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from linklens.engine import LinkLensError
from linklens.engine.api.results import Vocabulary
from linklens.engine.api.workspace import models
from linklens.engine.api.workspace.models import SavedModel

from ... import wording
from .. import goals
from ..examples import Parameters
from . import url

LISTED_WHOLE = 5000  # a selectbox sends the browser every option, so more are searched on the server
SEARCH_RESULTS = 50

Describe = Callable[[Any], str]  # gives an option its title


def open_on_latest(kinds: Sequence[str], *demos: Parameters) -> None:
    """A URL that asks for nothing gets the person's latest model, or else the first of the demo's views."""
    if not st.query_params and (latest := models.latest(kinds)):
        url.update(model=latest.name)
    for parameters in demos:
        url.default_to(parameters)


def model(kinds: Sequence[str]) -> SavedModel:
    usable = {name: saved for name, saved in models.listed()[0].items() if saved.summary.model in kinds}
    named = url.get("model")
    saved = models.find(named) if named else models.latest(kinds) or next(iter(usable.values()))
    if saved.name not in usable:
        raise LinkLensError(f"This page needs a {' or '.join(kinds).upper()} model.", "Choose another.")
    url.update(model=saved.name)  # or a colleague's newer model would take its place at the next click

    def describe(name: str) -> str:
        summary = usable[name].summary
        return f"{name} · {summary.model.upper()} on {summary.dataset}"

    # Another model has other entities, so the rest of the URL goes.
    select(
        "Model", list(usable), saved.name, describe, lambda name: st.query_params.from_dict({"model": name})
    )
    return saved


def opener(saved: SavedModel, key: str, goal: str | None = None, **parameters: str) -> None:
    if st.button(f"Open in {_page_for(saved, goal).capitalize()}", type="primary", key=key):
        open_answers(saved, goal, **parameters)


def open_answers(saved: SavedModel, goal: str | None = None, **parameters: str) -> None:
    url.forget_all()  # or the other pages would go back to the model that they showed before
    view = goals.GOALS[goal].view if goal in goals.GOALS else {}
    st.switch_page(
        f"pages/{_page_for(saved, goal)}.py", query_params={"model": saved.name, **view, **parameters}
    )


def _page_for(saved: SavedModel, goal: str | None) -> str:
    return goals.GOALS.get(goal or "", goals.served_by(saved.summary.model)).page


def ranker_in_url(saved: SavedModel) -> str:
    saved.load(st.spinner("Loading the model…"))
    return saved.ranker(url.get("ranker"))


def ranker(saved: SavedModel) -> str:
    chosen, hint = ranker_in_url(saved), wording.rankers(saved.summary)
    segments("Ranked by", "ranker", saved.rankers, chosen, wording.ranker, help=hint)
    return chosen


def entity_type(names: Vocabulary, label: str, usual: str, others: Sequence[str] = ()) -> str | None:
    """A filter, where the entities have types. usual: the title of no choice."""
    if not names.type_names:
        return None
    options = ["", *others, *(name for name in names.type_names[:LISTED_WHOLE] if name not in others)]
    chosen = asked if (asked := url.get("type")) in options else ""
    select(label, options, chosen, lambda name: name or usual, lambda name: url.update(type=name))
    return chosen or None


def switch(
    label: str, name: str, options: Sequence[int], default: int, describe: Describe = str, **appearance: Any
) -> int:
    chosen = url.one_of(name, options, default)
    segments(label, name, options, chosen, describe, **appearance)
    return chosen


def segments(
    label: str,
    name: str,
    options: Sequence[Any],
    chosen: Any,
    describe: Describe,
    resets: Sequence[str] = (),
    key: str = "",
    **appearance: Any,
) -> None:
    """A new choice goes into the URL's parameter `name`, and drops the parameters in `resets`."""
    key = key or name
    st.session_state[key] = chosen
    st.segmented_control(
        label,
        options,
        format_func=describe,
        key=key,
        required=True,
        on_change=lambda: url.update(**{name: str(st.session_state[key])}, **dict.fromkeys(resets)),
        **appearance,
    )


def tab(titles: Mapping[str, str], parameter: str = "view") -> tuple[str, DeltaGenerator]:
    """Show tabs with these titles, by name. Return the open one's name, from the URL, and its place."""
    names, base = {title: name for name, title in titles.items()}, f"{parameter}-{'-'.join(titles)}"
    chosen = view if (view := url.get(parameter) or "") in titles else next(iter(titles))
    # Streamlit scrolls the page to tabs that a script has switched, but not to new ones. So it gets new ones.
    made = st.session_state.get(base, 0)
    if st.session_state.get(f"{base}-{made}", titles[chosen]) != titles[chosen]:
        made = st.session_state[base] = made + 1
    key = f"{base}-{made}"
    st.session_state[key] = titles[chosen]
    places = st.tabs(
        list(names), key=key, on_change=lambda: url.update(**{parameter: names[st.session_state[key]]})
    )
    return chosen, places[list(titles).index(chosen)]


def select(
    label: str,
    options: Sequence[Any],
    chosen: Any,
    describe: Describe,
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
    label: str, names: Vocabulary, chosen: str | None, on_choice: Callable[[Any], None], **appearance: Any
) -> str:
    """Choose an entity or a relation, by id. Return the text in the search box, if it has one."""
    numbers: Sequence[int]
    typed = ""
    if len(names) <= LISTED_WHOLE and not len(names.descriptions.names):  # a list would not find a synonym
        numbers = names.alphabetical()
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
    return typed
