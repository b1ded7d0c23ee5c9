"""What reading a user's data gives: the graph or graphs, and a report on the reading."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import pandas as pd

from ..errors import LinkLensError, Message, flagged
from ..graph.decision import FactVerdicts
from ..graph.graph import Fact, Graph, GraphPair
from .reader import ColumnRole, SkippedLine

SKIPPED_LINES_WARNED_OF = 10


@dataclass(frozen=True)
class DegreeBand:
    """How many entities have from `least` to `most` facts."""

    least: int
    most: int
    entities: int


@dataclass(frozen=True)
class Suitability:
    model: str
    suits: Literal["well", "poorly", "no"]
    reason: str


@dataclass(frozen=True)
class Entity:
    id: str
    label: str
    names: list[str]  # other than the label
    types: list[str]
    attributes: dict[str, list[str]]


@dataclass(frozen=True)
class Report:
    """What was read, and what was skipped. For two graphs, the counts are their sums."""

    name: str
    layout: str
    entities: int
    relations: int
    triples: int
    links: int
    duplicates: int
    skipped: list[SkippedLine]
    notes: list[str]
    near_duplicates: list[list[str]] = field(default_factory=list)  # ids that may mean the same
    degrees: list[DegreeBand] = field(default_factory=list)
    suits: list[Suitability] = field(default_factory=list)
    types: dict[str, int] = field(default_factory=dict)  # how many entities have each
    attributes: dict[str, int] = field(default_factory=dict)  # likewise
    columns: list[ColumnRole] = field(default_factory=list)  # of every table
    sample_facts: list[Fact] = field(default_factory=list)  # a few of each graph, as they were read
    sample_entities: list[Entity] = field(default_factory=list)

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame([vars(line) for line in self.skipped], columns=["file", "line", "reason"])


def warnings_of(report: Report) -> list[str]:
    if not report.skipped:
        return report.notes
    shown = report.skipped[:SKIPPED_LINES_WARNED_OF]
    lines = [f"  {line.file}, line {line.line}: " + line.reason for line in shown]
    if len(shown) < len(report.skipped):
        lines.append(Message("  `linklens inspect` lists the rest.", page="  The rest are not listed."))
    return [f"Lines skipped: {len(report.skipped):,}.", *lines, *report.notes]


@dataclass(frozen=True)
class NameSources:
    """What alignment may read beside the labels."""

    translations: dict[str, str] = field(default_factory=dict)  # by source identifier
    vector_file: Path | None = None
    vector_rows: list[int] = field(default_factory=list)  # each entity's row in that file
    encoding: str | None = None  # of the user's files, and so of their vector file


@dataclass(frozen=True)
class Dataset:
    content: Graph | GraphPair
    report: Report
    names: NameSources = field(default_factory=NameSources)
    verdicts: FactVerdicts = field(default_factory=FactVerdicts)  # from the app; they apply after the split
    columns: Mapping[object, list[ColumnRole]] = field(default_factory=dict)  # by each source's path

    def graph_for(self, model: str) -> Graph:
        if isinstance(self.content, GraphPair):
            raise LinkLensError(
                f"{model} trains on one graph, and this is two.", "Give one file, or train nmn."
            )
        if not (len(self.content.facts) or self.verdicts.accepted):
            raise LinkLensError(
                f"{model} learns from facts, and this data has none.",
                flagged("Make a column of categories or lists a link", "--link")
                + ", or match it against a second table with nmn.",
            )
        return self.content

    def pair_for(self, model: str) -> GraphPair:
        if isinstance(self.content, Graph):
            remedy = Message("Give LEFT RIGHT --links PAIRS, or an alignment folder.", page="Import two.")
            raise LinkLensError(f"{model} aligns two graphs, not one.", remedy)
        return self.content
