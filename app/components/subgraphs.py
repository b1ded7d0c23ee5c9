"""An explanation as a figure: the two entities left and right, width for attention and colour for effect."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from linklens.engine import Explanation
from linklens.engine.explanation.result import Edge, NeighbourPair, Opened, Path, TwoHopEdge
from linklens.engine.ranking.results import Fact

from .. import wording
from .figure import Figure, Line, Node, Stroke
from .palette import BRIDGE, LOWERS, NEUTRAL, NO_EFFECT, RAISES, SIDE_COLOURS, effect_colour

FURTHER_OUT = 280  # from an opened node's column to that of its neighbours
WEAKEST_PAIR_DRAWN = 0.1
REMOVED = Stroke(NEUTRAL, 2, "dotted")


class Columns(NamedTuple):
    """How far from the middle."""

    inner: int
    centre: int
    outer: int


ONE_GRAPH, TWO_GRAPHS, SAMPLES_ONLY = Columns(0, 245, 530), Columns(130, 365, 610), Columns(115, 340, 0)


def subgraph(anchor: Explanation, shown: Explanation, title: str) -> Figure:
    """`anchor` fixes where the nodes stand, so that they stay put whichever ranker or removal is `shown`."""
    scene = _Scene(shown, title, TWO_GRAPHS if shown.sides[0].side == "source" else ONE_GRAPH)
    scene.place(anchor)
    scene.figure.settle()
    scene.place(shown)
    scene.draw()
    return scene.figure


def matching(explanation: Explanation) -> Figure:
    """NMN's two sampled neighbourhoods alone, joined by its cross-graph attention."""
    scene = _Scene(explanation, " ↔ ".join(side.label for side in explanation.sides), SAMPLES_ONLY)
    figure, pairs = scene.figure, explanation.neighbour_pairs
    scene.place_samples(pairs)
    figure.settle()
    joining = {(0, p.source): p.source_relations for p in pairs} | {
        (1, p.target): p.target_relations for p in pairs
    }
    for (at, neighbour), relations in joining.items():
        ends = scene.centres[at], scene.key(at, neighbour)
        figure.lines.append(Line(*ends, Stroke(SIDE_COLOURS[at], 1), ", ".join(relations), relations[0]))
    scene.draw_pairs()
    figure.caption = ["The neighbours that NMN sampled."]
    return figure


def names_of(fact: Fact) -> list[str]:
    return [fact.head, fact.relation, fact.tail]


class _Scene:
    """`at` is 0 for the entity on the left, and 1 for that on the right."""

    def __init__(self, shown: Explanation, title: str, columns: Columns) -> None:
        self.shown, self.columns, self.figure = shown, columns, Figure(title)
        self.at = {side.side: at for at, side in enumerate(shown.sides)}
        self.two_graphs = "source" in self.at
        self.centres = [self.key(at, side.entity) for at, side in enumerate(shown.sides)]
        for at, side in enumerate(shown.sides):
            self._add(at, side.entity, Node(side.label, _on(at, columns.centre), SIDE_COLOURS[at], main=True))

    def key(self, at: int, entity: str) -> str:
        """Two graphs may use one identifier for different things."""
        return f"{self.shown.sides[at].side if self.two_graphs else 'entity'}:{entity}"

    def place(self, explanation: Explanation) -> None:
        self.place_samples(explanation.neighbour_pairs)
        for path in explanation.paths:
            self._place_path(path)
        edges = [edge for edge in explanation.edges if edge.side in self.at]
        by_attention = sorted([*edges, *explanation.two_hop_edges], key=lambda edge: -(edge.attention or 0))
        neighbours = [(self.at[edge.side], *self._far_end(edge)) for edge in by_attention]
        read = {(at, entity) for at, entity, _ in neighbours}
        for at, entity, label in neighbours:
            if not self.two_graphs and (1 - at, entity) in read:
                self._add(at, entity, Node(label, 0, BRIDGE))
            else:
                self._add(at, entity, Node(label, _on(at, self.columns.outer), SIDE_COLOURS[at]))

    def place_samples(self, pairs: Sequence[NeighbourPair]) -> None:
        # Strongest first, so that neighbours that match tend to face each other.
        for pair in sorted(pairs, key=lambda pair: -pair.attention * pair.reverse_attention):
            self._add_inner(0, pair.source, pair.source_label)
            self._add_inner(1, pair.target, pair.target_label)

    def draw(self) -> None:
        shown, figure = self.shown, self.figure
        opened = [each for each in shown.opened if self._open(each)]
        edges = [(self.at.get(edge.side, 0), edge) for edge in shown.edges]
        edges += [(self.at.get(each.graph or "", 0), edge) for each in opened for edge in each.edges]
        self._draw_facts([*edges, *((0, edge) for edge in shown.two_hop_edges)])
        self.draw_pairs()
        self._draw_removed()
        figure.caption = [" ".join(map(wording.coverage, shown.sides))]
        figure.caption += [" ".join(map(wording.more_about, opened))] * bool(opened)
        for node in figure.nodes.values():
            action = "close" if node.marked else "open"
            node.click, node.hint = {action: node.data["entity"]}, f"Click to {action} its neighbours."

    def draw_pairs(self) -> None:
        for pair in self.shown.neighbour_pairs:
            if pair.attention >= WEAKEST_PAIR_DRAWN:
                ends = self.key(0, pair.source), self.key(1, pair.target)
                data = {"kind": "cross-graph", "attention": pair.attention}
                stroke = Stroke(BRIDGE, 8 * pair.attention)
                self.figure.lines.append(Line(*ends, stroke, wording.pair_attention(pair), data=data))  # type: ignore[arg-type]
                self.figure.legend["Cross-graph attention: wider is more"] = Stroke(BRIDGE, 4)

    def _draw_facts(self, edges: Sequence[tuple[int, Edge | TwoHopEdge]]) -> None:
        on_paths = {tuple(names_of(fact)) for path in self.shown.paths for fact in path.facts}
        effects = [0, *(edge.effect or 0 for _, edge in edges)]
        strongest = max((edge.attention or 0 for _, edge in edges if edge.side != "opened"), default=0)
        for at, edge in sorted(
            edges, key=lambda each: (isinstance(each[1], TwoHopEdge), -abs(each[1].effect or 0))
        ):
            colour = effect_colour(edge.effect, max(map(abs, effects)))
            width = 1 + 6 * min(1, edge.attention / strongest) if edge.attention and strongest else 1
            if isinstance(edge, TwoHopEdge):
                line = self._two_hop_line(edge, Stroke(colour, width, "dashed"))
            else:
                line = self._line(at, edge, Stroke(colour, width, halo=tuple(names_of(edge)) in on_paths))
            self.figure.lines.append(line)
        keys = {
            "Wider: more attention": (strongest, Stroke(NO_EFFECT, 7)),
            f"Raises the score, by up to {max(effects):.2g}": (max(effects), Stroke(RAISES, 3)),
            f"Lowers it, by up to {-min(effects):.2g}": (min(effects), Stroke(LOWERS, 3)),
            "Little or no effect": (edges, Stroke(NO_EFFECT, 3)),
            "Two hops": (self.shown.two_hop_edges, Stroke(NEUTRAL, 2, "dashed")),
            "Matched neighbour" if self.two_graphs else "Connecting path": (
                on_paths,
                Stroke(NEUTRAL, halo=True),
            ),
        }
        self.figure.legend |= {label: stroke for label, (is_drawn, stroke) in keys.items() if is_drawn}

    def _line(self, at: int, edge: Edge, stroke: Stroke) -> Line:
        tooltip = f"{wording.fact(edge)}\n{wording.measures(edge)}\nClick to remove it."
        data = {"kind": "fact", "relation": edge.relation, "on_path": stroke.halo, **_measures(edge)}
        ends = self.key(at, edge.head), self.key(at, edge.tail)
        return Line(*ends, stroke, tooltip, edge.relation_label, True, {"remove": names_of(edge)}, data)

    def _two_hop_line(self, edge: TwoHopEdge, stroke: Stroke) -> Line:
        facts = f"{wording.fact(edge.first)}\n{wording.fact(edge.second)}"
        return Line(
            self.centres[self.at[edge.side]],
            self.key(0, self._far_end(edge)[0]),
            stroke,
            f"{facts}\n{wording.measures(edge)}\nClick to remove the second fact.",
            f"via {edge.middle_label}",
            click={"remove": names_of(edge.second)},
            data={"kind": "two-hop", "middle": edge.middle, **_measures(edge)},
        )

    def _draw_removed(self) -> None:
        for fact in self.shown.removed:
            for at in range(1 + self.two_graphs):
                if placed := [
                    end for end in (fact.head, fact.tail) if self.key(at, end) in self.figure.nodes
                ]:
                    self._add_beside(at, placed[0], fact)
                    ends = self.key(at, fact.head), self.key(at, fact.tail)
                    tooltip = f"{wording.fact(fact)}\nRemoved. Click to put it back."
                    click, data = {"restore": names_of(fact)}, {"kind": "removed", "relation": fact.relation}
                    self.figure.lines.append(Line(*ends, REMOVED, tooltip, "removed", True, click, data))
                    self.figure.legend["Removed"] = REMOVED

    def _open(self, opened: Opened) -> bool:
        """Not if the node that brought it into the figure has been closed."""
        at = self.at.get(opened.graph or "", 0)
        if (node := self.figure.nodes.get(self.key(at, opened.entity))) is None:
            return False
        node.marked = True
        for edge in opened.edges:
            self._add_beside(at, opened.entity, edge)
        return True

    def _place_path(self, path: Path) -> None:
        if self.two_graphs:
            for at, fact in enumerate(path.facts):
                self._add_inner(at, *_other_end(fact, self.shown.sides[at].entity))
            return
        for entity, label in (end for fact in path.facts for end in _ends(fact)):
            # It leans towards the entity that it is next to.
            beside = {_other_end(fact, entity)[0] for fact in path.facts if entity in (fact.head, fact.tail)}
            shift = sum(_on(at, 70) for at, side in enumerate(self.shown.sides) if side.entity in beside)
            self._add(0, entity, Node(label, 0, BRIDGE, shift=shift))

    def _add_inner(self, at: int, entity: str, label: str) -> None:
        self._add(at, entity, Node(label, _on(at, self.columns.inner), SIDE_COLOURS[at]))

    def _add_beside(self, at: int, entity: str, fact: Fact) -> None:
        """The fact's other end goes into the next column outwards."""
        key, (far, label) = self.key(at, entity), _other_end(fact, entity)
        x = self.figure.nodes[key].position["x"]
        outwards = next((column for column in self.columns[1:] if column > abs(x)), int(abs(x)) + FURTHER_OUT)
        self._add(at, far, Node(label, _on(x > 0, outwards), NEUTRAL), near=key)

    def _add(self, at: int, entity: str, node: Node, near: str | None = None) -> None:
        node.data = {"entity": entity} | ({"graph": self.shown.sides[at].side} if self.two_graphs else {})
        self.figure.add(self.key(at, entity), node, near)

    def _far_end(self, edge: Edge | TwoHopEdge) -> tuple[str, str]:
        if isinstance(edge, TwoHopEdge):
            return _other_end(edge.second, edge.middle)
        return _other_end(edge, self.shown.sides[self.at[edge.side]].entity)


def _on(right: int, distance: int) -> int:
    return distance if right else -distance


def _measures(edge: Edge | TwoHopEdge) -> dict[str, str | float | bool | None]:
    return {"side": edge.side, "attention": edge.attention, "effect": edge.effect}


def _ends(fact: Fact) -> Iterator[tuple[str, str]]:
    yield from ((fact.head, fact.head_label), (fact.tail, fact.tail_label))


def _other_end(fact: Fact, entity: str) -> tuple[str, str]:
    return (fact.tail, fact.tail_label) if fact.head == entity else (fact.head, fact.head_label)
