"""Telling from a path what kind of data it holds, and reading it."""

import json
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import LinkLensError
from ..graph.graph import Graph, GraphPair, Part
from ..graph.triples import Triples
from . import limits
from .dataset import Dataset, NameSources, Report
from .inputs import File, contents, entered, stem_of
from .links import read_links
from .reader import Reader
from .sources import Source, Sources
from .vectors import VECTOR_LIST

Rows = Mapping[Part, Triples]


def read_dataset(sources: Sources) -> Dataset:
    with ExitStack() as archives:
        files = {path: archives.enter_context(entered(path)) for path in sources.paths}
        return _Layouts(sources, files).read()


class _Layouts:
    def __init__(self, sources: Sources, files: Mapping[Any, File]) -> None:
        self.sources, self.files = sources, files
        self.reader, self.path = Reader(sources.graphs[0].reading), files[sources.graphs[0].path]
        self.rows_read = 0
        self.names = NameSources(encoding=self.reader.reading.encoding)
        self.labels = [
            self._reader_of(each).labels(files[each.path]) if each else {} for each in sources.labels
        ]

    def read(self) -> Dataset:
        content: Graph | GraphPair
        if len(self.sources.graphs) == 2:
            layout, content = "two triple files", self._two_files()
        elif not self.path.is_dir():
            layout, content = "triple file", self._graph_in(self.reader, {Part.TRAIN: self.path})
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
                "Give a file of facts by itself, or a benchmark's own folder."
            )
        graphs = [content] if isinstance(content, Graph) else [content.source, content.target]
        self._note_unused_labels(graphs)
        return Dataset(content, self._report(layout, content, graphs), self.names)

    def _link_benchmark(self) -> Graph:
        files = {
            Part.TRAIN: self._named("train"),
            Part.VALID: self._named("valid") or self._named("dev"),
            Part.TEST: self._named("test"),
        }
        return self._graph_in(self.reader, {part: file for part, file in files.items() if file})

    def _fewshot(self) -> Graph:
        rows = {Part.TRAIN: self.reader.facts(self.path / "path_graph").rows}
        for part, name in {Part.TASK: "train", Part.VALID: "dev", Part.TEST: "test"}.items():
            tasks = self._json(f"{name}_tasks.json").values()
            own = [fact for facts in tasks for fact in facts]
            if not all(len(fact) == 3 and all(isinstance(cell, str) for cell in fact) for fact in own):
                raise LinkLensError(f"{name}_tasks.json must list [head, relation, tail] for each relation.")
            rows[part] = Triples(own)
        listed = list(self._json("ent2ids", optional=True))
        graph = self._graph(self.path, rows, {}, more_entities=listed, keep_order=True)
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
        if (self.path / VECTOR_LIST).exists():
            rows = [{iri: int(key) for key, iri in side.items()} for side in iris]
            order = [rows[at][iri] for at, graph in enumerate((source, target)) for iri in graph.entities.ids]
            self.names = replace(
                self.names, vector_file=self.sources.graphs[0].path / VECTOR_LIST, vector_rows=order
            )
        # SRPRS repeats its seeds among the reference links. Read first, they stay out of the test.
        seeds = self.path / "sup_ent_ids"
        files = {Part.TRAIN: seeds} if seeds.exists() else {}
        files[Part.TEST] = self.path / "ref_ent_ids"
        return read_links(self.reader, source, target, files, iris)

    def _numbered_side(self, side: int, iris: dict[str, str]) -> Graph:
        file = self.path / f"triples_{side}"
        relations = self.reader.mapping(self.path / f"rel_ids_{side}")
        rows = self.reader.facts(file).rows
        if unknown := next((key for row in rows for key in row[::2] if key not in iris), None):
            raise LinkLensError(
                f"{file} uses the entity {unknown}, which ent_ids_{side} lacks. Add it there."
            )
        named = [[iris[head], relations.get(link, link), iris[tail]] for head, link, tail in rows]
        return self._graph(file, {Part.TRAIN: Triples(named)}, {}, side, more_entities=list(iris.values()))

    def _openea(self) -> GraphPair:
        source, target = (
            self._graph_in(self.reader, {Part.TRAIN: self.path / f"rel_triples_{side}"}, side)
            for side in (1, 2)
        )
        files = {Part.TEST: self.path / "ent_links"}
        if (fold := self.path / "721_5fold" / "1").is_dir():
            files = {
                part: fold / f"{part.name.lower()}_links" for part in (Part.TRAIN, Part.VALID, Part.TEST)
            }
        return read_links(self.reader, source, target, files)

    def _two_files(self) -> GraphPair:
        source, target = (
            self._graph_in(self._reader_of(each), {Part.TRAIN: self.files[each.path]}, side)
            for side, each in enumerate(self.sources.graphs, 1)
        )
        if not (links := self.sources.links):
            return read_links(self.reader, source, target, {})
        return read_links(self._reader_of(links), source, target, {Part.UNUSED: self.files[links.path]})

    def _reader_of(self, source: Source) -> Reader:
        return replace(self.reader, reading=source.reading)

    def _graph_in(self, reader: Reader, files: Mapping[Part, File], side: int = 0) -> Graph:
        read = {part: reader.facts(file) for part, file in files.items()}
        labels = {name: label for facts in read.values() for name, label in facts.labels.items()}
        return self._graph(
            files[Part.TRAIN], {part: facts.rows for part, facts in read.items()}, labels, side
        )

    def _graph(
        self, origin: File, rows: Rows, labels: dict[str, str], side: int = 0, **numbering: Any
    ) -> Graph:
        """side: 1 or 2 in a pair."""
        if not rows[Part.TRAIN]:
            first = next((line for line in self.reader.skipped if line.file == origin.name), None)
            cause = f": line {first.line} is skipped, as {first.reason}" if first else ""
            raise LinkLensError(
                f"Found no facts in {origin}{cause}. "
                "Each line needs a head, a relation and a tail, separated by tabs, commas or semicolons."
            )
        self.rows_read += sum(map(len, rows.values()))
        given = self.labels[-1 if side == 2 else 0] if self.labels else {}
        entities, relations = (
            labels | (self.reader.mapping(self.path / name) if self.path.is_dir() else {}) | given
            for name in ("entity2text.txt", "relation2text.txt")
        )
        graph = Graph.from_rows(
            rows, entities, relations, salt=f"side {side}" if side else "graph", **numbering
        )
        limits.require_count(origin, len(graph.entities), limits.ENTITIES, "entities")
        return graph

    def _note_unused_labels(self, graphs: Sequence[Graph]) -> None:
        for source, labels in zip(self.sources.labels, self.labels, strict=True):
            unused = set(labels).difference(
                *(names.ids for g in graphs for names in (g.entities, g.relations))
            )
            if source and len(unused) == len(labels):
                raise LinkLensError(
                    f"No id in {source.path} is in the graph. Its columns must be the id and then the label."
                )
            if source and unused:
                self.reader.notes.append(
                    f"Ids in {source.path.name} that the graph lacks: {len(unused):,}, "
                    f"such as {min(unused)!r}."
                )

    def _named(self, stem: str) -> File | None:
        files = (file for file in contents(self.path) if file.is_file())
        return next((file for file in files if file.name.lower().partition(".")[0] == stem), None)

    def _json(self, name: str, optional: bool = False) -> dict[str, Any]:
        file = self.path / name
        if optional and not file.exists():
            return {}
        try:
            return dict(json.loads(self.reader.text(file)))
        except (ValueError, TypeError) as error:
            raise LinkLensError(f"{file} is not a JSON object ({error}). Copy the file again.") from error

    def _report(self, layout: str, content: Graph | GraphPair, graphs: Sequence[Graph]) -> Report:
        triples = sum(len(graph.facts) for graph in graphs)
        return Report(
            name="-".join(stem_of(source.path) for source in self.sources.graphs),
            layout=layout,
            entities=sum(len(graph.entities) for graph in graphs),
            relations=sum(len(graph.relations) for graph in graphs),
            triples=triples,
            links=len(content.links) if isinstance(content, GraphPair) else 0,
            duplicates=self.rows_read - triples,
            skipped=self.reader.skipped,
            notes=self.reader.notes,
        )
