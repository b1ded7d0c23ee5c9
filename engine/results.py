"""What the API answers with. Entities and relations are given by id, with labels beside them."""

from dataclasses import dataclass, field, fields
from typing import Any

import pandas as pd

from .graph.graph import Fact


def frame_of(row_type: Any, rows: list[Any]) -> pd.DataFrame:
    return pd.DataFrame([vars(row) for row in rows], columns=[column.name for column in fields(row_type)])


@dataclass(frozen=True)
class Completion:
    head: str
    relation: str | None  # None for one that is known only by its references
    tail: str
    label: str  # of the entity, or the relation, that was asked for
    rank: int
    score: float
    confidence: float | None  # the calibrated chance that it is a missing fact; None if read, or an example
    known: bool  # the user's data holds the fact, in any split
    held_out: bool  # known, but neither trained on nor read by the model
    ranks: dict[str, int]  # under each ranker
    model_part: float | None  # how much of a `combined` score comes from the paper's network
    reason: str  # a path that the score leans on, or else how usual an answer it is; empty far down a list
    contributions: dict[str, float] = field(default_factory=dict)  # to a `combined` score, by scorer
    wrong: bool = False  # the pair was given as a wrong example
    head_label: str = ""
    relation_label: str | None = None
    tail_label: str = ""
    shortlist: int | None = None  # if given, a slow ranker's rank is among only so many likely candidates


@dataclass(frozen=True)
class Rule:
    """A relation path that joins example pairs: the references, or a sample of the relation's facts."""

    path: str
    support: int  # the examples that it joins
    examples: int  # that it was tried on
    wrong: int  # the wrong examples that it joins
    confidence: float  # of the answers that it gives the examples' heads, the share that are examples
    words: str = ""  # the path as a sentence about a fact's head A and tail B: "X borders A and exports B"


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
class CheckedFact(Fact):
    confidence: float  # the chance that it is true
    known: bool  # the user's data holds it
    reason: str  # empty far down a long list
    instead: str | None = None  # the tail that the model would give, with this fact hidden
    instead_label: str | None = None


@dataclass(frozen=True)
class Checks:
    facts: list[CheckedFact]  # the least likely first
    checked: int  # how many facts were judged, of which those are the first
    notes: list[str]
    unjudged: list[tuple[str, str, str]] = field(default_factory=list)  # claims with an unknown name

    def to_frame(self) -> pd.DataFrame:
        return frame_of(CheckedFact, self.facts)


@dataclass(frozen=True)
class Similar:
    id: str
    label: str
    likeness: float  # from 0 to 1. For NMN, it is a candidate in the other graph, and this is its confidence.


@dataclass(frozen=True)
class EntityProfile:
    id: str
    label: str
    names: list[str]  # other than the label
    types: list[str]
    attributes: dict[str, list[str]]
    facts: list[Fact]  # by relation
    similar: list[Similar]
    suggestions: list[CheckedFact] = field(default_factory=list)  # KBGAT: what it probably lacks
    doubtful: list[CheckedFact] = field(default_factory=list)  # KBGAT
    notes: list[str] = field(default_factory=list)
    graph: str | None = None  # NMN: source or target

    def to_frame(self) -> pd.DataFrame:
        return frame_of(Fact, self.facts)
