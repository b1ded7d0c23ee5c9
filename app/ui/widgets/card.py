"""The review card, for matches and facts. It is drawn in the browser, so a key means what is on screen."""

from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import streamlit as st

from linklens.engine import LinkLensError
from linklens.engine.api import for_page
from linklens.engine.api.results import Step, Vocabulary
from linklens.engine.api.review import CannotUndo, Reviewer
from linklens.engine.api.workspace import is_read_only

from . import actions, pickers, text
from .visitor import NAME_COOKIE

Press = Mapping[str, Any]
Store = Callable[[Press], Press]  # adds `is_new` to a decision's press
After = Callable[[Press], None] | None  # moves on, once a press is stored
Undoes = Callable[[Step], bool] | None  # which of the curator's steps Z reaches, if not all


def mount(review: Reviewer, store: Store, after: After, undoes: Undoes = None, **data: object) -> None:
    """data: what card.js draws. Its `buttons` has a title for each action that the card offers."""
    # Steps that could not be undone. Z says why once, and then goes on to earlier ones.
    stuck: set[int] = st.session_state.setdefault(f"stuck-{review.saved.name}", set())
    last = review.last_step(lambda step: step.number not in stuck and (not undoes or undoes(step)))
    undo = last and {"step": last[0], "summary": last[1]}
    data |= {"undo": undo, "readOnly": is_read_only(), "cookie": [NAME_COOKIE, review.curator]}
    data |= {name: st.session_state.get(name, 0) for name in ("answers", "stored")}
    data["searched"] = st.session_state.get("searched", "")

    def on_press() -> None:
        press = st.session_state["card"]["pressed"]
        if press["action"] != "choose":
            _count("answers")
        try:
            press = store(press)
        except CannotUndo as error:
            stuck.add(press["step"])
            raise LinkLensError(for_page(error), "So that step stays, and Z now passes over it.") from error
        except LinkLensError as error:
            raise LinkLensError(f"Not saved: {for_page(error).removeprefix('Not saved: ')}") from error
        if press.get("is_new"):
            _count("stored")
        st.session_state["repeated"] = press.get("is_new") is False
        if after:
            after(press)

    with st.container():  # above the card, which may be taller than the window
        actions.show_refusal("decision")
        if st.session_state.pop("repeated", False):
            text.line("That decision was saved already, so nothing new was stored.", "notice")
    _component()(data=data, key="card", on_pressed_change=actions.reporting_at("decision", on_press))


def mount_empty(review: Reviewer, store: Store, after: After, words: str, undoes: Undoes = None) -> None:
    """Show words in place of a card, so that the last decision can still be undone."""
    nothing: dict[str, object] = {"label": "", "buttons": {}, "columns": [], "rows": [], "blind": True}
    mount(review, store, after, undoes, translation=words, **nothing)


def search(label: str, names: Vocabulary, on_choice: Callable[[str], None], **appearance: Any) -> None:
    """A search for a row that the card lacks. The card takes no key until it shows the outcome."""

    def choose(name: str) -> None:
        _count("answers")
        on_choice(name)

    with st.container(key="card-search", horizontal=True, wrap=False, vertical_alignment="bottom", width=400):
        st.session_state["searched"] = pickers.item(label, names, None, choose, **appearance)


def _count(name: str) -> None:
    """The card waits until `answers` moves, as a refusal does too. It keeps its note until `stored` does."""
    st.session_state[name] = st.session_state.get(name, 0) + 1


@cache
def _component() -> Any:
    html, css, js = ((files(__package__) / f"card.{end}").read_text("utf-8") for end in ("html", "css", "js"))
    return st.components.v2.component("card", html=html, css=css, js=js)
