"""What the Align page's tabs work on: a model's matches under the stored decisions, and who decides."""

from dataclasses import dataclass
from datetime import date
from typing import Self

import streamlit as st

from linklens.engine import Model
from linklens.engine.graph.decision import Decision, Verdict
from linklens.engine.graph.graph import GraphPair
from linklens.engine.graph.vocabulary import tidy
from linklens.engine.model import aligner
from linklens.engine.review.rescoring import Board, Workbench
from linklens.engine.store.decision_log import DecisionLog

from .. import store, visitor
from ..catalogue import Entry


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
        return visitor.name()

    def log(self) -> DecisionLog:
        """To write to."""
        store.require_writable()
        return store.decisions(self.entry.summary().dataset)

    def signed(self, source: str, target: str | None, verdict: Verdict, note: str = "") -> Decision:
        model = self.board.bench.fingerprint
        return Decision(
            source, target, verdict, curator=self.curator, note=tidy(note), day=date.today(), model=model
        )


def _workbench(entry: Entry, ranker: str) -> Workbench:
    def build(model: Model) -> Workbench:
        with st.spinner("Matching every entity. Large graphs take up to a minute, once."):
            return Workbench(aligner(model), ranker)

    return entry.derived(f"workbench by {ranker}", build)
