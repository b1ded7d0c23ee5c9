"""What the API answers with. Entities and relations are given by id, with labels beside them."""

from dataclasses import dataclass, field, fields
from typing import Any

import pandas as pd

from ..metrics import Metrics


def frame_of(row_type: Any, rows: list[Any]) -> pd.DataFrame:
    return pd.DataFrame([vars(row) for row in rows], columns=[column.name for column in fields(row_type)])


@dataclass(frozen=True)
class Fact:
    head: str
    relation: str
    tail: str
    head_label: str
    relation_label: str
    tail_label: str


@dataclass(frozen=True)
class Completion:
    head: str
    relation: str | None  # None for one that is known only by its references
    tail: str
    label: str  # of the entity, or the relation, that was asked for
    rank: int
    score: float
    confidence: float | None  # KBGAT: the calibrated chance that it is a missing fact; None if it is read
    known: bool  # the user's data holds the fact, in any split
    held_out: bool  # known, but neither trained on nor read by the model
    ranks: dict[str, int]  # under each ranker
    model_part: float | None  # how much of a `combined` score comes from the paper's model
    reason: str  # the best plain evidence, whichever ranker is in use; empty far down a long list


@dataclass(frozen=True)
class Rule:
    """A relation path that joins example pairs: the references, or a sample of the relation's facts."""

    path: str
    support: int  # the examples that it joins
    examples: int  # that it was tried on
    wrong: int  # the wrong examples that it joins
    confidence: float  # of the answers that it gives the examples' heads, the share that are examples


@dataclass(frozen=True)
class Completions:
    ranker: str
    relation: str | None  # the one asked for, or else the one that all the references share
    name: str | None  # what new facts go under: the relation asked for, or else the saved one's name
    references: list[tuple[str, str]]
    completions: list[Completion]
    rules: list[Rule]
    notes: list[str]  # what a reader should know before trusting these answers

    def to_frame(self) -> pd.DataFrame:
        return frame_of(Completion, self.completions)


@dataclass(frozen=True)
class Match:
    source: str
    target: str
    source_label: str
    target_label: str
    rank: int
    score: float
    confidence: float  # the chance that the pair is right, calibrated on validation links
    margin: float  # the score's lead over the best other candidate; below 0 for all but the first
    no_counterpart: float  # the chance that none of the entity's candidates is right
    known: bool  # the user's links hold the pair, in any split
    score_parts: dict[str, float]  # that add up to a `combined` score


@dataclass(frozen=True)
class Matches:
    ranker: str
    reverse: bool  # sources were ranked for targets
    matches: list[Match]
    notes: list[str]  # what a reader should know before trusting these answers

    def to_frame(self) -> pd.DataFrame:
        return frame_of(Match, self.matches)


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
    by_relation: list[RelationResult] = field(default_factory=list)  # KBGAT
    mistakes: list[Mistake] = field(default_factory=list)  # KBGAT; the worst first
    confidence: dict[str, Metrics] = field(default_factory=dict)  # the open setting's, by ranker
    explanations: dict[str, Metrics] = field(default_factory=dict)  # by ranker, if asked for

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame.from_dict(self.results, orient="index").rename_axis("ranker")
