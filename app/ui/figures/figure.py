"""A small graph laid out in columns, at fixed positions: physics is slow and moves things about."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any, Literal

import networkx as nx
from pyvis.network import Network

from ...wording import shortened, wrapped
from .palette import BRIDGE

ROW_HEIGHTS = (42, 68)
COMPACT_ROW_HEIGHT = 35
TWO_LINE_ROW_HEIGHT = 52
MAIN_LINES = 3
USUAL_HEIGHT = 460  # which a few rows spread out to fill
LINE_SPACING = 36  # as vis's roundness times a line's length; it puts parallel lines some 15 apart
LABEL_WIDTH = 27
LINE_LABEL_WIDTH = 40  # network.js shortens it further where it has no room
MARGIN = 115  # beside the outermost columns, for half a label
ROWS_CLEAR_OF_MAIN = 3  # its lines fan out there

Click = Mapping[str, str | list[str]]
GraphmlData = Mapping[str, str | float | bool | None]  # for GraphML


@dataclass
class Node:
    label: str
    column: int  # its x
    colour: str
    main: bool = False
    shift: int = 0  # sideways, out of its column
    above: bool = False  # in the middle column
    marked: bool = False
    hint: str = ""
    click: Click | None = None
    data: GraphmlData = field(default_factory=dict)
    row: float = 0

    @property
    def x(self) -> int:
        return self.column + self.shift


@dataclass(frozen=True)
class Stroke:
    colour: str
    width: float = 1.5
    pattern: Literal["solid", "dashed", "dotted"] = "solid"
    halo: bool = False

    def options(self) -> dict[str, Any]:
        dashes = {"solid": False, "dashed": [7, 6 + self.width], "dotted": [1, 5]}[self.pattern]
        return {
            "width": self.width,
            "color": dict.fromkeys(("color", "hover", "highlight"), self.colour),
            "dashes": dashes,
            "background": {"enabled": self.halo, "color": f"{BRIDGE}45", "size": self.width + 9},
        }


@dataclass(frozen=True)
class Line:
    start: str
    end: str
    stroke: Stroke
    tooltip: str
    label: str = ""
    arrow: bool = False
    click: Click | None = None
    data: GraphmlData = field(default_factory=dict)


class Figure:
    """Nodes added before `settle` stand centred in their columns, in order. Later ones move none of them."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.nodes: dict[str, Node] = {}
        self.lines: list[Line] = []
        self.legend: dict[str, Stroke] = {}
        self.caption: list[str] = []
        self._top: float | None = None
        self._row_height: float = ROW_HEIGHTS[0]

    def add(self, key: str, node: Node, near: str | None = None) -> None:
        if key not in self.nodes:
            if self._top is not None and not node.row:
                node.row = self._free_row(node.column, self.nodes[near].row if near else 0, self._top)
            self.nodes[key] = node

    def settle(self, compact: bool = False) -> None:
        """Compact: close rows, and columns that start level, so that their first nodes face each other."""
        columns = defaultdict(list)
        for key, node in self.nodes.items():
            columns[node.column].append(key)
        layout = nx.multipartite_layout(nx.empty_graph(self.nodes), subset_key=columns)
        half_tallest = (max(map(len, columns.values())) - 1) / 2
        extent = max(abs(float(y)) for _, y in layout.values()) or 1
        for key, (_, y) in layout.items():
            node = self.nodes[key]
            node.row = round(float(y) / extent * half_tallest, 2)
            if compact and not node.main:
                node.row -= half_tallest - (len(columns[node.column]) - 1) / 2
        # A line between the two main nodes crosses the middle column, whose nodes go outwards from it.
        for above, sign in ((True, -1), (False, 1)):
            half = [node for node in self.nodes.values() if node.column == 0 and node.above == above]
            for place, node in enumerate(half):
                node.row = sign * (1.4 + 1.25 * place)
        self.fix_rows(compact)

    def fix_rows(self, compact: bool = False) -> None:
        """In place of `settle`, where each node came with its row."""
        self._top = -max(1.5, *(abs(node.row) for node in self.nodes.values()))
        spread = min(max(USUAL_HEIGHT // (2 - 2 * self._top), ROW_HEIGHTS[0]), ROW_HEIGHTS[1])
        self._row_height = COMPACT_ROW_HEIGHT if compact else spread
        if any(
            shortened(node.label, LABEL_WIDTH) != node.label for node in self.nodes.values() if not node.main
        ):
            self._row_height = max(self._row_height, TWO_LINE_ROW_HEIGHT)

    def position(self, key: str) -> dict[str, float]:
        return {"x": float(self.nodes[key].x), "y": float(self.nodes[key].row * self._row_height)}

    def drawing(self) -> dict[str, Any]:
        """The figure as the data that network.js draws."""
        assert self._top is not None
        network, between = Network(directed=True), defaultdict(list)
        joined = {end for line in self.lines for end in (line.start, line.end)}
        most = 2 if self._row_height >= TWO_LINE_ROW_HEIGHT else 1
        for key, node in self.nodes.items():
            network.add_node(
                key,
                label="\n".join(wrapped(node.label, LABEL_WIDTH, MAIN_LINES if node.main else most)),
                title=f"{node.label}\n{node.hint}".strip(),
                shape="box",
                **self.position(key),
                color=node.colour,
                tint=40 if node.main or node.marked else 14,
                faded=not (node.main or key in joined),
                borderWidth=2 if node.main else 1,
                margin=12 if node.main else 7,
                click=node.click,
            )
        for line in self.lines:
            between[frozenset((line.start, line.end))].append(line)
        for lines in between.values():
            self._fan_out(network, lines)
        columns = [node.column for node in self.nodes.values()]
        bottom = max(-self._top, *(node.row for node in self.nodes.values()))
        return {
            "title": self.title,
            "nodes": network.nodes,
            "edges": network.edges,
            "box": {
                "left": min(columns) - MARGIN,
                "right": max(columns) + MARGIN,
                "top": self._top * self._row_height - ROW_HEIGHTS[0] * 0.8,
                "bottom": bottom * self._row_height + ROW_HEIGHTS[0] * 0.8,
            },
            "legend": [{"label": label, **stroke.options()} for label, stroke in self.legend.items()],
            "caption": self.caption,
        }

    def _free_row(self, column: int, wanted: float, top: float) -> float:
        nodes = (node for node in self.nodes.values() if node.column == column)
        taken = [(node.row, ROWS_CLEAR_OF_MAIN if node.main else 1) for node in nodes]
        taken += [(0, 1)] if column == 0 else []
        rows = (wanted + sign * step / 2 for step in count() for sign in (1, -1))
        return next(row for row in rows if row >= top and all(abs(row - at) >= room for at, room in taken))

    def _fan_out(self, network: Network, lines: Sequence[Line]) -> None:
        """Parallel lines each get a curve of their own, and share one label, as several would overprint."""
        start, end = self.nodes[lines[0].start], self.nodes[lines[0].end]
        label, *others = dict.fromkeys(line.label for line in lines if line.label) or [""]
        label = shortened(label, LINE_LABEL_WIDTH) + (f" +{len(others)}" if others else "")
        length = math.dist(*(self.position(key).values() for key in (lines[0].start, lines[0].end)))
        step = LINE_SPACING / max(length, LINE_SPACING * len(lines))
        # Within a column, a straight line would run behind the nodes between its ends.
        first = 0.5 if start.x == end.x else -step * (len(lines) - 1) / 2
        for turn, line in enumerate(lines):
            bend = (first + step * turn) * (1 if line.start == lines[0].start else -1)
            curve = {"type": "curvedCW" if bend > 0 else "curvedCCW", "roundness": abs(bend)}
            network.add_edge(
                line.start,
                line.end,
                **line.stroke.options(),
                words="" if turn else label,
                title=line.tooltip,
                arrows={"to": {"enabled": line.arrow, "scaleFactor": 0.45}},
                smooth=curve if bend or line.stroke.halo else False,  # only a curve can have a halo
                click=line.click,
            )
