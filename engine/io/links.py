"""Reading the known pairs between two graphs."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..graph.graph import Graph, GraphPair, Part
from ..graph.vocabulary import Vocabulary
from .inputs import File
from .mappings import read_decisions
from .reader import Reader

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
) -> GraphPair:
    """One-to-one links, by id or unique label. A pair that two files list stays in the first one's part.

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
    for pair, other, label in _contradictions(sides, listed):
        if part_of.pop(pair, None) is not None:
            here, there = listed[pair], listed[other]
            place = f"line {there.line}" + ("" if there.file == here.file else f" of {there.file.name}")
            reader.skip(here.file, here.line, f"{place} gives {label!r} another partner")
    reader.skipped[first_skipped:] = sorted(reader.skipped[first_skipped:], key=lambda at: (at.file, at.line))
    pairs = sorted(part_of)
    parts = np.array([part_of[pair] for pair in pairs], np.int64)
    return GraphPair(source, target, np.array(pairs, np.int64).reshape(-1, 2), parts)


def _contradictions(
    sides: Sequence[Vocabulary], pairs: Collection[_LinkLine]
) -> Iterator[tuple[_LinkLine, _LinkLine, str]]:
    """A pair, another that shares an entity with it, and that entity's label."""
    for at, side in enumerate(sides):
        first_of: dict[int, _LinkLine] = {}
        for pair in pairs:
            if (first := first_of.setdefault(pair[at], pair)) != pair:
                yield first, pair, side.labels[pair[at]]
                yield pair, first, side.labels[pair[at]]
