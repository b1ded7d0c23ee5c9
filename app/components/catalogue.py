"""The checkpoints that the app offers, each loaded once for all users."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import streamlit as st

from linklens import engine
from linklens.engine.checkpoint.summary import Summary, read_summary
from linklens.engine.store.checkpoints import DEMOS, list_checkpoints

LOADED_AT_ONCE = 5
Derived = TypeVar("Derived")


@dataclass
class _Loaded:
    model: engine.Model
    derived: dict[str, Any] = field(default_factory=dict)
    building: threading.Lock = field(default_factory=threading.Lock)


@dataclass(frozen=True)
class Entry:
    name: str
    path: Path
    modified: int  # in the caches' keys, so that a retrained file is read again

    @property
    def is_demo(self) -> bool:
        return self.name in DEMOS

    def summary(self) -> Summary:
        return _summary(self)

    def load(self) -> engine.Model:
        return _load(self).model

    def derived(self, name: str, build: Callable[[engine.Model], Derived]) -> Derived:
        """Built once for all users. It leaves the cache with its model, or it would keep that alive."""
        loaded = _load(self)
        if name not in loaded.derived:
            with loaded.building:
                if name not in loaded.derived:
                    loaded.derived[name] = build(loaded.model)
        return loaded.derived[name]


def entries() -> tuple[dict[str, Entry], list[str]]:
    """The checkpoints that open, by name; and what is wrong with each of the others."""
    usable, problems = {}, []
    for name, path in list_checkpoints().items():
        entry = Entry(name, path, path.stat().st_mtime_ns if path.exists() else 0)
        try:
            entry.summary()
            usable[name] = entry
        except engine.LinkLensError as error:
            problems.append(str(error))
    return usable, problems


def find(name: str) -> Entry:
    """Only by a listed name: a link cannot make the server open a path."""
    usable, _ = entries()
    if name not in usable:
        raise engine.LinkLensError(
            f"This workspace has no model called {name!r}. Load it on the Models page."
        )
    return usable[name]


def opener(entry: Entry, key: str, **parameters: str) -> None:
    page = "align" if entry.summary().model == "nmn" else "complete"
    if st.button(f"Open in {page.capitalize()}", type="primary", key=key):
        st.switch_page(f"pages/{page}.py", query_params={"model": entry.name, **parameters})


@st.cache_resource(max_entries=200, show_spinner=False)
def _summary(entry: Entry) -> Summary:
    return read_summary(entry.path)


@st.cache_resource(max_entries=LOADED_AT_ONCE, show_spinner="Loading the model…")
def _load(entry: Entry) -> _Loaded:
    return _Loaded(engine.load(entry.path))
