"""Uploaded files, and the graphs that are imported from them to train on."""

from ...io.dataset import Report
from ...io.sources import Sources
from ...store import graphs
from ...store.graphs import ImportedGraph, find, names
from ...store.workspace import Upload, plain_name
from . import require_permission

__all__ = ["delete", "find", "keep", "names", "plain_name", "upload"]


def upload(file_name: str, content: bytes) -> Upload:
    require_permission()
    return Upload(file_name, content)


def keep(name: str, sources: Sources, report: Report) -> str:
    """It replaces any graph of that name."""
    require_permission()
    return graphs.keep(name, sources, report)


def delete(graph: ImportedGraph) -> None:
    require_permission()
    graphs.delete(graph)
