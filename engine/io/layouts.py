"""Reading a dataset: one graph or two in files of their own, or a benchmark's folder."""

from contextlib import ExitStack
from typing import NamedTuple

from ..errors import LinkLensError
from ..graph.decision import FactIds
from ..graph.graph import Graph, GraphPair, Part
from .assembly import Assembly
from .benchmark_folders import Benchmark
from .dataset import Dataset, NameSources, warnings_of
from .graph_files import read_graph
from .inputs import entered, folder_of
from .links import read_links
from .sources import Source, Sources

_PLURALS = {"ontology": "ontologies"}


def read_dataset(sources: Sources) -> Dataset:
    with ExitStack() as archives:
        files = {source.path: archives.enter_context(entered(source.path)) for source in sources.all}
        assembly, first = Assembly(sources, files), sources.graphs[0]
        is_one = len(sources.graphs) == 1
        if is_one and (folder := folder_of(files[first.path])):
            benchmark = Benchmark(assembly, folder)
            layout, content = benchmark.read()
            return assembly.dataset(layout, content, benchmark.names)
        layout, content = _one_graph(assembly, first, 0) if is_one else _two_graphs(assembly)
        return assembly.dataset(layout, content, NameSources(encoding=first.reading.encoding))


class NamedFacts(NamedTuple):
    facts: list[FactIds]  # as the file names them: by id or by label
    notes: list[str]


def read_facts(sources: Sources) -> NamedFacts:
    """A file of facts about a graph that is read already, such as claims to check."""
    read = read_dataset(sources)
    if not isinstance(graph := read.content, Graph) or not len(graph.facts):
        raise LinkLensError(
            f"{read.report.name} holds no list of facts.", "Give a table with a head, a relation and a tail."
        )
    return NamedFacts([graph.ids_of(*fact) for fact in graph.facts.tolist()], warnings_of(read.report))


def _one_graph(assembly: Assembly, source: Source, side: int) -> tuple[str, Graph]:
    nodes = assembly.nodes(side)
    with assembly.reading(source) as (reader, file):
        if folder_of(file):
            raise LinkLensError(
                f"{file} is a folder.", "Give each graph as one file, or one benchmark's folder."
            )
        content = read_graph(reader, file, is_edges=bool(nodes))
    return "property graph" if nodes else content.layout, assembly.graph(file, content, side)


def _two_graphs(assembly: Assembly) -> tuple[str, GraphPair]:
    graphs = enumerate(assembly.sources.graphs, 1)
    (first, source), (second, target) = (_one_graph(assembly, each, side) for side, each in graphs)
    layout = f"two {_PLURALS.get(first, f'{first}s')}" if first == second else f"{first} and {second}"
    if not (links := assembly.sources.links):
        return layout, read_links(assembly.reader, source, target, {})
    with assembly.reading(links) as (reader, file):
        return layout, read_links(
            reader,
            source,
            target,
            {Part.UNUSED: file},
            assembly.name,
            cardinality=assembly.sources.cardinality,
        )
