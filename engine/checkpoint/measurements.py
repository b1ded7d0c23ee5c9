"""What is measured of a model while it trains and afterwards."""

from dataclasses import dataclass, field

import pandas as pd

from ..graph.graph import Fact
from ..metrics import Metrics


@dataclass(frozen=True)
class Validation:
    """A point on the learning curve."""

    stage: str
    step: int
    seconds: float
    loss: float
    score: float


@dataclass(frozen=True)
class Protocol:
    description: str
    queries: int
    unseen_queries: int  # those with an entity that has no training fact; they are ranked like the rest
    shots: int | None = None
    max_candidates: int | None = None

    def __str__(self) -> str:
        return f"{self.description} {self.queries:,} queries, {self.unseen_queries:,} with an unseen entity."


@dataclass(frozen=True)
class RelationResult:
    relation: str
    label: str
    queries: int
    results: dict[str, Metrics]  # by ranker


@dataclass(frozen=True)
class Mistake(Fact):
    """A test fact that the default ranker put far down."""

    for_heads: bool  # the head was asked for
    ranks: dict[str, float]  # filtered, by ranker
    instead: str  # the wrong answer that came first
    instead_label: str


@dataclass(frozen=True)
class Evaluation:
    protocol: Protocol
    results: dict[str, Metrics]  # by ranker
    open_setting: "Evaluation | None" = None  # for alignment: against every target entity
    by_relation: list[RelationResult] = field(default_factory=list)  # KBGAT and FSRL
    mistakes: list[Mistake] = field(default_factory=list)  # KBGAT; the worst first
    confidence: dict[str, Metrics] = field(default_factory=dict)  # the open setting's, by ranker
    explanations: dict[str, Metrics] = field(default_factory=dict)  # by ranker, if asked for
    # The open setting's precision, recall and f1 at confidence 0.5, by ranker. 0.1.0 stored none.
    matches: dict[str, Metrics] = field(default_factory=dict)
    unmeasured: list[str] = field(default_factory=list)  # KBGAT: the relations that no test fact has

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame.from_dict(self.results, orient="index").rename_axis("ranker")
