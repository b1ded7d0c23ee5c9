"""Uploaded files, and the graphs that are imported from them to train on."""

from ...io.dataset import Report
from ...io.sources import Sources
from ...jobs.job import release_graph
from ...store import graphs
from ...store.graphs import find, names
from ...store.workspace import Upload, plain_name
from . import require_permission

__all__ = ["delete", "find", "keep", "names", "plain_name", "upload"]


def upload(file_name: str, content: bytes) -> Upload:
    require_permission()
    return Upload(file_name, content)


def keep(name: str, sources: Sources, report: Report) -> str:
    """Replace any graph of that name, unless a job is training on it."""
    require_permission()
    release_graph(plain_name(name))
    return graphs.keep(name, sources, report)


def delete(name: str) -> None:
    require_permission()
    release_graph(name)
    graphs.delete(name)
