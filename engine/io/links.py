"""Reading the known pairs between two graphs."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..errors import LinkLensError, Message
from ..graph.decision import SEVERAL, Cardinality
from ..graph.graph import Graph, GraphPair, Numbers, Part
from ..graph.vocabulary import Vocabulary
from .inputs import File
from .mappings import read_decisions
from .reader import Reader, SkippedLine
from .sources import Reading

_LinkLine = tuple[int, int]


class _Listing(NamedTuple):
    part: Part
    file: File
    line: int


def read_links(
    reader: Reader,
    source: Graph,
    target: Graph,
    files: Mapping[Part, File],
    dataset: str = "",
    aliases: Sequence[Mapping[str, str]] = ({}, {}),
    cardinality: Cardinality = "one-to-one",
) -> GraphPair:
    """The links, by id or unique label. A pair that two files list stays in the first one's part.

    Links that contradict each other are all left out: keeping the first would let the order of rows decide.
    """
    sides = (source.entities.matchable, target.entities.matchable)
    listed: dict[_LinkLine, _Listing] = {}
    first_skipped = len(reader.skipped)
    for part, file in files.items():
        decisions = read_decisions(reader, file, sides, dataset, aliases).decisions
        if others := sum(decision.verdict != "accepted" for _, decision in decisions):
            reader.notes.append(f"Only accepted pairs are links. Other decisions in {file.name}: {others:,}.")
        for line, decision in decisions:
            if decision.verdict != "accepted" or decision.target is None:
                continue
            here = _Listing(part, file, line)
            first = listed.setdefault((sides[0].find(decision.source), sides[1].find(decision.target)), here)
            if first != here and first.part == part:
                reader.skip(file, line, f"it repeats line {first.line}")
    part_of = {pair: listing.part for pair, listing in listed.items()}
    for pair, other, label in _contradictions(sides, listed, SEVERAL[cardinality]):
        if part_of.pop(pair, None) is not None:
            here, there = listed[pair], listed[other]
            place = f"line {there.line}" + ("" if there.file == here.file else f" of {there.file.name}")
            reader.skip(here.file, here.line, f"{place} gives {label!r} another partner")
    if len(part_of) < len(listed):
        setting = Message(
            "--set cardinality=one-to-many, or many-to-one.", page="another choice under Partners."
        )
        reader.notes.append("If an entity may have several partners, train with " + setting)
    reader.skipped[first_skipped:] = sorted(reader.skipped[first_skipped:], key=lambda at: (at.file, at.line))
    pairs = sorted(part_of)
    parts = np.array([part_of[pair] for pair in pairs], np.int64)
    return GraphPair(source, target, np.array(pairs, np.int64).reshape(-1, 2), parts)


def read_gold(
    pair: GraphPair, file: File, encoding: str | None, dataset: str
) -> tuple[Numbers, list[SkippedLine]]:
    """All of a file's true pairs, in the joint numbering, one to one or not; and its unusable lines."""
    reader, sides = Reader(Reading(encoding)), (pair.sources, pair.targets)
    decisions = (decision for _, decision in read_decisions(reader, file, sides, dataset).decisions)
    true = {
        (sides[0].find(each.source), pair.offset + sides[1].find(each.target))
        for each in decisions
        if each.verdict == "accepted" and each.target is not None
    }
    if not true:
        last = "".join(f" Line {line.line}: {line.reason}." for line in reader.skipped[-1:])
        raise LinkLensError(
            f"{file.name} holds no pair of this model's entities.{last}", "Give a table of source and target."
        )
    return np.array(sorted(true), np.int64), reader.skipped


def _contradictions(
    sides: Sequence[Vocabulary], pairs: Collection[_LinkLine], several: Sequence[bool]
) -> Iterator[tuple[_LinkLine, _LinkLine, str]]:
    """A pair, another that shares an entity with it, and that entity's label."""
    for at, side in enumerate(sides):
        first_of: dict[int, _LinkLine] = {}
        for pair in () if several[at] else pairs:
            if (first := first_of.setdefault(pair[at], pair)) != pair:
                yield first, pair, side.labels[pair[at]]
                yield pair, first, side.labels[pair[at]]
