"""Imported graphs. Each is a folder with the files as they came, and `import.json` on how to read them."""

import json
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from ..errors import LinkLensError
from ..files import require_writable, temporary_beside, write_whole, writing
from ..io.dataset import Report, Suitability
from ..io.sources import Reading, Source, Sources
from .workspace import graphs_folder, plain_name

FORMAT_VERSION = 2  # format 1 had no node tables
_RECORD = "import.json"


@dataclass(frozen=True)
class ImportedGraph:
    name: str
    sources: Sources
    entities: int
    relations: int
    triples: int
    suits: list[Suitability]
    modified: int  # when it was imported, which tells it from another export of the same name


def keep(name: str, sources: Sources, report: Report) -> str:
    """Store a graph in place of any of that name, so that a newer export keeps the decisions on the old."""
    if not (name := plain_name(name)):
        raise LinkLensError("A graph's name needs a letter or a digit.")
    folder = graphs_folder() / name
    new, old = temporary_beside(folder), temporary_beside(folder)

    def copied(role: str, source: Source | None) -> dict[str, Any] | None:
        if source is None:
            return None
        assert isinstance(source.path, Path)
        (new / role).mkdir()
        shutil.copyfile(source.path, new / role / source.path.name)
        return {"file": f"{role}/{source.path.name}", "reading": asdict(source.reading)}

    try:
        require_writable(new / _RECORD)
        with writing(folder):
            record = {
                "format": FORMAT_VERSION,
                "graphs": [copied(f"graph-{at}", source) for at, source in enumerate(sources.graphs, 1)],
                "links": copied("links", sources.links),
                "labels": [copied(f"labels-{at}", source) for at, source in enumerate(sources.labels, 1)],
                "nodes": [copied(f"nodes-{at}", source) for at, source in enumerate(sources.nodes, 1)],
                "size": [report.entities, report.relations, report.triples],
                "suits": list(map(asdict, report.suits)),
            }
            write_whole(new / _RECORD, json.dumps(record, indent=1).encode())
            with _one_at_a_time():
                if folder.exists():
                    folder.rename(old)
                new.rename(folder)
        shutil.rmtree(old, ignore_errors=True)
    finally:
        shutil.rmtree(new, ignore_errors=True)
    return name


def names() -> list[str]:
    """The imported graphs' names, the latest first."""
    records = sorted(graphs_folder().glob(f"[!.]*/{_RECORD}"), key=lambda record: -record.stat().st_mtime_ns)
    return [record.parent.name for record in records]


def find(name: str) -> ImportedGraph:
    return read(_folder(name), name)


def copy(name: str, destination: Path) -> None:
    """Copy a graph to a new folder, from which `read` takes it."""
    with _one_at_a_time():
        shutil.copytree(_folder(name), destination, copy_function=shutil.copyfile)


def read(folder: Path, name: str) -> ImportedGraph:
    def source(kept: dict[str, Any]) -> Source:
        return Source(folder / kept["file"], Reading(**kept["reading"]))

    try:
        record = json.loads((folder / _RECORD).read_bytes())
        if record["format"] > FORMAT_VERSION:
            raise LinkLensError(f"A newer LinkLens imported the graph {name!r}.", "Upgrade LinkLens.")
        sources = Sources(
            list(map(source, record["graphs"])),
            record["links"] and source(record["links"]),
            [kept and source(kept) for kept in record["labels"]],
            [kept and source(kept) for kept in record.get("nodes", [])],
        )
        entities, relations, triples = record["size"]
        suits = [Suitability(**each) for each in record["suits"]]
        modified = (folder / _RECORD).stat().st_mtime_ns
        return ImportedGraph(name, sources, entities, relations, triples, suits, modified)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise LinkLensError(f"The imported graph {name!r} is damaged.", "Import it again.") from error


def delete(seen: ImportedGraph) -> None:
    """Delete that graph, and not a newer export of it. Its models and its decisions stay."""
    with _one_at_a_time(), writing(folder := _folder(seen.name)):
        if find(seen.name).modified != seen.modified:
            cause = f"Not deleted: {seen.name!r} has been replaced since the page showed it."
            raise LinkLensError(cause, "Look at it again.")
        shutil.rmtree(folder)


def _one_at_a_time() -> FileLock:
    require_writable(lock := graphs_folder() / ".changing")
    return FileLock(lock)


def _folder(name: str) -> Path:
    """Only a listed name has a folder, so that a URL cannot make the server open a path."""
    if name not in names():
        raise LinkLensError(f"This workspace has no graph called {name!r}.", "Import it on the Models page.")
    return graphs_folder() / name
