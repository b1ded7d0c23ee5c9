"""Reading a user's data, which need not wait for torch."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Unpack

from ..errors import LinkLensError, memory_reported
from ..graph.vocabulary import Vocabulary, tidy
from ..io.dataset import Report
from ..io.layouts import read_dataset
from ..io.pair_columns import PAIR_PARTS, pair_header
from ..io.preview import preview
from ..io.profile import surveyed
from ..io.reader import ColumnRole, Reader
from ..io.sources import Data, ReadingOptions, Sources

__all__ = ["inspect", "pasted_entities", "pasted_pairs", "preview", "read", "tidy"]


def inspect(*data: Data, **reading: Unpack[ReadingOptions]) -> Report:
    """Read the data as `train` would. Say what was read and skipped, and which models it suits.

    `data` is one graph or two: each a file, a benchmark's folder, a DataFrame or a networkx graph. `links`
    has known pairs between two graphs. `nodes` is a table of entities beside a table of edges, `labels` one
    of id and label, and `language` that of RDF labels; two graphs may have one each.

    The rest is guessed unless given: the `separator`, the `header`'s line (0 for none), the `sheet`, and the
    `columns` of head, relation and tail. `records=True` reads each row as an entity. `id`, `name`,
    `synonyms`, `type`, `attribute`, `link` and `ignore` give its columns those roles, and `list_separator`
    splits a cell into items. Name a column by its heading, or by its number from 1.

        engine.inspect("papers.csv", name="title", link=["authors", "venue"]).columns
    """
    return read(Sources.of(data, **reading))[0]


@memory_reported("Use a part of the data")
def read(sources: Sources) -> tuple[Report, Mapping[object, list[ColumnRole]]]:
    """The report, and what became of each file's columns, by its path."""
    dataset = read_dataset(sources)
    return surveyed(dataset), dataset.columns


def pasted_pairs(text: str, entities: Vocabulary) -> list[tuple[str, str]]:
    """Pairs of ids, from two columns or from lines such as `Japan → Japanese`. One bad line refuses all."""
    reader = Reader()
    lines = [_with_tab(line, entities) for line in text.splitlines()]
    file = Path("The pasted text")
    try:
        header = pair_header(reader, file, grid := reader.grid(file, len(PAIR_PARTS), "\n".join(lines)))
    except LinkLensError as error:  # which asks for the columns, and a paste has nowhere to choose them
        first = next((number for number, line in enumerate(lines, 1) if line.strip()), None)
        raise _no_pair(first) from error
    needed = dict(zip(PAIR_PARTS, header.positions, strict=True))
    rows = list(reader.complete_rows(file, reader.body(file, grid, header), needed))
    if reader.skipped or not rows:
        raise _no_pair(reader.skipped[0].line if reader.skipped else None)
    return [(_find(head, line, entities), _find(tail, line, entities)) for line, (head, tail) in rows]


def pasted_entities(text: str, entities: Vocabulary) -> tuple[list[str], list[str]]:
    """The ids of the entities that the text names, one on each line; and why other lines name none."""
    found, problems = [], []
    for line, name in enumerate(text.splitlines(), 1):
        try:
            found += [_find(name.strip(), line, entities)] if name.strip() else []
        except LinkLensError as error:
            problems.append(str(error))
    return list(dict.fromkeys(found)), problems


def _with_tab(line: str, entities: Vocabulary) -> str:
    """A name may hold a dash, so a dash parts a pair only where it stands beside a known name."""
    if "\t" in (line := re.sub(r" *(→|->) *", "\t", line)):
        return line
    splits = [(line[: dash.start()], line[dash.end() :]) for dash in re.finditer(" +[-–—] +", line)]
    known = [sum(bool(entities.matches(name)) for name in split) for split in splits]
    return "\t".join(splits[known.index(max(known))]) if any(known) else line


def _no_pair(line: int | None) -> LinkLensError:
    cause = "There is no pair to add." if line is None else f"Line {line} is no pair."
    return LinkLensError(cause, "Write each pair on a line of its own, all alike, as head → tail.")


def _find(name: str, line: int, entities: Vocabulary) -> str:
    try:
        return entities.identify(name)
    except LinkLensError as error:
        raise LinkLensError(f"Line {line}: " + error.cause, error.remedy) from error
