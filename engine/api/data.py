"""Reading a user's data, which need not wait for torch."""

from collections.abc import Mapping
from typing import Unpack

from ..errors import memory_reported
from ..graph.vocabulary import tidy
from ..io.dataset import Report
from ..io.layouts import read_dataset
from ..io.pasted import pasted_entities, pasted_pairs
from ..io.preview import preview
from ..io.profile import surveyed
from ..io.reader import ColumnRole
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
