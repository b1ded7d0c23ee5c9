"""A graph as the JSON and arrays that a checkpoint holds, and back."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..graph.graph import Graph, GraphPair
from ..graph.vocabulary import Vocabulary

Arrays = Mapping[str, NDArray[Any]]


def pack(content: Graph | GraphPair) -> tuple[dict[str, Any], Arrays]:
    text: dict[str, Any] = {}
    arrays: dict[str, NDArray[Any]] = {}
    graphs = (
        {"graph": content}
        if isinstance(content, Graph)
        else {"source": content.source, "target": content.target}
    )
    for name, graph in graphs.items():
        text[name] = {
            names.kind: {"ids": names.ids, "labels": names.labels}
            for names in (graph.entities, graph.relations)
        }
        arrays[f"{name}.facts"] = graph.facts.astype(np.int32)
        arrays[f"{name}.parts"] = graph.parts.astype(np.int8)
        arrays[f"{name}.readable"] = graph.readable
        arrays[f"{name}.candidates"] = graph.candidates.astype(np.int32)
    if isinstance(content, GraphPair):
        arrays["links.pairs"] = content.links.astype(np.int32)
        arrays["links.parts"] = content.parts.astype(np.int8)
    return text, arrays


def unpack_graph(text: Mapping[str, Any], arrays: Arrays, name: str = "graph") -> Graph:
    entities, relations = (Vocabulary(kind, **text[name][kind]) for kind in ("entity", "relation"))
    facts, parts, candidates = (
        arrays[f"{name}.{key}"].astype(np.int64) for key in ("facts", "parts", "candidates")
    )
    return Graph(entities, relations, facts, parts, arrays[f"{name}.readable"], candidates)


def unpack_pair(text: Mapping[str, Any], arrays: Arrays) -> GraphPair:
    source, target = (unpack_graph(text, arrays, side) for side in ("source", "target"))
    return GraphPair(
        source, target, arrays["links.pairs"].astype(np.int64), arrays["links.parts"].astype(np.int64)
    )
