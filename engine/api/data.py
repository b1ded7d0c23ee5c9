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
    table = "\n".join(re.sub(r" *(→|->) *", "\t", line) for line in text.splitlines())
    file = Path("The pasted text")
    header = pair_header(reader, file, grid := reader.grid(file, len(PAIR_PARTS), table))
    needed = dict(zip(PAIR_PARTS, header.positions, strict=True))
    rows = list(reader.complete_rows(file, reader.body(file, grid, header), needed))
    if reader.skipped or not rows:
        cause = f"Line {reader.skipped[0].line} is no pair" if reader.skipped else "There is no pair to add"
        raise LinkLensError(f"{cause}.", "Write each pair on a line of its own, all alike, as head → tail.")
    return [(_find(head, line, entities), _find(tail, line, entities)) for line, (head, tail) in rows]


def pasted_entities(text: str, entities: Vocabulary) -> list[str]:
    """The ids of the entities that the text names, one on each line."""
    lines = enumerate(text.splitlines(), 1)
    return list(dict.fromkeys(_find(name.strip(), line, entities) for line, name in lines if name.strip()))


def _find(name: str, line: int, entities: Vocabulary) -> str:
    try:
        return entities.identify(name)
    except LinkLensError as error:
        raise LinkLensError(f"Line {line}: " + error.cause, error.remedy) from error
