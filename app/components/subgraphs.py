"""Explanations as pyvis networks: the two entities left and right, with attention as edge width."""

from dataclasses import dataclass

from linklens.engine import Explanation
from linklens.engine.explanation.result import Edge
from linklens.engine.ranking.results import Fact

from .. import wording
from .figure import ColumnFigure

SIDE_COLOURS = ("#14a394", "#e08a1e")
NEUTRAL = "#8a9a97"
BRIDGE = "#8b6fe8"


@dataclass(frozen=True)
class _Link:
    centre: int  # 0 or 1: the entity that reads it
    neighbour: str
    neighbour_label: str
    label: str
    tooltip: str
    attention: float | None
    arrow: str = ""
    two_hop: bool = False


def neighbours(explanation: Explanation) -> None:
    """Both entities' neighbours: their own on the outside, shared ones between them."""
    links = _links(explanation)
    # Two graphs may use one identifier for different things.
    separate = explanation.sides[0].side == "source"

    def node(centre: int, entity: str) -> str:
        return f"{centre * separate}:{entity}"

    centres = [node(at, side.entity) for at, side in enumerate(explanation.sides)]
    figure = ColumnFigure()
    for at, side in enumerate(explanation.sides):
        figure.node(centres[at], side.label, 1 + 2 * at, SIDE_COLOURS[at], main=True)
    for fact in () if separate else (fact for path in explanation.paths for fact in path.facts):
        figure.node(node(0, fact.head), fact.head_label, 2, BRIDGE)
        figure.node(node(0, fact.tail), fact.tail_label, 2, BRIDGE)
    for edge in explanation.edges:
        if edge.side == "path":
            ends = node(0, edge.head), node(0, edge.tail)
            figure.edge(*ends, BRIDGE, 1.5, _tooltip(edge), edge.relation_label, "to")
    readers = {(node(link.centre, link.neighbour), link.centre) for link in links}
    strongest = max((link.attention or 0 for link in links), default=0)
    for link in links:
        key = node(link.centre, link.neighbour)
        shared = (key, 1 - link.centre) in readers
        figure.node(
            key,
            link.neighbour_label,
            2 if shared else 4 * link.centre,
            BRIDGE if shared else SIDE_COLOURS[link.centre],
        )
        width = 0.75 + 6 * link.attention / strongest if link.attention else 1
        colour = SIDE_COLOURS[link.centre]
        figure.edge(
            centres[link.centre], key, colour, width, link.tooltip, link.label, link.arrow, link.two_hop
        )
    joined = 2 in figure.columns or figure.graph.has_edge(*centres)
    positions = [-540, -230, 0, 230, 540] if joined else [-460, -110, 0, 110, 460]
    figure.show(positions, " ".join(map(wording.coverage, explanation.sides)), raised_column=2)


def matching(explanation: Explanation) -> None:
    """NMN's two sampled neighbourhoods, joined by its cross-graph attention."""
    figure = ColumnFigure()
    for at, side in enumerate(explanation.sides):
        figure.node(side.side, side.label, 3 * at, SIDE_COLOURS[at], main=True)
    # Strongest first, so that neighbours that match tend to face each other.
    pairs = sorted(explanation.neighbour_pairs, key=lambda pair: -pair.attention * pair.reverse_attention)
    for pair in pairs:
        ends = (
            ("source", f"source:{pair.source}", pair.source_label, pair.source_relations),
            ("target", f"target:{pair.target}", pair.target_label, pair.target_relations),
        )
        for at, (centre, key, label, relations) in enumerate(ends):
            if figure.node(key, label, 1 + at, SIDE_COLOURS[at]):
                figure.edge(centre, key, SIDE_COLOURS[at], 1, ", ".join(relations), relations[0])
        if pair.attention >= 0.1:
            tooltip = f"{pair.source_label} gives {pair.target_label} {pair.attention:.0%} of its attention"
            figure.edge(ends[0][1], ends[1][1], BRIDGE, 8 * pair.attention, tooltip)
    joined = "; ".join(f"{p.source_label} with {p.target_label}" for p in pairs if p.attention >= 0.5)
    figure.show([-380, -150, 130, 400], f"Sampled neighbours that attend to each other: {joined or 'none'}.")


def _links(explanation: Explanation) -> list[_Link]:
    place = {side.side: (at, side.entity) for at, side in enumerate(explanation.sides)}
    links = []
    for edge in explanation.edges:
        if edge.side in place:
            centre, entity = place[edge.side]
            arrow = "to" if edge.head == entity else "from"
            neighbour = _other_end(edge, entity)
            links.append(
                _Link(centre, *neighbour, edge.relation_label, _tooltip(edge), edge.attention, arrow)
            )
    for path in explanation.two_hop_edges:
        centre, entity = place[path.side]
        middle, middle_label = _other_end(path.first, entity)
        tooltip = f"{wording.fact(path.first)}\n{wording.fact(path.second)}\nattention {path.attention:.1%}"
        links.append(
            _Link(
                centre,
                *_other_end(path.second, middle),
                f"via {middle_label}",
                tooltip,
                path.attention,
                two_hop=True,
            )
        )
    return sorted(links, key=lambda link: -(link.attention or 0))


def _tooltip(edge: Edge) -> str:
    attention = "" if edge.attention is None else f"attention {edge.attention:.1%}, "
    return f"{wording.fact(edge)}\n{attention}effect {edge.effect:+.3f}"


def _other_end(fact: Fact, entity: str) -> tuple[str, str]:
    return (fact.tail, fact.tail_label) if fact.head == entity else (fact.head, fact.head_label)
