"""The part of a forward pass that an explanation shows, with each fact's measured effect."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..graph.edges import NONE
from ..graph.graph import Numbers
from ..graph.view import Removals
from ..predictor import Trace, TracedPath
from .prediction import Prediction, fall
from .result import Edge, Opened, Path, Side, TwoHopEdge

FACTS_OPENED = 6
FACTS_PER_TWO_HOP_EDGE, FACTS_PER_PATH = 5, 2


def weights(trace: Trace) -> np.ndarray:
    """Each edge's attention."""
    return np.zeros(len(trace.edges)) if trace.attention is None else _overall(trace.attention, trace.flows)


def _overall(attention: np.ndarray, flows: bool) -> np.ndarray:
    """[..., layers, heads] → [...]. Attention that flows adds up over the layers. Any other is the last's."""
    by_layer = attention.mean(axis=-1)
    return by_layer.sum(axis=-1) if flows else by_layer[..., -1]


def most_attended(trace: Trace) -> Numbers:
    return np.argsort(-weights(trace), kind="stable")


def paths_shown(top: int) -> int:
    """How many attended paths go with so many facts of each entity."""
    return -(-top // FACTS_PER_PATH)


def _shown_paths(paths: Sequence[TracedPath], top: int) -> list[TracedPath]:
    """A few of those that have attention, and then the others."""
    attended = [path for path in paths if path.attention is not None][: paths_shown(top) or None]
    taken = [path.facts for path in attended]
    return attended + [path for path in paths if path.attention is None and path.facts not in taken]


class Subgraph:
    """Each entity's `top` most attended facts, its few most attended two-hop edges, and the paths."""

    def __init__(
        self, prediction: Prediction, without: Sequence[int], top: int, measured: bool = True
    ) -> None:
        self.prediction, self.without, self.measured = prediction, without, measured
        self.forward_pass = prediction.read(without)
        self.trace = trace = self.forward_pass.trace
        self._weights, self._effects = weights(trace), dict[int, float]()
        self._paths = _shown_paths(trace.paths, top)
        self._on_paths = list(dict.fromkeys(fact for path in self._paths for fact in path.facts))
        self._rows = {side: self._rows_of(centre, top) for side, centre in prediction.centres.items()}

    @cached_property
    def facts(self) -> list[int]:
        """All the facts that the subgraph shows."""
        shown = self.trace.edges.facts[np.concatenate(list(self._rows.values()))].ravel()
        return list(dict.fromkeys([*shown[shown != NONE].tolist(), *self._on_paths]))

    def falls_without(self, removals: Removals) -> list[float]:
        """The score to compare with is worked out beside them, so that it has the same rounding."""
        before, *after = self.prediction.scores_without(
            [[*self.without, *facts] for facts in ([], *removals)]
        )
        return [fall(before, score) for score in after]

    def effects(self, facts: Sequence[int]) -> list[float]:
        """All the shown facts are measured at the first call, since a batch is quicker."""
        if not self._effects.keys() >= set(facts):
            new = [fact for fact in dict.fromkeys([*self.facts, *facts]) if fact not in self._effects]
            self._effects.update(zip(new, self.falls_without([[fact] for fact in new]), strict=True))
        return [self._effects[fact] for fact in facts]

    def sides(self) -> list[Side]:
        prediction, edges, sides = self.prediction, self.trace.edges, []
        is_fact = edges.facts[:, 1] == NONE
        for side, centre in prediction.centres.items():
            rows = self._rows[side]
            counts = int(is_fact[edges.centre == centre].sum()), int(is_fact[rows].sum())
            share = None if self.trace.attention is None else float(self._weights[rows].sum())
            sides.append(Side(side, prediction.ids[centre], prediction.labels[centre], *counts, share))
        return sides

    def edges(self) -> list[Edge]:
        own = [(side, row) for side, rows in self._rows.items() for row in rows if not self._is_two_hop(row)]
        shown = {self.trace.edges.facts[row, 0] for _, row in own}
        edges = [self._edge(self.trace, row, side) for side, row in own]
        return edges + [
            self._described(fact, "path", self._flow(fact)) for fact in self._on_paths if fact not in shown
        ]

    def two_hop_edges(self) -> list[TwoHopEdge]:
        rows = ((side, row) for side, own in self._rows.items() for row in own)
        return [self._two_hop_edge(row, side) for side, row in rows if self._is_two_hop(row)]

    def paths(self) -> list[Path]:
        return [Path(p.words, list(map(self.prediction.fact, p.facts)), p.attention) for p in self._paths]

    def opened(self, entity: int, graph: str | None) -> Opened:
        """The entity's most attended facts, of those that are not shown yet."""
        prediction, trace = self.prediction, self.prediction.trace_at(entity, self.without)
        edges, order = trace.edges, most_attended(trace)
        new = (edges.centre == entity) & (edges.facts[:, 1] == NONE) & edges.avoid(self.facts)
        if trace.flows:  # That trace would be another answer's, so it only tells the entity's facts.
            facts = sorted(edges.facts[new, 0].tolist(), key=lambda fact: -np.sum(self._flow(fact)))
            found = [self._described(fact, "opened", self._flow(fact)) for fact in facts[:FACTS_OPENED]]
        else:
            found = [self._edge(trace, row, "opened") for row in order[new[order]][:FACTS_OPENED]]
        return Opened(prediction.ids[entity], prediction.labels[entity], graph, found)

    def _rows_of(self, centre: int, top: int) -> Numbers:
        edges, order = self.trace.edges, most_attended(self.trace)
        own = order[edges.centre[order] == centre]
        is_fact = edges.facts[own, 1] == NONE
        if not top:
            return own
        needed = np.isin(edges.facts[own, 0], [*self._on_paths, *self.forward_pass.sampled])
        two_hop_shown = -(-top // FACTS_PER_TWO_HOP_EDGE)
        return own[
            np.where(is_fact, (is_fact.cumsum() <= top) | needed, (~is_fact).cumsum() <= two_hop_shown)
        ]

    def _flow(self, fact: int) -> list[list[float]]:
        """Any fact's attention by layer, where attention flows. Other attention is only the two entities'."""
        if not self.trace.flows:
            return []
        assert self.trace.attention is not None
        return self.trace.attention[self.trace.edges.facts[:, 0] == fact].max(axis=0, initial=0).tolist()

    def _is_two_hop(self, row: int) -> bool:
        return bool(self.trace.edges.facts[row, 1] != NONE)

    def _effect(self, fact: int) -> float | None:
        return self.effects([fact])[0] if self.measured else None

    def _edge(self, trace: Trace, row: int, side: str) -> Edge:
        layers = [] if trace.attention is None else trace.attention[row].tolist()
        return self._described(int(trace.edges.facts[row, 0]), side, layers)

    def _described(self, fact: int, side: str, layers: list[list[float]]) -> Edge:
        attention = float(_overall(np.array(layers), self.trace.flows)) if layers else None
        described = vars(self.prediction.fact(fact))
        return Edge(**described, side=side, attention=attention, effect=self._effect(fact), layers=layers)

    def _two_hop_edge(self, row: int, side: str) -> TwoHopEdge:
        prediction, (first, second) = self.prediction, self.trace.edges.facts[row].tolist()
        assert self.trace.attention is not None
        middle = prediction.facts[first, ::2].sum() - prediction.centres[side]
        return TwoHopEdge(
            side,
            prediction.fact(first),
            prediction.fact(second),
            prediction.ids[middle],
            prediction.labels[middle],
            float(self._weights[row]),
            self._effect(second),
            self.trace.attention[row].tolist(),
        )
