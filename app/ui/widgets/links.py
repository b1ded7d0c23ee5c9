"""Names as links to their entities' pages."""

from urllib.parse import urlencode

from linklens.engine.api.results import Fact
from linklens.engine.api.workspace.models import SavedModel

from .text import Link


def entity(saved: SavedModel, key: str, label: str, graph: str | None = None) -> Link:
    """graph: source or target, for an NMN model. The facts of a what-if go along."""
    supposed = {"with": [name for fact in saved.supposed for name in fact], "new": saved.new_entities}
    parameters = {"model": saved.name, "entity": key, "graph": [graph] if graph else [], **supposed}
    return Link(label, f"entity?{urlencode(parameters, doseq=True)}")


def fact(saved: SavedModel, own: Fact) -> list[str | Link]:
    head, tail = entity(saved, own.head, own.head_label), entity(saved, own.tail, own.tail_label)
    return [head, f" → {own.relation_label} → ", tail]
