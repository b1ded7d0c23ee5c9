"""The figure under a review card: two neighbourhoods, joined by matched pairs and NMN's attention."""

from collections.abc import Sequence

from linklens.engine.api.results import Agreement, NeighbourPair

from ... import wording
from ..explain.subgraphs import draw_pairs
from ..figures.figure import Figure, Line, Node, Stroke
from ..figures.palette import CONFIRMED, NEUTRAL, SIDE_COLOURS

CENTRES, NEIGHBOURS = (-510, 510), (-160, 160)
WEAKEST_PAIR_DRAWN = 0.25  # fainter ones would hide the matched pairs
SIDES = ("source", "target")


def figure(
    ends: Sequence[str],
    labels: Sequence[str],
    sampled: Sequence[NeighbourPair],
    agreeing: Sequence[Agreement],
    confirmed: int,
) -> Figure:
    drawn = Figure(" ↔ ".join(labels))
    for at, side in enumerate(SIDES):
        drawn.add(f"{side}:{ends[at]}", Node(labels[at], CENTRES[at], SIDE_COLOURS[at], main=True))
    # Strongest first, so that neighbours that match tend to face each other.
    by_attention = sorted(sampled, key=lambda pair: -pair.attention * pair.reverse_attention)
    pairs: list[Agreement | NeighbourPair] = [*agreeing, *by_attention]
    for pair in pairs:
        for at, side in enumerate(SIDES):
            key, relations = f"{side}:{getattr(pair, side)}", getattr(pair, f"{side}_relations")
            if key not in drawn.nodes:
                drawn.add(key, Node(getattr(pair, f"{side}_label"), NEIGHBOURS[at], SIDE_COLOURS[at]))
                line = Line(
                    f"{side}:{ends[at]}", key, Stroke(SIDE_COLOURS[at], 1), ", ".join(relations), relations[0]
                )
                drawn.lines.append(line)
    drawn.settle(compact=True)
    for match in agreeing:
        label, meaning, stroke = (
            ("confirmed", "Confirmed pair: a seed, or accepted", Stroke(CONFIRMED, 3))
            if match.confirmed
            else ("proposed", "Proposed pair", Stroke(NEUTRAL, 1.5, "dashed"))
        )
        tooltip = f"{match.source_label} ↔ {match.target_label}"
        drawn.lines.append(Line(f"source:{match.source}", f"target:{match.target}", stroke, tooltip, label))
        drawn.legend[meaning] = stroke
    draw_pairs(drawn, sampled, WEAKEST_PAIR_DRAWN)
    drawn.caption = [
        f"{wording.count(confirmed, 'confirmed pair')} among their neighbours. "
        + (
            "Shown: the most telling pairs, and what NMN sampled."
            if sampled
            else "One of the two has no neighbours."
        )
    ]
    return drawn
