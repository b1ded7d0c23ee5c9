"""Laying a small graph out in columns, at fixed positions: physics is slow and moves things about."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import networkx as nx
from pyvis.network import Network

from ..wording import shortened
from . import network

ROW_HEIGHT = 48
LABEL_LENGTH = 26


class ColumnFigure:
    """A column's nodes stand in the order in which they were added."""

    def __init__(self) -> None:
        self.graph: nx.Graph[str] = nx.Graph()
        self.columns: dict[int, list[str]] = defaultdict(list)

    def node(self, key: str, label: str, column: int, colour: str, main: bool = False) -> bool:
        """Whether it is new."""
        if key in self.graph:
            return False
        self.graph.add_node(key, label=label, colour=colour, main=main)
        self.columns[column].append(key)
        return True

    def edge(
        self,
        start: str,
        end: str,
        colour: str,
        width: float,
        tooltip: str,
        label: str = "",
        arrow: str = "",
        dashed: bool = False,
    ) -> None:
        """`arrow` is "to", "from" or neither."""
        line = {
            "source": start,
            "to": end,
            "label": label,
            "title": tooltip,
            "width": width,
            "color": {"color": colour, "hover": colour, "highlight": colour, "opacity": 0.65},
            "arrows": {tip: {"enabled": tip == arrow, "scaleFactor": 0.35} for tip in ("to", "from")},
            "dashes": [2, 6 + width] if dashed else False,
        }
        self.graph.add_edge(start, end)
        self.graph[start][end].setdefault("lines", []).append(line)

    def show(
        self, column_positions: Sequence[int], description: str, raised_column: int | None = None
    ) -> None:
        """The nodes of `raised_column` keep clear of the middle row, along which an edge may pass."""
        drawn = Network(directed=True)
        rows = self._rows(raised_column)
        for column, keys in self.columns.items():
            for key in keys:
                node = self.graph.nodes[key]
                drawn.add_node(
                    key,
                    label=shortened(node["label"], LABEL_LENGTH),
                    title=node["label"],
                    shape="box",
                    x=column_positions[column],
                    y=rows[key] * ROW_HEIGHT,
                    color=node["colour"],
                    tint=40 if node["main"] else 14,
                    borderWidth=2 if node["main"] else 1,
                    margin=12 if node["main"] else 7,
                )
        for start, end, between in self.graph.edges(data=True):
            # vis leaves a label at the origin when it is told to turn it by an angle of zero.
            align = "horizontal" if rows[start] == rows[end] else "middle"
            for line in _fanned_out(between["lines"]):
                drawn.add_edge(**line, font={"align": align})
        height = (max(rows.values()) - min(rows.values()) + 2) * ROW_HEIGHT
        network.show(drawn, max(200, round(height)), description)

    def _rows(self, raised_column: int | None) -> dict[str, float]:
        layout = nx.multipartite_layout(self.graph, subset_key=self.columns)
        half_tallest = (max(map(len, self.columns.values())) - 1) / 2
        extent = max(abs(float(y)) for _, y in layout.values()) or 1
        rows = {key: round(float(y) / extent * half_tallest, 2) for key, (_, y) in layout.items()}
        for key in self.columns.get(raised_column, []) if raised_column is not None else []:
            rows[key] += 1 if rows[key] > 0 else -1
        return rows


def _fanned_out(lines: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Parallel edges each get a curve of their own, and share one label, as several would overprint."""
    label, *others = dict.fromkeys(line["label"] for line in lines)
    label = shortened(label, LABEL_LENGTH) + f" +{len(others)}" * bool(others)
    fanned = []
    for turn, line in enumerate(lines):
        bend = (turn + 1) // 2 * (-1) ** turn * (1 if line["source"] == lines[0]["source"] else -1)
        curve = {"type": "curvedCW" if bend > 0 else "curvedCCW", "roundness": 0.07 * abs(bend)}
        fanned.append(line | {"label": "" if turn else label, "smooth": curve if bend else False})
    return fanned
