"""What the API answers with. Entities and relations are given by id, with labels beside them."""

from dataclasses import dataclass, fields
from typing import Any

import pandas as pd

from ..metrics import Metrics


def frame_of(row_type: Any, rows: list[Any]) -> pd.DataFrame:
    return pd.DataFrame([vars(row) for row in rows], columns=[column.name for column in fields(row_type)])


@dataclass(frozen=True)
class Completion:
    head: str
    tail: str
    label: str  # of the entity that was asked for
    rank: int
    score: float
    known: bool  # the user's data holds the fact, in any split
    held_out: bool  # known, but neither trained on nor read by the model


@dataclass(frozen=True)
class Completions:
    ranker: str
    relation: str | None  # the one asked for, or else the one that all the references share
    references: list[tuple[str, str]]
    completions: list[Completion]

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
    known: bool  # the user's links hold the pair, in any split


@dataclass(frozen=True)
class Matches:
    ranker: str
    matches: list[Match]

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
class Evaluation:
    protocol: Protocol
    results: dict[str, Metrics]  # by ranker
    open_setting: "Evaluation | None" = None  # for alignment: against every target entity

    @classmethod
    def from_json(cls, stored: dict[str, Any] | None) -> "Evaluation | None":
        if stored is None:
            return None
        return cls(Protocol(**stored["protocol"]), stored["results"], cls.from_json(stored["open_setting"]))

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame.from_dict(self.results, orient="index").rename_axis("ranker")
