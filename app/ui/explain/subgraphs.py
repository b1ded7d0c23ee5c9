"""An explanation as a figure, with width for attention and colour for effect."""

from collections.abc import Sequence

from linklens.engine import Explanation
from linklens.engine.api.results import Edge, Fact, NeighbourPair, Opened, TwoHopEdge

from ... import wording
from ..figures.figure import Figure, GraphmlData, Line, Stroke
from ..figures.palette import BRIDGE, LOWERS, NEUTRAL, NO_EFFECT, RAISES, effect_colour
from .placing import FlowPlacing, Placing

WEAKEST_PAIR_DRAWN = 0.1
FAINT = "50"  # as a colour's opacity
REMOVED = Stroke(NEUTRAL, 2, "dotted")


def subgraph(
    anchor: Explanation, shown: Explanation, title: str, for_heads: bool = False, one_layer: bool = False
) -> Figure:
    """`anchor` fixes where the nodes stand, so that they stay put whichever ranker or removal is `shown`."""
    figure = Figure(title)
    placing = (
        FlowPlacing(figure, shown.sides, for_heads) if shown.attention_flows else Placing(figure, shown.sides)
    )
    placing.add_all(anchor)
    placing.settle()
    placing.add_all(shown)
    opened = [each for each in shown.opened if _open(placing, each)]
    _draw_edges(placing, shown, opened, one_layer)
    draw_pairs(figure, shown.neighbour_pairs, WEAKEST_PAIR_DRAWN)
    _draw_removed(placing, shown.removed)
    coverage = " ".join(map(wording.coverage, shown.sides))
    figure.caption = [wording.flow(shown, for_heads) if shown.attention_flows else coverage]
    if opened:
        figure.caption.append(" ".join(map(wording.more_about, opened)))
    for node in figure.nodes.values():
        action = "close" if node.marked else "open"
        node.click, node.hint = {action: str(node.data["entity"])}, f"Click to {action} its neighbours."
    return figure


def names_of(fact: Fact) -> list[str]:
    return [fact.head, fact.relation, fact.tail]


def _open(placing: Placing, opened: Opened) -> bool:
    """Add an entity's further facts, unless the node that brought it into the figure has been closed."""
    at = placing.at(opened.graph)
    if (node := placing.node(at, opened.entity)) is None:
        return False
    node.marked = True
    for edge in opened.edges:
        placing.add_beside(at, opened.entity, edge)
    return True


def _draw_edges(placing: Placing, shown: Explanation, opened: Sequence[Opened], one_layer: bool) -> None:
    on_paths, flows = [names_of(fact) for path in shown.paths for fact in path.facts], shown.attention_flows
    own = [edge for edge in shown.edges if not flows or names_of(edge) in on_paths]
    placed = [(placing.at(edge.side), edge) for edge in own]
    placed += [(placing.at(each.graph), edge) for each in opened for edge in each.edges]
    # A fact that is read from both its ends is one line, as wide as the greater attention.
    by_attention = sorted(placed, key=lambda each: each[1].attention or 0)
    facts = {(placing.ends(at, edge), edge.relation): edge for at, edge in by_attention}
    edges: list[Edge | TwoHopEdge] = [*own, *shown.two_hop_edges]
    strongest = max((edge.attention or 0 for edge in edges), default=0)
    effects = [0, *(edge.effect or 0 for edge in [*edges, *facts.values()])]

    def stroke(edge: Edge | TwoHopEdge) -> Stroke:
        colour = effect_colour(edge.effect, max(map(abs, effects)))
        width = 1 + 6 * min(1, edge.attention / strongest) if edge.attention and strongest else 1
        if isinstance(edge, TwoHopEdge):
            return Stroke(colour, width, "dashed")
        if flows:
            return Stroke(colour + FAINT if one_layer and not edge.attention else colour, width)
        return Stroke(colour, width, halo=names_of(edge) in on_paths)

    def prominence(edge: Edge) -> float:
        return abs((edge.attention if flows else edge.effect) or 0)

    # Of parallel lines, the first is the one that is labelled.
    for (ends, _), edge in sorted(facts.items(), key=lambda each: -prominence(each[1])):
        share = f"{wording.percent(edge.attention)} " if flows and edge.attention else ""
        tooltip = f"{wording.fact(edge)}\n{wording.measures(edge)}\nClick to remove it."
        data = {
            "kind": "fact",
            "relation": edge.relation,
            "on_path": names_of(edge) in on_paths,
            **_measures(edge),
        }
        click = {"remove": names_of(edge)}
        placing.figure.lines.append(
            Line(*ends, stroke(edge), tooltip, share + edge.relation_label, True, click, data)
        )
    for hops in shown.two_hop_edges:
        ends, click = placing.ends(placing.at(hops.side), hops), {"remove": names_of(hops.second)}
        lines = [wording.fact(hops.first), wording.fact(hops.second), wording.measures(hops)]
        tooltip = "\n".join([*lines, "Click to remove the second fact."])
        data = {"kind": "two-hop", "middle": hops.middle, **_measures(hops)}
        placing.figure.lines.append(
            Line(*ends, stroke(hops), tooltip, f"via {hops.middle_label}", False, click, data)
        )

    path = "Matched neighbour" if placing.two_graphs else "Connecting path"
    keys = [
        (strongest, "Wider: more attention", Stroke(NO_EFFECT, 7)),
        (max(effects), f"Raises the score, by up to {max(effects):.3g}", Stroke(RAISES, 3)),
        (min(effects), f"Lowers it, by up to {-min(effects):.3g}", Stroke(LOWERS, 3)),
        (facts, "Little or no effect", Stroke(NO_EFFECT, 3)),
        (shown.two_hop_edges, "Two hops", Stroke(NEUTRAL, 2, "dashed")),
        (on_paths and not flows, path, Stroke(NEUTRAL, halo=True)),
    ]
    placing.figure.legend |= {label: sample for is_drawn, label, sample in keys if is_drawn}


def draw_pairs(figure: Figure, pairs: Sequence[NeighbourPair], weakest: float) -> None:
    for pair in pairs:
        if pair.attention >= weakest:
            ends = f"source:{pair.source}", f"target:{pair.target}"
            stroke = Stroke(BRIDGE, 8 * pair.attention)
            data: GraphmlData = {"kind": "cross-graph", "attention": pair.attention}
            figure.lines.append(Line(*ends, stroke, wording.pair_attention(pair), data=data))
            figure.legend["NMN's cross-graph attention"] = Stroke(BRIDGE, 4)


def _draw_removed(placing: Placing, facts: Sequence[Fact]) -> None:
    for fact in facts:
        # A fact does not say which graph it is in, but its entities' places do.
        graphs = [[end for end in (fact.head, fact.tail) if placing.node(at, end)] for at in (0, 1)]
        at = int(len(graphs[1]) > len(graphs[0]))
        if graphs[at]:
            placing.add_beside(at, graphs[at][0], fact)
            tooltip = f"{wording.fact(fact)}\nRemoved. Click to put it back."
            click = {"restore": names_of(fact)}
            data = {"kind": "removed", "relation": fact.relation}
            placing.figure.lines.append(
                Line(*placing.ends(at, fact), REMOVED, tooltip, "removed", True, click, data)
            )
            placing.figure.legend["Removed"] = REMOVED


def _measures(edge: Edge | TwoHopEdge) -> GraphmlData:
    return {"side": edge.side, "attention": edge.attention, "effect": edge.effect}
