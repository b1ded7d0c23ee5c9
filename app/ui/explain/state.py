"""What the Explain page is asking, as its URL holds it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Self, TypeVar

import streamlit as st

from linklens import engine
from linklens.engine.api.results import COMBINED, KNOWN, Edge, Side, TwoHopEdge
from linklens.engine.api.workspace.models import SavedModel

from ..complete.state import CompleteState, PairIds, examples_in_url
from ..widgets import pickers, url

FACTS_SHOWN = (5, 10, 20)
USUAL_FACTS_SHOWN = 10  # on the tour, whose stories need that many. Elsewhere the page opens on the fewest.

Attended = TypeVar("Attended", Edge, TwoHopEdge)


@dataclass(frozen=True)
class ExplainState:
    """`engine.explain`'s arguments. Equal ones get equal answers, so it serves as a cache's key."""

    saved: SavedModel
    head: str | None
    relation: str | None
    tail: str | None
    source: str | None
    target: str | None
    references: Sequence[PairIds]
    wrong: Sequence[PairIds]
    for_heads: bool
    ranker: str
    top: int
    without: Sequence[tuple[str, str, str]]
    without_attributes: Sequence[str]
    around: Sequence[str]
    attention: str | None = None
    attention_only: bool = False
    decisive: bool = False
    test: bool = False

    @classmethod
    def from_url(cls, saved: SavedModel) -> Self:
        head, relation, tail, source, target = map(url.get, ("head", "relation", "tail", "source", "target"))
        ranker = pickers.ranker_in_url(saved)
        return cls(
            *(saved, head, relation, tail, source, target),
            *examples_in_url(),
            for_heads=url.get("ask") == "heads",
            ranker=ranker,
            top=url.one_of("top", FACTS_SHOWN, USUAL_FACTS_SHOWN if url.get("tour") else FACTS_SHOWN[0]),
            without=url.triples("without"),
            without_attributes=url.get_all("without_attribute"),
            around=url.get_all("around"),
            attention=url.get("attention") if ranker == COMBINED else None,
        )

    @property
    def answer_side(self) -> str:
        return "target" if self.target else "head" if self.for_heads else "tail"

    @property
    def joiner(self) -> str:
        """What stands between the two entities' names."""
        if self.target:
            return "↔"
        asked = CompleteState.from_url(self.saved)
        if asked.for_relations:  # Complete asked for the relation, and this explains one of its answers.
            asked = replace(asked, relation=asked.relations.identify(self.relation or ""))
        return f"→ {asked.relation_label} →"

    def answer_in(self, explanation: engine.Explanation) -> Side:
        return next(side for side in explanation.sides if side.side == self.answer_side)

    def explain(self) -> engine.Explanation:
        return _explain(self)

    def unsupposed(self) -> Self:
        """Without the facts that a what-if adds, unless one of the two entities exists only through them."""
        if {self.head, self.tail} & set(self.saved.new_entities):
            return self
        return replace(self, saved=replace(self.saved, supposed=(), new_entities=()))

    def intact(self) -> Self:
        return replace(self, without=[], without_attributes=[], around=[])

    def anchor(self) -> engine.Explanation:
        """What the figure is laid out by. Without a path network, `combined` shows all that the others do."""
        ranker = self.ranker if len(self.saved.attentions) > 1 else COMBINED
        return replace(self.intact(), ranker=ranker, attention_only=True).explain()

    def for_rival(self, entity: str) -> Self:
        return replace(self, around=[], **{self.answer_side: entity})  # type: ignore[arg-type]


def seen_through(
    explanation: engine.Explanation, layer: int | None = None, head: int | None = None
) -> engine.Explanation:
    """The explanation with the attention of that layer and head, counted from 0, or else as it came.

    A known fact's own effect is shown without its bonus, beside which no other effect could be seen.
    """
    bonus = explanation.score_parts.get(KNOWN, 0)

    def seen(edge: Attended) -> Attended:
        if edge.effect and edge.effect > bonus / 2:
            edge = replace(edge, effect=edge.effect - bonus)
        if not edge.layers or layer is None:
            return edge
        return replace(
            edge, attention=fmean(edge.layers[layer]) if head is None else edge.layers[layer][head]
        )

    edges, two_hop_edges = list(map(seen, explanation.edges)), list(map(seen, explanation.two_hop_edges))
    weights = [(e.side, e.attention or 0) for e in edges] + [(e.side, e.attention) for e in two_hop_edges]
    sides = [
        side
        if side.attention_shown is None
        else replace(side, attention_shown=sum(weight for name, weight in weights if name == side.side))
        for side in explanation.sides
    ]
    opened = [replace(each, edges=list(map(seen, each.edges))) for each in explanation.opened]
    return replace(explanation, sides=sides, edges=edges, two_hop_edges=two_hop_edges, opened=opened)


def layers_and_heads(explanation: engine.Explanation) -> tuple[int, int]:
    return next(((len(e.layers), len(e.layers[0])) for e in explanation.edges if e.layers), (0, 0))


@st.cache_resource(max_entries=256, show_spinner=False)
def _explain(state: ExplainState) -> engine.Explanation:
    arguments = {name: value for name, value in vars(state).items() if name != "saved"}
    return engine.explain(state.saved.load(), **arguments)
