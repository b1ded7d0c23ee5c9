"""What the API answers with. Entities and relations are given by id, with labels beside them."""

from dataclasses import dataclass, field, fields
from typing import Any

import pandas as pd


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
    confidence: float | None  # KBGAT: the calibrated chance that it is a missing fact; None if it is read
    known: bool  # the user's data holds the fact, in any split
    held_out: bool  # known, but neither trained on nor read by the model
    ranks: dict[str, int]  # under each ranker
    model_part: float | None  # how much of a `combined` score comes from the paper's network
    reason: str  # the most attended path, or else the best plain evidence; empty far down a long list
    contributions: dict[str, float] = field(default_factory=dict)  # to a `combined` score, by scorer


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
