"""The files of a dataset, and how a user wants each one read."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self, TypedDict

from ..errors import LinkLensError, require_at_least

Location = str | os.PathLike[str]


class ReadingOptions(TypedDict, total=False):
    """As the public calls take them."""

    links: Location | None
    labels: Location | Sequence[Location]
    encoding: str | None
    separator: str | None
    header: int | None
    columns: Sequence[str | int]
    sheet: str | None
    language: str | Sequence[str]


@dataclass(frozen=True)
class Reading:
    """What is left out is guessed, except that text is UTF-8."""

    encoding: str | None = None
    separator: str | None = None
    header: int | None = None  # its line, or 0 for none
    columns: Sequence[str] = ()  # by heading, or by number from 1
    sheet: str | None = None
    language: str | None = None  # of RDF labels


@dataclass(frozen=True)
class Source:
    path: Path
    reading: Reading = Reading()


@dataclass(frozen=True)
class Sources:
    graphs: Sequence[Source]
    links: Source | None = None
    labels: Sequence[Source | None] = ()  # one for each graph, or one for both

    def __post_init__(self) -> None:
        if len(self.graphs) not in (1, 2) or (self.links and len(self.graphs) == 1):
            raise LinkLensError("Give one file or folder, or two triple files and --links for alignment.")
        if len(self.labels) > len(self.graphs):
            raise LinkLensError("There are more tables of labels than graphs. Give --labels once for each.")

    @classmethod
    def of(
        cls,
        data: Sequence[Location],
        links: Location | None = None,
        labels: Location | Sequence[Location] = (),
        language: str | Sequence[str] = (),
        columns: Sequence[str | int] = (),
        **options: Any,
    ) -> Self:
        """The encoding is every file's. The other options are about the graphs' files."""
        reading = Reading(columns=tuple(map(str, columns or ())), **options)
        require_at_least("header", reading.header, 0)
        plain, languages = Reading(reading.encoding), listed(language) or [None]
        return cls(
            [
                Source(Path(path), replace(reading, language=languages[at % len(languages)]))
                for at, path in enumerate(data)
            ],
            Source(Path(links), plain) if links else None,
            [Source(Path(path), plain) for path in listed(labels)],
        )

    @property
    def paths(self) -> list[Path]:
        return [source.path for source in (*self.graphs, self.links, *self.labels) if source]


def listed(given: Any) -> list[Any]:
    """An argument that takes one name or path, or several."""
    return [given] if given and isinstance(given, str | os.PathLike) else list(given or ())
