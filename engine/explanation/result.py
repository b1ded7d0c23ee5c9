"""An explanation: one result type for the three models."""

from dataclasses import dataclass, field

import pandas as pd

from ..ranking.results import Fact, frame_of


@dataclass(frozen=True)
class Edge(Fact):
    """A stored fact that one of the two entities reads, or that lies on a path between them."""

    side: str  # head or tail; source or target; or path, for a fact that only a path uses
    attention: float | None  # the last layer's, as the mean of its heads; None for a ranker without attention
    effect: float  # the score with the fact, minus the score without it
    layers: list[list[float]]  # attention by layer, then by head


@dataclass(frozen=True)
class TwoHopEdge:
    side: str
    first: Fact
    second: Fact
    attention: float
    layers: list[list[float]]


@dataclass(frozen=True)
class Path:
    words: str
    facts: list[Fact]


@dataclass(frozen=True)
class Side:
    """One of the two entities, and how much of what it reads is in the explanation."""

    side: str
    entity: str
    label: str
    facts_read: int
    facts_shown: int
    attention_shown: float | None  # by its facts and its two-hop edges together


@dataclass(frozen=True)
class Reference:
    head: str
    tail: str
    head_label: str
    tail_label: str
    weight: float  # FSRL's β


@dataclass(frozen=True)
class NeighbourPair:
    """A sampled neighbour of the source and one of the target, with NMN's attention between them."""

    source: str
    target: str
    source_label: str
    target_label: str
    attention: float  # the source neighbour's, over the target's sample
    reverse_attention: float
    source_relations: list[str]  # the labels of the relations that join the source to its neighbour
    target_relations: list[str]


@dataclass(frozen=True)
class Explanation:
    ranker: str
    score: float
    rank: int
    sides: list[Side]
    edges: list[Edge]
    two_hop_edges: list[TwoHopEdge] = field(default_factory=list)  # KBGAT
    references: list[Reference] = field(default_factory=list)  # FSRL
    neighbour_pairs: list[NeighbourPair] = field(default_factory=list)  # NMN
    score_parts: dict[str, float] = field(default_factory=dict)  # that add up to the score
    paths: list[Path] = field(default_factory=list)  # combined

    def to_frame(self) -> pd.DataFrame:
        return frame_of(Edge, self.edges)
