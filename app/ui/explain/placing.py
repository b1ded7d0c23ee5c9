"""Where an explanation's entities stand: its two left and right, and what ties them between."""

from collections.abc import Iterator, Sequence
from itertools import count, pairwise
from typing import NamedTuple

from linklens.engine import Explanation
from linklens.engine.api.results import Edge, Fact, NeighbourPair, Path, Side, TwoHopEdge

from ..figures.figure import Figure, Node
from ..figures.palette import BRIDGE, NEUTRAL, SIDE_COLOURS

FURTHER_OUT = 280  # from an opened node's column to that of its neighbours
LEAN = 90  # of a path's entity, towards the one of the two that it is next to


class ColumnOffsets(NamedTuple):
    """How far each column of nodes stands from the middle."""

    inner: int
    centre: int
    outer: int


ONE_GRAPH, TWO_GRAPHS = ColumnOffsets(0, 260, 545), ColumnOffsets(120, 385, 610)
FLOW = ColumnOffsets(0, 545, 545)
LANE, OPENED_PER_ROW = 1.3, 6


class Placing:
    """`at` is 0 for the entity on the left and its graph, and 1 for that on the right."""

    def __init__(self, figure: Figure, sides: Sequence[Side], one_graph: ColumnOffsets = ONE_GRAPH) -> None:
        self.figure, self.sides = figure, sides
        self.two_graphs = sides[0].side == "source"
        self.columns = TWO_GRAPHS if self.two_graphs else one_graph
        for at, side in enumerate(sides):
            self._add(
                at, side.entity, Node(side.label, _on(at, self.columns.centre), SIDE_COLOURS[at], main=True)
            )

    def at(self, side: str | None) -> int:
        return int(side == self.sides[1].side)

    def key(self, at: int, entity: str) -> str:
        """Two graphs may use one identifier for different things."""
        return f"{self.sides[at].side if self.two_graphs else 'entity'}:{entity}"

    def node(self, at: int, entity: str) -> Node | None:
        return self.figure.nodes.get(self.key(at, entity))

    def ends(self, at: int, edge: Fact | TwoHopEdge) -> tuple[str, str]:
        if isinstance(edge, TwoHopEdge):
            return self.key(at, self.sides[at].entity), self.key(at, self._far_end(edge)[0])
        return self.key(at, edge.head), self.key(at, edge.tail)

    def add_all(self, explanation: Explanation) -> None:
        self._add_samples(explanation.neighbour_pairs)
        for path in explanation.paths:
            self._add_path(path)
        edges: list[Edge | TwoHopEdge] = [edge for edge in explanation.edges if edge.side != "path"]
        edges = sorted([*edges, *explanation.two_hop_edges], key=lambda edge: -(edge.attention or 0))
        neighbours = [(self.at(edge.side), *self._far_end(edge)) for edge in edges]
        read = {(at, entity) for at, entity, _ in neighbours}
        for at, entity, label in neighbours:
            if not self.two_graphs and (1 - at, entity) in read:
                self._add(at, entity, Node(label, 0, BRIDGE, above=self._has_room_above()))
            else:
                self._add(at, entity, Node(label, _on(at, self.columns.outer), SIDE_COLOURS[at]))

    def settle(self) -> None:
        self.figure.settle()

    def _add_samples(self, pairs: Sequence[NeighbourPair]) -> None:
        # Strongest first, so that neighbours that match tend to face each other.
        for pair in sorted(pairs, key=lambda pair: -pair.attention * pair.reverse_attention):
            self._add_inner(0, pair.source, pair.source_label)
            self._add_inner(1, pair.target, pair.target_label)

    def add_beside(self, at: int, entity: str, fact: Fact) -> None:
        """The fact's other end goes into the next column outwards."""
        key, (far, label) = self.key(at, entity), _other_end(fact, entity)
        x = self.figure.nodes[key].x
        outwards = next((column for column in self.columns[1:] if column > abs(x)), abs(x) + FURTHER_OUT)
        self._add(at, far, Node(label, _on(x > 0, outwards), NEUTRAL), near=key)

    def _add_path(self, path: Path) -> None:
        if self.two_graphs:
            for at, fact in enumerate(path.facts):
                self._add_inner(at, *_other_end(fact, self.sides[at].entity))
            return
        labels = {f.head: f.head_label for f in path.facts} | {f.tail: f.tail_label for f in path.facts}
        # A whole path keeps to one half, so that it does not cross the others.
        met = [node.above for entity in labels if (node := self.node(0, entity)) and node.column == 0]
        above = met[0] if met else self._has_room_above()
        for entity, label in labels.items():
            beside = {_other_end(fact, entity)[0] for fact in path.facts if entity in (fact.head, fact.tail)}
            shift = sum(_on(at, LEAN) for at, side in enumerate(self.sides) if side.entity in beside)
            self._add(0, entity, Node(label, 0, BRIDGE, shift=shift, above=above))

    def _has_room_above(self) -> bool:
        return sum(1 if node.above else -1 for node in self.figure.nodes.values() if node.column == 0) <= 0

    def _add_inner(self, at: int, entity: str, label: str) -> None:
        self._add(at, entity, Node(label, _on(at, self.columns.inner), SIDE_COLOURS[at]))

    def _add(self, at: int, entity: str, node: Node, near: str | None = None) -> None:
        node.data = {"entity": entity} | ({"graph": self.sides[at].side} if self.two_graphs else {})
        self.figure.add(self.key(at, entity), node, near)

    def _far_end(self, edge: Edge | TwoHopEdge) -> tuple[str, str]:
        if isinstance(edge, TwoHopEdge):
            return _other_end(edge.second, edge.middle)
        return _other_end(edge, self.sides[self.at(edge.side)].entity)


class FlowPlacing(Placing):
    """The two entities stand far apart. Each path has a lane of its own, for the entities that it brings."""

    def __init__(self, figure: Figure, sides: Sequence[Side], start: int) -> None:
        """start: the side that attention flows from."""
        super().__init__(figure, sides, FLOW)
        self.start, self._opened, self._row = sides[start], 0, 0.0
        # The middle lane is kept for facts that join the two directly.
        self._lanes: Iterator[float] = (sign * LANE * step for step in count(1) for sign in (-1, 1))

    def add_all(self, explanation: Explanation) -> None:
        for path in explanation.paths:
            stops = [(self.start.entity, self.start.label)]
            for fact in path.facts:
                stops.append(_other_end(fact, stops[-1][0]))
            placed = {at: node.x for at, (entity, _) in enumerate(stops) if (node := self.node(0, entity))}
            lane = next(self._lanes) if len(placed) < len(stops) else 0
            for (first, left), (last, right) in pairwise(placed.items()):
                for at in range(first + 1, last):
                    x = left + (right - left) * (at - first) // (last - first)
                    self._add(0, stops[at][0], Node(stops[at][1], x, BRIDGE, row=lane))

    def settle(self) -> None:
        self.figure.fix_rows()
        self._lanes = count(max(node.row for node in self.figure.nodes.values()) + LANE, LANE)

    def add_beside(self, at: int, entity: str, fact: Fact) -> None:
        """The fact's other end goes under the paths."""
        far, label = _other_end(fact, entity)
        if not self.node(at, far):
            place, self._opened = self._opened % OPENED_PER_ROW, self._opened + 1
            self._row = self._row if place else next(self._lanes)
            x = FLOW.centre * (2 * place - OPENED_PER_ROW + 1) // OPENED_PER_ROW
            self._add(at, far, Node(label, x, NEUTRAL, row=self._row))


def _on(right: int, distance: int) -> int:
    return distance if right else -distance


def _other_end(fact: Fact, entity: str) -> tuple[str, str]:
    return (fact.tail, fact.tail_label) if fact.head == entity else (fact.head, fact.head_label)
