"""Explanations as pyvis networks: the two entities left and right, with attention as edge width."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import networkx as nx
from pyvis.network import Network

from linklens.engine import Explanation
from linklens.engine.explanation.result import Fact

from .. import wording
from . import network

SIDE_COLOURS = ("#14a394", "#e08a1e")
NEUTRAL = "#8a9a97"
BRIDGE = "#8b6fe8"
ROW_HEIGHT = 44
LABEL_LENGTH = 26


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
    figure = _Figure()
    for at, side in enumerate(explanation.sides):
        figure.node(centres[at], side.label, 1 + 2 * at, SIDE_COLOURS[at], main=True)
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
        width = 1 + 9 * link.attention / strongest if link.attention else 1
        appearance = {"label": _shortened(link.label), "arrows": link.arrow, "dashes": link.two_hop}
        figure.edge(centres[link.centre], key, SIDE_COLOURS[link.centre], width, link.tooltip, **appearance)
    between = 170 if 2 in figure.columns() else 90
    figure.show(
        [-between - 330, -between, 0, between, between + 330],
        " ".join(map(wording.coverage, explanation.sides)),
    )


def matching(explanation: Explanation) -> None:
    """NMN's two sampled neighbourhoods, joined by its cross-graph attention."""
    figure = _Figure()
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
                figure.edge(
                    centre, key, SIDE_COLOURS[at], 1, ", ".join(relations), label=_shortened(relations[0])
                )
        if pair.attention >= 0.05:
            tooltip = f"{pair.source_label} gives {pair.target_label} {pair.attention:.0%} of its attention"
            figure.edge(ends[0][1], ends[1][1], BRIDGE, 9 * pair.attention, tooltip)
    joined = "; ".join(f"{p.source_label} with {p.target_label}" for p in pairs if p.attention >= 0.5)
    figure.show([-350, -130, 110, 370], f"Sampled neighbours that attend to each other: {joined or 'none'}.")


def _links(explanation: Explanation) -> list[_Link]:
    place = {side.side: (at, side.entity) for at, side in enumerate(explanation.sides)}
    links = []
    for edge in explanation.edges:
        centre, entity = place[edge.side]
        attention = "" if edge.attention is None else f"attention {edge.attention:.1%}, "
        tooltip = f"{wording.fact(edge)}\n{attention}effect {edge.effect:+.3f}"
        arrow = "to" if edge.head == entity else "from"
        links.append(
            _Link(centre, *_other_end(edge, entity), edge.relation_label, tooltip, edge.attention, arrow)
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


def _other_end(fact: Fact, entity: str) -> tuple[str, str]:
    return (fact.tail, fact.tail_label) if fact.head == entity else (fact.head, fact.head_label)


def _shortened(label: str) -> str:
    return label if len(label) <= LABEL_LENGTH else f"{label[: LABEL_LENGTH - 1]}…"


class _Figure:
    """Nodes in columns, at fixed positions: physics is slow and moves things about."""

    def __init__(self) -> None:
        self.graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()

    def node(self, key: str, label: str, column: int, colour: str, main: bool = False) -> bool:
        """Whether it is new."""
        if key in self.graph:
            return False
        self.graph.add_node(key, label=label, column=column, colour=colour, main=main)
        return True

    def edge(self, start: str, end: str, colour: str, width: float, tooltip: str, **appearance: Any) -> None:
        colours = {"color": colour, "hover": colour, "highlight": colour, "opacity": 0.6}
        self.graph.add_edge(start, end, color=colours, width=width, title=tooltip, **appearance)

    def columns(self) -> Counter[int]:
        return Counter(column for _, column in self.graph.nodes(data="column"))

    def show(self, column_positions: Sequence[int], description: str) -> None:
        columns = self.columns()
        rows = nx.multipartite_layout(self.graph, subset_key="column")
        tallest = max(columns.values())
        half_height = max(abs(float(y)) for _, y in rows.values()) or 1
        drawn = Network(directed=True)
        for key, node in self.graph.nodes(data=True):
            y = float(rows[key][1]) / half_height * (tallest - 1) / 2 * ROW_HEIGHT
            if node["column"] == 2 and len(column_positions) == 5:
                # Shared neighbours keep clear of the straight line between the two entities.
                y += ROW_HEIGHT if y >= 0 else -ROW_HEIGHT
            colour = node["colour"]
            fill = {"background": colour + ("66" if node["main"] else "24"), "border": colour}
            drawn.add_node(
                key,
                label=_shortened(node["label"]),
                title=node["label"],
                shape="box",
                x=column_positions[node["column"]],
                y=y,
                color={**fill, "hover": fill, "highlight": fill},
                borderWidth=2 if node["main"] else 1,
                margin=12 if node["main"] else 7,
            )
        for start, end in dict.fromkeys(self.graph.edges()):
            # Edges between the same two nodes each get a curve of their own. The other direction's bend the other way.
            opposed = self.graph.has_edge(end, start)
            for turn, edge in enumerate(self.graph[start][end].values(), opposed):
                bend = turn if opposed else (turn + 1) // 2 * (-1) ** turn
                smooth = {"type": "curvedCW" if bend > 0 else "curvedCCW", "roundness": 0.14 * abs(bend)}
                arrows = {
                    tip: {"enabled": edge.get("arrows") == tip, "scaleFactor": 0.45} for tip in ("to", "from")
                }
                drawn.add_edge(
                    start,
                    end,
                    **{**edge, "arrows": arrows},
                    smooth=smooth if bend else False,
                    font={"align": "middle"},
                )
        network.show(drawn, max(240, (tallest + 1) * ROW_HEIGHT), description)
