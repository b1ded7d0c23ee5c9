"""Plotly charts. Plotly reads tags in text, so names are escaped on their way in."""

from collections.abc import Mapping, Sequence
from html import escape

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from linklens.engine import Evaluation
from linklens.engine.api.results import MODELS, DegreeBand, Validation

from ... import wording
from .palette import BRIDGE, NEUTRAL, PATHS, RAISES, SIDE_COLOURS, WRONG

Point = tuple[str, float, float]
LABEL_ROOM = (0.18, 0.07)  # as shares of the map's width and height
ON_TOP = {"textposition": "outside", "hoverinfo": "skip"}  # a bar's value stands there
RANKER_COLOURS = {"baseline": NEUTRAL, "combined": BRIDGE, "evidence": SIDE_COLOURS[1], "complex": RAISES}
RANKER_COLOURS |= dict.fromkeys(["pathnet", "path network"], PATHS)  # as a ranker, and as a stage


def metrics(evaluation: Evaluation, key: str, height: int = 280) -> None:
    figure = go.Figure()
    for name, results in evaluation.results.items():
        _add_bars(figure, name, {title: results[metric] for metric, title in wording.METRICS.items()})
    show(figure.update_yaxes(range=[0, 1.1]), height, key)


def side_by_side(evaluations: Mapping[str, Evaluation]) -> None:
    figure = go.Figure()
    by_role: dict[str, dict[str, float]] = {}
    for title, evaluation in evaluations.items():
        results = evaluation.results.items()
        by_role[literal(title)] = {"model" if name in MODELS else name: row["mrr"] for name, row in results}
    for ranker in ("combined", "model", "baseline"):
        _add_bars(figure, ranker, {title: found.get(ranker) for title, found in by_role.items()})
    show(figure.update_xaxes(type="category").update_yaxes(title="MRR", range=[0, 1.1]), 340, "side-by-side")


def _add_bars(figure: go.Figure, ranker: str, values: Mapping[str, float | None]) -> None:
    name, colour = wording.ranker(ranker), RANKER_COLOURS.get(ranker, SIDE_COLOURS[0])
    x, y = list(values), list(values.values())
    figure.add_bar(name=name, x=x, y=y, marker_color=colour, texttemplate="%{y:.2f}", **ON_TOP)


def degrees(bands: Sequence[DegreeBand]) -> None:
    x, y = list(map(wording.band, bands)), [band.entities for band in bands]
    bars = go.Bar(x=x, y=y, marker_color=SIDE_COLOURS[0], texttemplate="%{y:,}", cliponaxis=False, **ON_TOP)
    figure = go.Figure(bars).update_xaxes(title="Facts that an entity has", type="category")
    show(figure.update_yaxes(title="Entities"), 220, "degrees")


def losses(stage: str, points: Sequence[tuple[int, float]], key: str) -> None:
    x, y = zip(*points, strict=True)
    figure = go.Figure(go.Scatter(name=stage, x=x, y=y, mode="lines", line_color=SIDE_COLOURS[1]))
    show(figure.update_layout(xaxis_title="Step", yaxis_title="Training loss", showlegend=True), 200, key)


def confidence_histogram(percentages: np.ndarray, low: int, high: int) -> None:
    """The bars between `low` and `high` stand out."""
    counts, edges = np.histogram(percentages, np.arange(0, 101, 5))
    middles = edges[:-1] + 2.5
    colours = [SIDE_COLOURS[0] if low <= middle <= high else NEUTRAL for middle in middles]
    figure = go.Figure()
    figure.add_bar(x=middles, y=counts, marker_color=colours, hovertemplate="%{y:,}<extra></extra>")
    figure.update_xaxes(title="Confidence in the best target", ticksuffix="%", range=[0, 101], dtick=25)
    # Most matches are all but certain, and would flatten the rest.
    figure.update_yaxes(title="Sources (log)", type="log", dtick=1)
    show(figure.update_layout(bargap=0.1), 210, "confidence")


def learning_curve(curve: Sequence[Validation], height: int = 280, key: str = "curve") -> None:
    figure = go.Figure()
    for at, stage in enumerate(dict.fromkeys(point.stage for point in curve)):
        points = [point for point in curve if point.stage == stage]
        x, y = [point.seconds for point in points], [point.score for point in points]
        colour = RANKER_COLOURS.get(stage.lower(), SIDE_COLOURS[at % 2])
        figure.add_scatter(name=literal(stage), x=x, y=y, mode="lines+markers", line_color=colour)
    figure.update_layout(xaxis_title="Seconds of training", yaxis_title="Validation MRR", showlegend=True)
    figure.update_yaxes(rangemode="tozero")
    show(figure, height, key)


def pair_map(groups: Mapping[str, Sequence[Point]]) -> None:
    """Four groups of labelled points, from the background to the references."""
    markers = [
        {"color": NEUTRAL, "size": 6, "opacity": 0.5},
        {"color": SIDE_COLOURS[0], "size": 11},
        {"color": WRONG, "size": 12, "symbol": "x"},
        {"color": BRIDGE, "size": 16, "symbol": "star"},
    ]
    figure = go.Figure()
    background, *marked = groups.values()
    named = with_room([point for points in reversed(marked) for point in points], background)
    for (name, points), marker in zip(groups.items(), markers, strict=True):
        if points:
            labels, x, y = zip(*points, strict=True)
            figure.add_scatter(
                name=name,
                x=x,
                y=y,
                text=[literal(point[0]) if point in named else "" for point in points],
                customdata=list(map(literal, labels)),
                mode="markers+text",
                textposition="top center",
                marker=marker,
                cliponaxis=False,
                hovertemplate="%{customdata}<extra></extra>",
            )
    hidden = {"showticklabels": False, "showgrid": False, "zeroline": False}
    show(figure.update_layout(xaxis=hidden, yaxis=hidden), 480, "pairs")


def with_room(points: Sequence[Point], background: Sequence[Point]) -> list[Point]:
    """The points whose labels do not run into an earlier one's."""
    room = np.ptp([point[1:] for point in (*points, *background)], axis=0) * LABEL_ROOM
    kept: list[Point] = []
    for point in points:
        if all((np.abs(np.subtract(point[1:], other[1:])) > room).any() for other in kept):
            kept.append(point)
    return kept


def literal(content: str) -> str:
    return escape(content, quote=False)


def show(figure: go.Figure, height: int, key: str) -> None:
    legend = {"orientation": "h", "y": 1.02, "yanchor": "bottom"}
    margin = {"l": 0, "r": 10, "t": 30, "b": 0}
    figure.update_layout(height=height, margin=margin, legend=legend, dragmode=False)
    st.plotly_chart(figure, key=key, config={"displayModeBar": False})
