"""Reading the known pairs between two graphs."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from .graph import Graph, GraphPair, Part
from .table import LINK_COLUMNS, Reader


def read_links(
    reader: Reader,
    source: Graph,
    target: Graph,
    files: Mapping[Part, Path],
    aliases: Sequence[Mapping[str, str]] = ({}, {}),
) -> GraphPair:
    """One-to-one links, by id or unique label. A pair that two files list stays in the first one's part."""
    sides = {"first": source.entities, "second": target.entities}
    part_of: dict[tuple[int, int], Part] = {}
    taken: tuple[set[int], set[int]] = (set(), set())
    for part, file in files.items():
        for line, names in reader.table(file, LINK_COLUMNS):
            found = [
                entities.matches(alias.get(name, name))
                for entities, alias, name in zip(sides.values(), aliases, names, strict=True)
            ]
            unclear = [
                f"{name!r} names {'several entities' if numbers else 'no entity'} of the {side} graph"
                for side, name, numbers in zip(sides, names, found, strict=True)
                if len(numbers) != 1
            ]
            if unclear:
                reader.skip(file, line, " and ".join(unclear))
                continue
            pair = (found[0][0], found[1][0])
            if pair in part_of:
                if part_of[pair] == part:
                    reader.skip(file, line, "it repeats an earlier link")
            elif pair[0] in taken[0] or pair[1] in taken[1]:
                reader.skip(file, line, "an earlier link gives one of its entities another partner")
            else:
                part_of[pair] = part
                taken[0].add(pair[0])
                taken[1].add(pair[1])
    pairs = sorted(part_of)
    parts = np.array([part_of[pair] for pair in pairs], np.int64)
    return GraphPair(source, target, np.array(pairs, np.int64).reshape(-1, 2), parts)
