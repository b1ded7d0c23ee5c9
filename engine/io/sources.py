"""The files of a dataset, and how a user wants each one read."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Protocol, Self, TypedDict, get_args, runtime_checkable

import pandas as pd

from ..errors import LinkLensError, UsageError, require_at_least
from ..graph.decision import Cardinality
from .inputs import InMemory

Location = str | os.PathLike[str]


@runtime_checkable
class Network(Protocol):
    """A networkx graph, told without importing networkx."""

    def is_multigraph(self) -> bool: ...


Data = Location | pd.DataFrame | Network
ColumnKeys = str | int | Sequence[str | int]  # by heading, or by number from 1
RoleName = Literal["id", "name", "synonyms", "type", "attribute", "link", "ignored"]  # of a column of records
# The option that gives a column each role.
ROLE_OPTIONS: dict[RoleName, str] = {role: role for role in get_args(RoleName)} | {"ignored": "ignore"}


class ReadingOptions(TypedDict, total=False):
    """The options for reading data, as the public calls take them."""

    links: Data | None
    labels: Data | Sequence[Data]
    nodes: Data | Sequence[Data]
    encoding: str | None
    separator: str | None
    header: int | None
    columns: Sequence[str | int]
    sheet: str | None
    language: str | Sequence[str]
    records: bool
    id: ColumnKeys
    name: ColumnKeys
    synonyms: ColumnKeys
    type: ColumnKeys
    attribute: ColumnKeys
    link: ColumnKeys
    ignore: ColumnKeys
    list_separator: str | None


@dataclass(frozen=True)
class Reading:
    """What is left out is guessed, except that text is UTF-8."""

    encoding: str | None = None
    separator: str | None = None
    header: int | None = None  # its line, or 0 for none
    columns: Sequence[str] = ()  # of a head, a relation and a tail
    sheet: str | None = None
    language: str | None = None  # of RDF labels
    records: bool = False  # each row is an entity, whatever the header says
    roles: Mapping[str, RoleName] = field(default_factory=dict)  # by column, for each table that has it
    list_separator: str | None = None  # between the items in one cell


@dataclass(frozen=True)
class Source:
    path: Path | InMemory
    reading: Reading = field(default_factory=Reading)

    @classmethod
    def of(cls, data: Data, reading: Reading, name: str) -> Self:
        """Messages call it `name`, unless it is a file or a graph with a name."""
        if isinstance(data, str | os.PathLike):
            return cls(Path(data), reading)
        if isinstance(data, pd.DataFrame):
            return cls(InMemory(name, data), reading)
        if isinstance(data, Network):
            return cls(InMemory(str(getattr(data, "name", "") or name), data), reading)
        raise LinkLensError(
            f"LinkLens cannot read a {type(data).__name__}.", "Give a path, a DataFrame or a networkx graph."
        )


@dataclass(frozen=True)
class Sources:
    graphs: Sequence[Source]
    links: Source | None = None
    labels: Sequence[Source | None] = ()  # one for each graph, or one for both
    nodes: Sequence[Source | None] = ()  # any number for one graph; for two, one each
    cardinality: Cardinality = "one-to-one"  # of the links

    def __post_init__(self) -> None:
        if len(self.graphs) not in (1, 2) or (self.links and len(self.graphs) == 1):
            raise UsageError("Give one file or folder, or two files and --links for alignment.")
        if len(self.labels) > len(self.graphs):
            raise UsageError("There are more tables of labels than graphs. Give --labels once for each.")
        if len(self.graphs) == 2 and len(self.nodes) > 2:
            raise UsageError("There are more node tables than graphs. Give --nodes once for each.")

    @classmethod
    def of(
        cls,
        data: Sequence[Data],
        links: Data | None = None,
        labels: Data | Sequence[Data] = (),
        nodes: Data | Sequence[Data] = (),
        language: str | Sequence[str] = (),
        columns: Sequence[str | int] = (),
        **options: Any,
    ) -> Self:
        """The encoding is every file's, and the roles also a node table's. The rest is about `data`."""
        roles: dict[str, RoleName] = {}
        for role, option in ROLE_OPTIONS.items():
            for column in map(str, listed(options.pop(option, ()))):
                if roles.setdefault(column, role) != role:
                    raise LinkLensError(f"The column {column!r} is given two roles.", "Keep one of them.")
        reading = Reading(columns=tuple(map(str, columns or ())), roles=roles, **options)
        require_at_least("header", reading.header, 0)
        if reading.records and reading.columns:
            raise UsageError("--columns reads facts, and --records reads records. Give one of the two.")
        plain, languages = Reading(reading.encoding), listed(language) or [None]
        for_nodes = replace(plain, roles=roles, list_separator=reading.list_separator)
        names = ["data"] if len(data) == 1 else ["left", "right"]
        return cls(
            [
                Source.of(each, replace(reading, language=languages[at % len(languages)]), names[at % 2])
                for at, each in enumerate(data)
            ],
            next((Source.of(each, plain, "links") for each in listed(links)), None),
            [Source.of(each, plain, "labels") for each in listed(labels)],
            [Source.of(each, for_nodes, "nodes") for each in listed(nodes)],
        )

    @property
    def all(self) -> list[Source]:
        return [source for source in (*self.graphs, self.links, *self.labels, *self.nodes) if source]

    @property
    def paths(self) -> list[Path]:
        return [source.path for source in self.all if isinstance(source.path, Path)]


def listed(given: Any) -> list[Any]:
    """An argument that takes one name, path or table, or several."""
    if isinstance(given, pd.DataFrame | Network | os.PathLike | int):
        return [given]
    return [given] if given and isinstance(given, str) else list(given or ())
