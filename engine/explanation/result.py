"""An explanation: one result type for the three models."""

from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from ..graph.graph import Fact
from ..results import frame_of


@dataclass(frozen=True)
class Edge(Fact):
    """A stored fact that one of the two entities reads, or that lies on a path between them."""

    side: str  # head or tail; source or target; path, if only a path uses it; opened, around another entity
    # The last layer's, as the mean of its heads; or, where attention flows, the sum of all layers'.
    attention: float | None  # None for a ranker without attention
    effect: float | None  # the score with the fact, minus the score without it; None with `attention_only`
    layers: list[list[float]]  # attention by layer, then by head


@dataclass(frozen=True)
class TwoHopEdge:
    side: str
    first: Fact
    second: Fact
    middle: str
    middle_label: str
    attention: float
    effect: float | None  # the second fact's
    layers: list[list[float]]


@dataclass(frozen=True)
class Path:
    words: str
    facts: list[Fact]
    attention: float | None = None  # its share of the answer's, if it is the path network's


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
class Opened:
    """More facts, around an entity that was asked for. Their attention is that entity's own."""

    entity: str
    label: str
    graph: str | None  # NMN: source or target
    edges: list[Edge]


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
class ComparedField:
    """What a source and a target say in one respect, such as their names or their prices."""

    name: str
    source: list[str]
    target: list[str]
    share: float | None = None  # what it adds to the score; None if it is not weighed by itself
    is_attribute: bool = False  # so that `without_attributes` takes its name


@dataclass(frozen=True)
class Candidate:
    entity: str
    label: str
    rank: int
    score: float


@dataclass(frozen=True)
class Decisive:
    """Facts whose removal costs the answer its rank, none of them to spare. Empty if none were found."""

    facts: list[Fact]
    rank: int  # without them
    score: float
    overtaken_by: Candidate | None
    facts_tried: int
    limit: int  # the search gives up at this many removals


@dataclass(frozen=True)
class AttentionTest:
    """How far the score falls without the most attended facts, and without as many others."""

    facts: list[Fact]
    fall_by_attention: float
    fall_by_effect: float
    falls_at_random: list[float]  # each draw takes as many of each entity's facts as attention took
    verdict: Literal["better than random", "no better than random", "too few facts"]


@dataclass(frozen=True)
class Explanation:
    ranker: str
    score: float
    rank: int | None  # None with `attention_only`
    sides: list[Side]
    edges: list[Edge]
    two_hop_edges: list[TwoHopEdge] = field(default_factory=list)  # KBGAT
    references: list[Reference] = field(default_factory=list)  # FSRL
    neighbour_pairs: list[NeighbourPair] = field(default_factory=list)  # NMN
    score_parts: dict[str, float] = field(default_factory=dict)  # that add up to the score
    paths: list[Path] = field(default_factory=list)  # combined, evidence and pathnet
    removed: list[Fact] = field(default_factory=list)
    opened: list[Opened] = field(default_factory=list)
    rivals: list[Candidate] = field(default_factory=list)  # the best answers, and those next to this one
    decisive: Decisive | None = None  # if asked for
    test: AttentionTest | None = None  # if asked for; None for a ranker without attention
    contributions: dict[str, float] = field(default_factory=dict)  # to a `combined` completion, by scorer
    fields: list[ComparedField] = field(default_factory=list)  # NMN, for entities with attributes or synonyms
    removed_attributes: list[str] = field(default_factory=list)
    attention_flows: bool = False  # it is the path network's, and so belongs to this question and this answer
    rank_among_new: int | None = None  # with the known answers left out; None if it is one, or for a match

    def to_frame(self) -> pd.DataFrame:
        return frame_of(Edge, self.edges)
