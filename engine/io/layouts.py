"""Reading a dataset: telling from its paths how it is laid out, and numbering what its files hold."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import LinkLensError
from ..graph.graph import Graph, GraphPair, Part
from ..graph.triples import Triples
from ..graph.vocabulary import did_you_mean
from . import limits
from .content import Content
from .dataset import Dataset, NameSources, Report
from .formats import TABLES
from .graph_files import read_graph, read_labels, with_nodes
from .inputs import File, Stored, contents, entered, folder_of, stem_of
from .links import read_links
from .reader import ColumnRole, Reader
from .sources import Source, Sources
from .vectors import VECTOR_LIST

_PLURALS = {"ontology": "ontologies"}


def read_dataset(sources: Sources) -> Dataset:
    with ExitStack() as archives:
        files = {source.path: archives.enter_context(entered(source.path)) for source in sources.all}
        return _Layouts(sources, files).read()


class _Layouts:
    def __init__(self, sources: Sources, files: Mapping[Any, File]) -> None:
        self.sources, self.files = sources, files
        self.name = "-".join(stem_of(source.path) for source in sources.graphs)
        self.facts_reader = Reader(sources.graphs[0].reading)
        self.reader = replace(self.facts_reader, reading=replace(self.facts_reader.reading, columns=()))
        self.folder = folder_of(files[sources.graphs[0].path]) if len(sources.graphs) == 1 else None
        self.rows_read = 0
        self.layouts: list[str] = []
        self.columns: dict[object, list[ColumnRole]] = {}
        self.names = NameSources(encoding=self.reader.reading.encoding)
        self.labels = [self._labels(source) if source else {} for source in sources.labels]

    def read(self) -> Dataset:
        layout, content = self._benchmark(self.folder) if self.folder else self._own_files()
        graphs = [content] if isinstance(content, Graph) else [content.source, content.target]
        self._note_unused_labels(graphs)
        self._require_chosen_columns()
        return Dataset(content, self._report(layout, content, graphs), self.names, columns=self.columns)

    def _own_files(self) -> tuple[str, Graph | GraphPair]:
        if len(self.sources.graphs) == 1:
            graph = self._own_graph(self.sources.graphs[0], 0)
            return self.layouts[0], graph
        source, target = (self._own_graph(each, side) for side, each in enumerate(self.sources.graphs, 1))
        first, second = self.layouts
        layout = f"two {_PLURALS.get(first, f'{first}s')}" if first == second else f"{first} and {second}"
        if not (links := self.sources.links):
            return layout, read_links(self.reader, source, target, {})
        with self._reading(links) as (reader, file):
            return layout, read_links(reader, source, target, {Part.UNUSED: file}, self.name)

    def _own_graph(self, source: Source, side: int) -> Graph:
        with self._reading(source) as (reader, file):
            if folder_of(file):
                raise LinkLensError(
                    f"{file} is a folder. Give each graph as one file, or one benchmark's folder."
                )
            content = read_graph(reader, file, is_edges=bool(self._nodes(side)))
        return self._graph(file, content, side)

    def _benchmark(self, folder: Stored) -> tuple[str, Graph | GraphPair]:
        if (folder / "path_graph").exists():
            return "few-shot benchmark", self._fewshot(folder)
        if (folder / "ent_ids_1").exists():
            return "DBP15K-style alignment benchmark", self._dbp15k(folder)
        if (folder / "rel_triples_1").exists():
            return "OpenEA-style alignment benchmark", self._openea(folder)
        files = {
            file.name.lower().partition(".")[0]: file for file in reversed(contents(folder)) if file.is_file()
        }
        if "train" not in files:
            raise LinkLensError(
                f"The folder {folder} holds no train, path_graph, ent_ids_1 or rel_triples_1 file. "
                "Give a file of facts or records by itself, or a benchmark's own folder."
            )
        train = self._facts(files["train"])
        held_out = {Part.VALID: files.get("valid") or files.get("dev"), Part.TEST: files.get("test")}
        read = {part: self._facts(file) for part, file in held_out.items() if file}
        labels = {name: label for each in (train, *read.values()) for name, label in each.labels.items()}
        more = {part: each.facts for part, each in read.items()}
        return "link benchmark", self._graph(files["train"], replace(train, labels=labels), 0, more)

    def _fewshot(self, folder: Stored) -> Graph:
        background, rows = self._facts(folder / "path_graph"), {}
        for part, name in {Part.TASK: "train", Part.VALID: "dev", Part.TEST: "test"}.items():
            tasks = self._json(folder / f"{name}_tasks.json").values()
            own = [fact for facts in tasks for fact in facts]
            if not all(len(fact) == 3 and all(isinstance(cell, str) for cell in fact) for fact in own):
                raise LinkLensError(f"{name}_tasks.json must list [head, relation, tail] for each relation.")
            rows[part] = Triples(own)
        listed = np.array(list(self._json(folder / "ent2ids", optional=True)), object)
        graph = self._graph(
            folder / "path_graph", replace(background, entities=listed), 0, rows, keep_order=True
        )
        entity, relation = graph.entities.number_of, graph.relations.number_of
        candidates = [
            (relation[name], entity[tail])
            for name, tails in self._json(folder / "rel2candidates.json", optional=True).items()
            for tail in tails
            if name in relation and tail in entity
        ]
        return replace(graph, candidates=np.unique(np.array(candidates, np.int64).reshape(-1, 2), axis=0))

    def _dbp15k(self, folder: Stored) -> GraphPair:
        iris = [self._mapping(folder / f"ent_ids_{side}") for side in (1, 2)]
        source, target = (self._numbered_side(folder, side, iris[side - 1]) for side in (1, 2))
        translated = self._mapping(folder / "ent_ids_1_trans_goo")
        translations = {iris[0][key]: name for key, name in translated.items() if key in iris[0]}
        self.names = replace(self.names, translations=translations)
        if (folder / VECTOR_LIST).exists():
            rows = [{iri: int(key) for key, iri in side.items()} for side in iris]
            order = [rows[at][iri] for at, graph in enumerate((source, target)) for iri in graph.entities.ids]
            self.names = replace(
                self.names, vector_file=self.sources.paths[0] / VECTOR_LIST, vector_rows=order
            )
        # SRPRS repeats its seeds among the reference links. Read first, they stay out of the test.
        seeds = folder / "sup_ent_ids"
        files = {Part.TRAIN: seeds} if seeds.exists() else {}
        files[Part.TEST] = folder / "ref_ent_ids"
        return read_links(self.reader, source, target, files, aliases=iris)

    def _numbered_side(self, folder: Stored, side: int, iris: dict[str, str]) -> Graph:
        file = folder / f"triples_{side}"
        relations, content = self._mapping(folder / f"rel_ids_{side}"), self._facts(file)
        if unknown := next((key for key in content.facts.entities() if key not in iris), None):
            raise LinkLensError(
                f"{file} uses the entity {unknown}, which ent_ids_{side} lacks. Add it there."
            )
        named = Triples(
            [iris[head], relations.get(link, link), iris[tail]] for head, link, tail in content.facts
        )
        return self._graph(
            file, replace(content, facts=named, entities=np.array(list(iris.values()), object)), side
        )

    def _openea(self, folder: Stored) -> GraphPair:
        triples = {side: folder / f"rel_triples_{side}" for side in (1, 2)}
        source, target = (self._graph(file, self._facts(file), side) for side, file in triples.items())
        files = {Part.TEST: folder / "ent_links"}
        if (fold := folder / "721_5fold" / "1").is_dir():
            files = {
                part: fold / f"{part.name.lower()}_links" for part in (Part.TRAIN, Part.VALID, Part.TEST)
            }
        return read_links(self.reader, source, target, files)

    def _facts(self, file: File) -> Content:
        """Read one of a benchmark's files. They all keep to the order of columns that the first has."""
        before = len(self.reader.columns)
        content = read_graph(self.facts_reader, file, is_edges=True)
        columns = self.reader.columns[before:]
        roles = [column.role for column in columns]
        if sorted(roles) == ["head", "relation", "tail"] and columns[0].column == "column 1":
            order = [str(roles.index(part) + 1) for part in ("head", "relation", "tail")]
            self.facts_reader = replace(self.reader, reading=replace(self.reader.reading, columns=order))
        return content

    @contextmanager
    def _reading(self, source: Source) -> Iterator[tuple[Reader, File]]:
        before = len(self.reader.columns)
        yield replace(self.reader, reading=source.reading), self.files[source.path]
        self.columns[source.path] = self.reader.columns[before:]

    def _labels(self, source: Source) -> dict[str, str]:
        with self._reading(source) as (reader, file):
            return read_labels(reader, file)

    def _nodes(self, side: int) -> list[Source]:
        nodes = self.sources.nodes
        if side and len(nodes) == 1:
            tables = [self.reader.format_of(self.files[each.path]) in TABLES for each in self.sources.graphs]
            if sum(tables) != 1:
                raise LinkLensError(
                    "There are two graphs and one node table. Give --nodes once for each graph."
                )
            nodes = [nodes[0] if is_table else None for is_table in tables]
        return list(filter(None, nodes[side - 1 : side] if side else nodes))

    def _graph(
        self,
        origin: File,
        content: Content,
        side: int,
        held_out: Mapping[Part, Triples] | None = None,
        keep_order: bool = False,
    ) -> Graph:
        """side: 1 or 2 in a pair, else 0."""
        if not content.facts and (self.folder or not len(content.entities)):
            first = next((line for line in self.reader.skipped if line.file == origin.name), None)
            cause = f": line {first.line} is skipped, as {first.reason}" if first else ""
            raise LinkLensError(
                f"Found no facts or records in {origin}{cause}. In a table, each line needs a head, a "
                "relation and a tail, or is one record under a header."
            )
        content = self._with_nodes(content, side)
        rows = {Part.TRAIN: content.facts, **(held_out or {})}
        self.rows_read += sum(map(len, rows.values()))
        self.layouts.append(content.layout)
        given = self.labels[-1 if side == 2 else 0] if self.labels else {}
        entities, relations = (
            content.labels | (self._mapping(self.folder / name) if self.folder else {}) | given
            for name in ("entity2text.txt", "relation2text.txt")
        )
        limits.require_count(origin, len(content.entities), limits.ENTITIES, "entities")
        graph = Graph.from_rows(
            rows,
            entities,
            relations,
            more_entities=content.entities,
            descriptions=content.descriptions.labelled(entities),
            salt=f"side {side}" if side else "graph",
            keep_order=keep_order,
        )
        limits.require_count(origin, len(graph.entities), limits.ENTITIES, "entities")
        return replace(graph, entities=replace(graph.entities, prefixes=content.prefixes))

    def _with_nodes(self, content: Content, side: int) -> Content:
        for source in (sources := self._nodes(side)):
            with self._reading(source) as (reader, file):
                content = with_nodes(reader, file, content)
        if sources and (lacking := set(content.facts.entities()).difference(content.entities)):
            self.reader.notes.append(
                f"Ids that the edges name and {' and '.join(each.path.name for each in sources)} lacks: "
                f"{len(lacking):,}, such as {min(lacking)!r}. They are entities with no name or type."
            )
        return content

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

    def _require_chosen_columns(self) -> None:
        chosen = {column for source in self.sources.all for column in source.reading.roles}
        if unknown := sorted(chosen - self.reader.found):
            headings = dict.fromkeys(each.column for each in self.reader.columns)
            hint = did_you_mean(unknown[0], headings, otherwise="Give a column's heading or its number.")
            raise LinkLensError(f"No table of records or nodes has a column called {unknown[0]!r}. {hint}")

    def _mapping(self, file: Stored) -> dict[str, str]:
        """A benchmark's `key<TAB>value` file; empty if the benchmark comes without it."""
        lines = self.reader.text(file).split("\n") if file.exists() else []
        pairs = (line.partition("\t") for line in lines if line.strip())
        return {key.strip(): value.strip() for key, _, value in pairs}

    def _json(self, file: Stored, optional: bool = False) -> dict[str, Any]:
        if optional and not file.exists():
            return {}
        try:
            return dict(json.loads(self.reader.text(file)))
        except (ValueError, TypeError) as error:
            raise LinkLensError(f"{file} is not a JSON object ({error}). Copy the file again.") from error

    def _report(self, layout: str, content: Graph | GraphPair, graphs: Sequence[Graph]) -> Report:
        triples = sum(len(graph.facts) for graph in graphs)
        types, attributes = Counter[str](), Counter[str]()
        for described in (graph.entities.descriptions for graph in graphs):
            types.update(sorted(described.types.tolist()))
            attributes.update(
                {name: each.values.index.nunique() for name, each in described.attributes.items()}
            )
        return Report(
            name=self.name,
            layout=layout,
            entities=sum(len(graph.entities) for graph in graphs),
            relations=sum(len(graph.relations) for graph in graphs),
            triples=triples,
            links=len(content.links) if isinstance(content, GraphPair) else 0,
            duplicates=self.rows_read - triples,
            skipped=self.reader.skipped,
            notes=self.reader.notes,
            types=dict(types.most_common()),
            attributes=dict(attributes),
            columns=self.reader.columns,
        )
