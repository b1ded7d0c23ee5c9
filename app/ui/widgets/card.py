"""The review card, for matches and facts. It is drawn in the browser, so a key means what is on screen."""

from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import streamlit as st

from linklens.engine import LinkLensError
from linklens.engine.api import for_page
from linklens.engine.api.results import Vocabulary
from linklens.engine.api.review import Reviewer
from linklens.engine.api.workspace import is_read_only

from . import actions, pickers
from .visitor import NAME_COOKIE

Press = Mapping[str, Any]
Store = Callable[[Press], Press]
After = Callable[[Press], None] | None  # moves on, once a press is stored


def mount(review: Reviewer, store: Store, after: After, **data: object) -> None:
    """data: what card.js draws. Its `buttons` has a title for each action that the card offers."""
    last = review.last_step()
    undo = last and {"step": last[0], "summary": last[1]}
    cookie = [NAME_COOKIE, review.curator]
    data |= {"undo": undo, "readOnly": is_read_only(), "cookie": cookie}
    data |= {"answers": st.session_state.get("answers", 0), "searched": st.session_state.get("searched", "")}

    def on_press() -> None:
        press = st.session_state["card"]["pressed"]
        if press["action"] != "choose":
            _answer()
        try:
            press = store(press)
        except LinkLensError as error:
            raise LinkLensError(f"Not saved: {for_page(error).removeprefix('Not saved: ')}") from error
        if after:
            after(press)

    _component()(data=data, key="card", on_pressed_change=actions.reporting_at("decision", on_press))
    with st.container():
        actions.show_refusal("decision")


def mount_empty(review: Reviewer, store: Store, after: After, words: str) -> None:
    """Show words in place of a card, so that the last decision can still be undone."""
    mount(review, store, after, label="", translation=words, buttons={}, columns=[], rows=[], blind=True)


def search(label: str, names: Vocabulary, on_choice: Callable[[str], None], **appearance: Any) -> None:
    """A search for a row that the card lacks. The card takes no key until it shows the outcome."""

    def choose(name: str) -> None:
        _answer()
        on_choice(name)

    with st.container(key="card-search"):
        st.session_state["searched"] = pickers.item(label, names, None, choose, **appearance)


def _answer() -> None:
    """The card waits for this count to move, which a refusal does too."""
    st.session_state["answers"] = st.session_state.get("answers", 0) + 1


@cache
def _component() -> Any:
    html, css, js = ((files(__package__) / f"card.{end}").read_text("utf-8") for end in ("html", "css", "js"))
    return st.components.v2.component("card", html=html, css=css, js=js)
