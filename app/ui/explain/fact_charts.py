"""An explanation's Plotly charts."""

from collections.abc import Mapping, Sequence

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from linklens.engine import Explanation
from linklens.engine.api.results import AttentionTest, Edge

from ... import wording
from ..figures.charts import literal, show, with_room
from ..figures.palette import BRIDGE, LOWERS, NEUTRAL, RAISES, SIDE_COLOURS

LABEL_WIDTH, ROW_LABEL_WIDTH = 24, 40
POINTS_NAMED = 4  # of those with the most attention, and as many with the largest effects


def fact_by_fact(explanation: Explanation, at: int) -> None:
    """One entity's facts, most attended first, with each one's effect beside its attention."""
    side, edges = explanation.sides[at], _edges_of(explanation, at)
    if not edges:
        return
    effects = [edge.effect or 0 for edge in edges]
    columns: dict[str, tuple[list[float], str | list[str], str]] = {}
    if side.attention_shown is not None:
        columns["Attention"] = ([edge.attention or 0 for edge in edges], SIDE_COLOURS[at], ".1%")
    columns["Effect"] = (effects, [RAISES if e > 0 else LOWERS for e in effects], "+.3f")
    figure = make_subplots(
        cols=len(columns), shared_yaxes=True, subplot_titles=list(columns), horizontal_spacing=0.06
    )
    for column, (name, (values, colour, style)) in enumerate(columns.items(), 1):
        figure.add_trace(
            _bars(name, values, colour, list(map(wording.fact, edges)), style), row=1, col=column
        )
        ticks = "~%" if name == "Attention" else None
        figure.update_xaxes(tickformat=ticks, nticks=4, zeroline=True, showgrid=True, col=column)
    # Both entities' effects are on one scale.
    everyones = [0, *(edge.effect or 0 for edge in explanation.edges if edge.side != "path")]
    figure.update_xaxes(autorangeoptions={"include": [min(everyones), max(everyones)]}, col=len(columns))
    _name_rows(figure, [_seen_from(side.entity, edge) for edge in edges])
    figure.update_annotations(font_size=13)
    show(figure.update_layout(showlegend=False), 80 + 34 * len(edges), f"facts-{side.side}")


def references(explanation: Explanation) -> None:
    pairs = [f"{pair.head_label} → {pair.tail_label}" for pair in explanation.references]
    weights = [pair.weight for pair in explanation.references]
    figure = go.Figure(_bars("Weight", weights, BRIDGE, pairs, ".1%"))
    _name_rows(figure, [wording.shortened(pair, 2 * LABEL_WIDTH) for pair in pairs])
    show(figure.update_xaxes(tickformat="~%", showgrid=True), 60 + 24 * len(pairs), "references")


def attention_against_effect(explanation: Explanation) -> None:
    groups = [
        {
            (_seen_from(side.entity, edge), edge.attention or 0, edge.effect or 0): edge
            for edge in _edges_of(explanation, at)
        }
        for at, side in enumerate(explanation.sides)
    ]
    points = [point for group in groups for point in group]
    notable = [p for axis in (2, 1) for p in sorted(points, key=lambda p: -abs(p[axis]))[:POINTS_NAMED]]  # type: ignore[arg-type]
    named, figure = with_room(notable, points), go.Figure()
    for side, group, colour in zip(explanation.sides, groups, SIDE_COLOURS, strict=True):
        figure.add_scatter(
            name=literal(side.label),
            x=[point[1] for point in group],
            y=[point[2] for point in group],
            text=[_in_lines(point[0]) if point in named else "" for point in group],
            customdata=[literal(wording.fact(edge)) for edge in group.values()],
            mode="markers+text",
            textposition="top center",
            marker={"color": colour, "size": 11, "opacity": 0.85},
            cliponaxis=False,
            hovertemplate="%{customdata}<br>attention %{x:.1%}, effect %{y:+.3f}<extra></extra>",
        )
    widest = 1.15 * max(point[1] for point in points)
    figure.update_xaxes(title="Attention", tickformat="~%", range=[0, widest], showgrid=True)
    show(figure.update_yaxes(title="Effect on the score", zerolinecolor=NEUTRAL), 420, "against")


def heads(explanation: Explanation, at: int) -> None:
    side, edges = explanation.sides[at], _edges_of(explanation, at)
    if not edges:
        return
    layers = range(1, len(edges[0].layers) + 1)
    names = (
        [""] if explanation.attention_flows else [f"\nhead {h + 1}" for h in range(len(edges[0].layers[0]))]
    )
    columns = [f"Layer {n}{name}" for n in layers for name in names]
    weights = [[weight for layer in edge.layers for weight in layer] for edge in edges]
    rows = [_seen_from(side.entity, edge) for edge in edges]
    _heat_map(weights, rows, columns, SIDE_COLOURS[at], f"heads-{side.side}")


def neighbour_by_neighbour(explanation: Explanation, at: int) -> None:
    """A row is one of this entity's sampled neighbours, and its attention over the other entity's."""
    pairs = explanation.neighbour_pairs
    ends = [{p.source: p.source_label for p in pairs}, {p.target: p.target_label for p in pairs}]
    if at:
        cells = {(p.target, p.source): p.reverse_attention for p in pairs}
    else:
        cells = {(p.source, p.target): p.attention for p in pairs}
    weights = [[cells[row, column] for column in ends[1 - at]] for row in ends[at]]
    rows, columns = ([wording.shortened(n, LABEL_WIDTH) for n in ends[k].values()] for k in (at, 1 - at))
    _heat_map(weights, rows, columns, BRIDGE, f"pairs-{at}")


def removals(test: AttentionTest) -> None:
    groups = {
        "Largest effects": ([test.fall_by_effect], RAISES, 15),
        "Most attended": ([test.fall_by_attention], SIDE_COLOURS[0], 15),
        "At random": (test.falls_at_random, NEUTRAL, 9),
    }
    figure = go.Figure()
    for row, (name, (falls, colour, size)) in enumerate(groups.items()):
        figure.add_scatter(
            name=name,
            x=falls,
            y=[row] * len(falls),
            mode="markers",
            marker={"color": colour, "size": size, "opacity": 1 if len(falls) == 1 else 0.5},
            hovertemplate="%{x:.3f}<extra></extra>",
        )
    figure.add_vline(test.fall_by_attention, line={"color": SIDE_COLOURS[0], "dash": "dot", "width": 1})
    _name_rows(figure, list(groups))
    figure.update_xaxes(title="Fall in the score", showgrid=True)
    show(figure.update_layout(showlegend=False), 210, "removals")


def effects_on_each(facts: Sequence[str], effects: Mapping[str, Sequence[float | None]]) -> None:
    """Bars of each fact's effect, with one colour for each candidate in `effects`."""
    figure = go.Figure()
    for (name, values), colour in zip(effects.items(), (SIDE_COLOURS[1], BRIDGE), strict=True):
        figure.add_trace(_bars(literal(name), values, colour, facts, "+.3f"))
    _name_rows(figure, ["\n".join(wording.wrapped(fact, 3 * LABEL_WIDTH, 2)) for fact in facts])
    figure.update_xaxes(title="Effect on its score", zeroline=True, showgrid=True)
    show(figure, 110 + 36 * len(facts), "rivals")


def _heat_map(
    weights: Sequence[Sequence[float]], rows: Sequence[str], columns: Sequence[str], colour: str, key: str
) -> None:
    # It fades out, and not to white, to suit either theme.
    clear = "rgba({}, {}, {}, 0.04)".format(*bytes.fromhex(colour[1:]))
    cells = go.Heatmap(
        z=weights,
        zmin=0,
        colorscale=[[0, clear], [1, colour]],
        showscale=False,
        text=[[f"{weight:.{int(weight < 0.095)}%}" for weight in row] for row in weights],
        texttemplate="%{text}",
        textfont={"size": 12},
        hoverinfo="skip",
        xgap=2,
        ygap=2,
    )
    figure = go.Figure(cells)
    names = list(map(_in_lines, columns))
    figure.update_xaxes(tickvals=list(range(len(names))), ticktext=names, side="top", zeroline=False)
    _name_rows(figure, rows)
    show(figure, 90 + 34 * len(rows), key)


def _bars(
    name: str, values: Sequence[float | None], colour: str | list[str], hints: Sequence[str], style: str
) -> go.Bar:
    return go.Bar(
        x=values,
        y=list(range(len(values))),
        name=name,
        orientation="h",
        marker_color=colour,
        customdata=list(map(literal, hints)),
        hovertemplate=f"%{{customdata}}<br>%{{x:{style}}}<extra></extra>",
    )


def _name_rows(figure: go.Figure, names: Sequence[str]) -> None:
    """Rows go by number, since two may have one name."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": list(map(_in_lines, names))}
    figure.update_yaxes(**ticks, range=[len(names) - 0.5, -0.5], showgrid=False, zeroline=False)


def _in_lines(name: str) -> str:
    return "<br>".join(map(literal, name.split("\n")))


def _edges_of(explanation: Explanation, at: int) -> list[Edge]:
    return [edge for edge in explanation.edges if edge.side == explanation.sides[at].side]


def _seen_from(entity: str, edge: Edge) -> str:
    arrow, neighbour = ("→", edge.tail_label) if edge.head == entity else ("←", edge.head_label)
    name = f"{wording.shortened(edge.relation_label, LABEL_WIDTH)} {arrow} {neighbour}"
    return "\n".join(wording.wrapped(name, ROW_LABEL_WIDTH, 2))
