"""Telling from a path what kind of data it holds, and reading it."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import LinkLensError
from .dataset import Dataset, NameSources, Report
from .graph import Graph, GraphPair, Part
from .links import read_links
from .table import Reader

Rows = dict[Part, list[list[str]]]


def read_dataset(paths: Sequence[Path], links: Path | None = None, encoding: str | None = None) -> Dataset:
    """One triple file or benchmark folder, or two triple files with a table of links between them."""
    for path in [*paths, *([links] if links else [])]:
        if not path.exists():
            raise LinkLensError(f"There is no file or folder at {path}. Check the path.")
    if len(paths) not in (1, 2) or (links and len(paths) == 1):
        raise LinkLensError("Give one file or folder, or two triple files and --links for alignment.")
    return _Layouts(Reader(encoding), paths).read(links)


class _Layouts:
    def __init__(self, reader: Reader, paths: Sequence[Path]) -> None:
        self.reader = reader
        self.paths = paths
        self.path = paths[0]
        self.rows_read = 0
        self.names = NameSources(encoding=reader.encoding)

    def read(self, links: Path | None) -> Dataset:
        content: Graph | GraphPair
        if len(self.paths) == 2:
            layout, content = "two triple files", self._two_files(links)
        elif not self.path.is_dir():
            layout, content = "triple file", self._graph(self.path, self._rows(self.path))
        elif (self.path / "path_graph").exists():
            layout, content = "few-shot benchmark", self._fewshot()
        elif (self.path / "ent_ids_1").exists():
            layout, content = "DBP15K-style alignment benchmark", self._dbp15k()
        elif (self.path / "rel_triples_1").exists():
            layout, content = "OpenEA-style alignment benchmark", self._openea()
        elif self._named("train"):
            layout, content = "link benchmark", self._link_benchmark()
        else:
            raise LinkLensError(
                f"The folder {self.path} holds no train, path_graph, ent_ids_1 or rel_triples_1 file. "
                "Name a triple file, or a benchmark's own folder."
            )
        return Dataset(content, self._report(layout, content), self.names)

    def _link_benchmark(self) -> Graph:
        files = {
            Part.TRAIN: self._named("train"),
            Part.VALID: self._named("valid") or self._named("dev"),
            Part.TEST: self._named("test"),
        }
        return self._graph(
            self.path, {part: self.reader.triples(file) for part, file in files.items() if file}
        )

    def _fewshot(self) -> Graph:
        rows = self._rows(self.path / "path_graph")
        for part, name in {Part.TASK: "train", Part.VALID: "dev", Part.TEST: "test"}.items():
            tasks = self._json(f"{name}_tasks.json").values()
            rows[part] = [fact for facts in tasks for fact in facts]
            if not all(len(fact) == 3 and all(isinstance(cell, str) for cell in fact) for fact in rows[part]):
                raise LinkLensError(f"{name}_tasks.json must list [head, relation, tail] for each relation.")
        listed = list(self._json("ent2ids", optional=True))
        graph = self._graph(self.path, rows, more_entities=listed, keep_order=True)
        entity, relation = graph.entities.number_of, graph.relations.number_of
        candidates = [
            (relation[name], entity[tail])
            for name, tails in self._json("rel2candidates.json", optional=True).items()
            for tail in tails
            if name in relation and tail in entity
        ]
        return replace(graph, candidates=np.unique(np.array(candidates, np.int64).reshape(-1, 2), axis=0))

    def _dbp15k(self) -> GraphPair:
        iris = [self.reader.mapping(self.path / f"ent_ids_{side}") for side in (1, 2)]
        source, target = (self._numbered_side(side, iris[side - 1]) for side in (1, 2))
        translated = self.reader.mapping(self.path / "ent_ids_1_trans_goo")
        translations = {iris[0][key]: name for key, name in translated.items() if key in iris[0]}
        self.names = replace(self.names, translations=translations)
        if (self.path / "vectorList.json").exists():
            rows = [{iri: int(key) for key, iri in side.items()} for side in iris]
            order = [rows[at][iri] for at, graph in enumerate((source, target)) for iri in graph.entities.ids]
            self.names = replace(self.names, vector_file=self.path / "vectorList.json", vector_rows=order)
        # SRPRS repeats its seeds among the reference links. Read first, they stay out of the test.
        seeds = self.path / "sup_ent_ids"
        files = {Part.TRAIN: seeds} if seeds.exists() else {}
        files[Part.TEST] = self.path / "ref_ent_ids"
        return read_links(self.reader, source, target, files, iris)

    def _numbered_side(self, side: int, iris: dict[str, str]) -> Graph:
        file = self.path / f"triples_{side}"
        relations = self.reader.mapping(self.path / f"rel_ids_{side}")
        rows = self.reader.triples(file)
        if unknown := next((key for row in rows for key in row[::2] if key not in iris), None):
            raise LinkLensError(
                f"{file} uses the entity {unknown}, which ent_ids_{side} lacks. Add it there."
            )
        named = [[iris[head], relations.get(link, link), iris[tail]] for head, link, tail in rows]
        return self._graph(file, {Part.TRAIN: named}, more_entities=list(iris.values()), salt=f"side {side}")

    def _openea(self) -> GraphPair:
        source, target = self._sides([self.path / "rel_triples_1", self.path / "rel_triples_2"])
        files = {Part.TEST: self.path / "ent_links"}
        if (fold := self.path / "721_5fold" / "1").is_dir():
            files = {
                part: fold / f"{part.name.lower()}_links" for part in (Part.TRAIN, Part.VALID, Part.TEST)
            }
        return read_links(self.reader, source, target, files)

    def _two_files(self, links: Path | None) -> GraphPair:
        source, target = self._sides(self.paths)
        return read_links(self.reader, source, target, {Part.UNUSED: links} if links else {})

    def _sides(self, files: Sequence[Path]) -> list[Graph]:
        return [
            self._graph(file, self._rows(file), salt=f"side {side}") for side, file in enumerate(files, 1)
        ]

    def _rows(self, file: Path) -> Rows:
        return {Part.TRAIN: self.reader.triples(file)}

    def _graph(self, origin: Path, rows: Rows, **numbering: Any) -> Graph:
        if not rows[Part.TRAIN]:
            raise LinkLensError(
                f"Found no facts in {origin}. Each line needs a head, a relation and a tail, "
                "separated by tabs, commas or semicolons."
            )
        self.rows_read += sum(map(len, rows.values()))
        # Beside a lone file, label files would belong to something else, and `path / name` does not exist.
        labels = self.reader.mapping(self.path / "entity2text.txt")
        return Graph.from_rows(
            rows, labels, self.reader.mapping(self.path / "relation2text.txt"), **numbering
        )

    def _named(self, stem: str) -> Path | None:
        files = (file for file in sorted(self.path.iterdir()) if file.is_file())
        return next((file for file in files if file.name.lower().partition(".")[0] == stem), None)

    def _json(self, name: str, optional: bool = False) -> dict[str, Any]:
        file = self.path / name
        if optional and not file.exists():
            return {}
        try:
            return dict(json.loads(self.reader.text(file)))
        except (ValueError, TypeError) as error:
            raise LinkLensError(f"{file} is not a JSON object ({error}). Copy the file again.") from error

    def _report(self, layout: str, content: Graph | GraphPair) -> Report:
        graphs = [content] if isinstance(content, Graph) else [content.source, content.target]
        triples = sum(len(graph.facts) for graph in graphs)
        stems = [
            p.resolve().name if p.is_dir() else Path(p.name.removesuffix(".gz")).stem for p in self.paths
        ]
        return Report(
            name="-".join(stems),
            layout=layout,
            entities=sum(len(graph.entities) for graph in graphs),
            relations=sum(len(graph.relations) for graph in graphs),
            triples=triples,
            links=len(content.links) if isinstance(content, GraphPair) else 0,
            duplicates=self.rows_read - triples,
            skipped=self.reader.skipped,
            notes=self.reader.notes,
        )
