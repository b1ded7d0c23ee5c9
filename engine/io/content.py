"""What a file says about a graph, by identifier, before its entities are numbered."""

from dataclasses import dataclass, field

import numpy as np

from ..graph.attributes import Descriptions
from ..graph.triples import Triples


@dataclass(frozen=True, eq=False)
class Content:
    layout: str  # what the report calls it
    facts: Triples = field(default_factory=Triples)
    labels: dict[str, str] = field(default_factory=dict)  # of entities and relations
    entities: np.ndarray = field(default_factory=lambda: np.empty(0, object))  # even if they are in no fact
    descriptions: Descriptions = field(default_factory=Descriptions)
    prefixes: dict[str, str] = field(default_factory=dict)

    def described_by(self, nodes: "Content") -> "Content":
        """This content with the entities of a node table added. The node table's labels win."""
        return Content(
            "property graph",
            Triples([*self.facts, *nodes.facts]) if nodes.facts else self.facts,
            self.labels | nodes.labels,
            np.append(self.entities, nodes.entities),
            self.descriptions + nodes.descriptions,
            self.prefixes,
        )
