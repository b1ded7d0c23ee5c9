"""Reading newer data for a model that has been trained already."""

from dataclasses import replace

from ..errors import LinkLensError, flagged
from ..graph.graph import Graph, GraphPair, graphs_of
from .dataset import Dataset
from .layouts import read_dataset
from .reader import ColumnRole
from .sources import RoleName, Source, Sources


def read_as_before(sources: Sources, old: Graph | GraphPair) -> Dataset:
    """A column keeps the role that it had in training, which a few more rows would be too few to show."""
    read, again = read_dataset(sources), list(sources.graphs)
    for at, (source, then, now) in enumerate(
        zip(again, graphs_of(old), graphs_of(read.content), strict=False)
    ):
        columns = read.columns.get(source.path, [])
        _require_same_rows(source, columns, then, now)
        roles = _former_roles(columns, then) | dict(source.reading.roles)
        again[at] = replace(source, reading=replace(source.reading, roles=roles))
    return read if again == list(sources.graphs) else read_dataset(replace(sources, graphs=again))


def _former_roles(columns: list[ColumnRole], old: Graph) -> dict[str, RoleName]:
    """Those that differ from what was guessed now."""
    roles: dict[str, RoleName] = {}
    for each in columns:
        if each.role == "attribute" and each.column in old.relations.number_of:
            roles[each.column] = "link"
        elif each.role == "link" and each.column in old.entities.descriptions.attributes:
            roles[each.column] = "attribute"
    return roles


def _require_same_rows(source: Source, columns: list[ColumnRole], old: Graph, new: Graph) -> None:
    """Records without ids go by their row numbers, so a row that has moved would pass for another record."""
    roles = {each.role for each in columns}
    if "id" in roles or "name" not in roles:
        return
    for key, label in zip(new.entities.ids, new.entities.labels, strict=True):
        if (at := old.entities.number_of.get(key)) is not None and old.entities.labels[at] != label:
            raise LinkLensError(
                f"{source.path} has no column of ids, and its row for {label!r} was that of "
                f"{old.entities.labels[at]!r} in training.",
                flagged("Choose a column of ids", "--id")
                + ", or give the whole table with its new rows last.",
            )
