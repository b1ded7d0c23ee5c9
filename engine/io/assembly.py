"""Putting what the files of a dataset hold together into numbered graphs, with a report on the reading."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from ..errors import LinkLensError, Message
from ..graph.graph import Graph, GraphPair, Part
from ..graph.triples import Triples
from ..graph.vocabulary import decoded, did_you_mean
from . import limits
from .content import Content
from .dataset import Dataset, NameSources, Report
from .formats import TABLES
from .graph_files import read_labels, with_nodes
from .inputs import File, stem_of
from .reader import ColumnRole, Reader
from .sources import Source, Sources


class Assembly:
    def __init__(self, sources: Sources, files: Mapping[Any, File]) -> None:
        self.sources, self.files = sources, files
        self.name = decoded("-".join(stem_of(source.path) for source in sources.graphs))
        self.reader = Reader(replace(sources.graphs[0].reading, columns=()))
        self.rows_read = 0
        self.columns: dict[object, list[ColumnRole]] = {}
        self.labels = [self._labels(source) if source else {} for source in sources.labels]

    def dataset(self, layout: str, content: Graph | GraphPair, names: NameSources) -> Dataset:
        graphs = [content] if isinstance(content, Graph) else [content.source, content.target]
        self._note_unused_labels(graphs)
        self._require_chosen_columns()
        return Dataset(content, self._report(layout, content, graphs), names, columns=self.columns)

    @contextmanager
    def reading(self, source: Source) -> Iterator[tuple[Reader, File]]:
        before = len(self.reader.columns)
        yield replace(self.reader, reading=source.reading), self.files[source.path]
        self.columns[source.path] = self.reader.columns[before:]

    def nodes(self, side: int) -> list[Source]:
        nodes = self.sources.nodes
        if side and len(nodes) == 1:
            tables = [self.reader.format_of(self.files[each.path]) in TABLES for each in self.sources.graphs]
            if sum(tables) != 1:
                remedy = Message("Give --nodes once for each graph.", page="Give one for each graph.")
                raise LinkLensError("There are two graphs and one node table.", remedy)
            nodes = [nodes[0] if is_table else None for is_table in tables]
        return list(filter(None, nodes[side - 1 : side] if side else nodes))

    def graph(
        self,
        origin: File,
        content: Content,
        side: int,
        held_out: Mapping[Part, Triples] | None = None,
        listed_labels: Sequence[dict[str, str]] = ({}, {}),
        keep_order: bool = False,
    ) -> Graph:
        """The side is 1 or 2 in a pair, else 0. A benchmark lists labels of entities and of relations."""
        if not content.facts and (held_out is not None or not len(content.entities)):
            first = next((line for line in self.reader.skipped if line.file == origin.name), None)
            cause = f": line {first.line} is skipped, as " + first.reason if first else ""
            raise LinkLensError(
                f"Found no facts or records in {origin}" + cause + ".",
                "In a table, each line needs a head, a relation and a tail, or is one record under a header.",
            )
        content = self._with_nodes(content, side)
        rows = {Part.TRAIN: content.facts, **(held_out or {})}
        self.rows_read += sum(map(len, rows.values()))
        given = self.labels[-1 if side == 2 else 0] if self.labels else {}
        entities, relations = (content.labels | own | given for own in listed_labels)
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

    def _labels(self, source: Source) -> dict[str, str]:
        with self.reading(source) as (reader, file):
            return read_labels(reader, file)

    def _with_nodes(self, content: Content, side: int) -> Content:
        for source in (sources := self.nodes(side)):
            with self.reading(source) as (reader, file):
                content = with_nodes(reader, file, content)
        if sources and (lacking := set(content.facts.entities()).difference(content.entities)):
            self.reader.notes.append(
                f"Ids that the edges name and {' and '.join(each.path.name for each in sources)} lacks: "
                f"{len(lacking):,}, such as {min(lacking)!r}. They are entities with no name or type."
            )
        return content

    def _note_unused_labels(self, graphs: Sequence[Graph]) -> None:
        ids = [names.ids for graph in graphs for names in (graph.entities, graph.relations)]
        for source, labels in zip(self.sources.labels, self.labels, strict=True):
            unused = set(labels).difference(*ids)
            if source and len(unused) == len(labels):
                remedy = "Its columns must be the id and then the label."
                raise LinkLensError(f"No id in {source.path} is in the graph.", remedy)
            if source and unused:
                lacking = f"{len(unused):,}, such as {min(unused)!r}"
                self.reader.notes.append(f"Ids in {source.path.name} that the graph lacks: {lacking}.")

    def _require_chosen_columns(self) -> None:
        chosen = {column for source in self.sources.all for column in source.reading.roles}
        if unknown := sorted(chosen - self.reader.found):
            headings = dict.fromkeys(each.column for each in self.reader.columns)
            hint = did_you_mean(unknown[0], headings, otherwise="Give a column's heading or its number.")
            raise LinkLensError(f"No table of records or nodes has a column called {unknown[0]!r}.", hint)

    def _report(self, layout: str, content: Graph | GraphPair, graphs: Sequence[Graph]) -> Report:
        triples = sum(len(graph.facts) for graph in graphs)
        types, attributes = Counter[str](), Counter[str]()
        for described in (graph.entities.descriptions for graph in graphs):
            types.update(sorted(described.types.tolist()))
            for name, attribute in described.attributes.items():
                attributes[name] += attribute.values.index.nunique()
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
