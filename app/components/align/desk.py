"""What the Align page's tabs work on: a model's matches under the stored decisions, and who decides."""

from dataclasses import dataclass
from datetime import date
from typing import Self
from urllib.parse import unquote

import streamlit as st

from linklens.engine import LinkLensError
from linklens.engine.curation.ripple import Board, Workbench
from linklens.engine.graph.decision import Decision, Verdict
from linklens.engine.graph.graph import GraphPair
from linklens.engine.graph.vocabulary import tidy
from linklens.engine.model import aligner
from linklens.engine.store.decisions import DecisionLog

from ...server import is_read_only
from .. import store
from ..catalogue import Entry

NAME_COOKIE = "linklens-curator"  # not in the link, or a shared one would sign for its sender


@dataclass(frozen=True)
class Desk:
    entry: Entry
    board: Board

    @classmethod
    def of(cls, entry: Entry, ranker: str) -> Self:
        return cls(entry, _workbench(entry, ranker).under(store.decisions(entry.summary().dataset).ledger()))

    @property
    def pair(self) -> GraphPair:
        return self.board.bench.pair

    @property
    def curator(self) -> str:
        return tidy(st.session_state["curator-field"])  # which a click on the card may only just have changed

    def log(self) -> DecisionLog:
        """To write to."""
        if is_read_only():
            raise LinkLensError("This app is read-only, so it stores no decisions.")
        return store.decisions(self.entry.summary().dataset)

    def signed(self, source: str, target: str | None, verdict: Verdict, note: str = "") -> Decision:
        model = self.board.bench.fingerprint
        return Decision(
            source, target, verdict, curator=self.curator, note=tidy(note), day=date.today(), model=model
        )


def name_field() -> None:
    st.session_state.setdefault("curator", unquote(st.context.cookies.get(NAME_COOKIE, "")))
    st.session_state["curator-field"] = st.session_state["curator"]
    st.text_input(
        "Your name",
        key="curator-field",
        placeholder="Optional",
        width=150,
        on_change=lambda: st.session_state.update(curator=st.session_state["curator-field"]),
    )


@st.cache_resource(
    max_entries=4, show_spinner="Matching every entity. Large graphs take up to a minute, once."
)
def _workbench(entry: Entry, ranker: str) -> Workbench:
    return Workbench(aligner(entry.load()), ranker)
