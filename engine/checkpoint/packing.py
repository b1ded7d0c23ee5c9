"""A graph as the JSON and arrays that a checkpoint holds, and back."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..graph.attributes import TEXT, Attribute, Descriptions, joined
from ..graph.graph import Graph, GraphPair, Part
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
        descriptions = graph.entities.descriptions
        columns = [descriptions.names, descriptions.types, descriptions.marks]
        columns += [attribute.values for attribute in descriptions.attributes.values()]
        rows = joined(columns)
        codes, values = rows.factorize()
        text[name]["entity"]["prefixes"] = graph.entities.prefixes
        text[name]["descriptions"] = {
            "attributes": {key: attribute.kind for key, attribute in descriptions.attributes.items()},
            "sizes": list(map(len, columns)),
            "values": values.tolist(),
        }
        arrays[f"{name}.descriptions"] = np.column_stack([rows.index, codes]).astype(np.int32)
        arrays[f"{name}.facts"] = graph.facts.astype(np.int32)
        arrays[f"{name}.parts"] = graph.parts.astype(np.int8)
        arrays[f"{name}.readable"] = graph.readable
        arrays[f"{name}.candidates"] = graph.candidates.astype(np.int32)
        if len(graph.rejected):
            arrays[f"{name}.rejected"] = graph.rejected.astype(np.int32)
    if isinstance(content, GraphPair):
        arrays["links.pairs"] = content.links.astype(np.int32)
        arrays["links.parts"] = content.parts.astype(np.int8)
        if len(content.curated):
            arrays["links.curated"] = content.curated.astype(np.int32)
    return text, arrays


def digest_of(content: Graph | GraphPair, *more: object) -> str:
    """Identifies data and what goes with it, such as the settings of a training that is to be resumed."""
    text, arrays = pack(content)
    digest = hashlib.sha256(json.dumps([text, *more]).encode())
    for array in arrays.values():
        digest.update(array.tobytes())
    return digest.hexdigest()


def digest_of_test(data: Graph | GraphPair, split: Graph | GraphPair) -> str:
    """Identifies the data as it was read, and the part of it that was held out as the test."""
    if isinstance(split, GraphPair):
        return digest_of(data, sorted(split.joint(Part.TEST).tolist()))
    return digest_of(data, sorted(split.ids_of(*fact) for fact in split.part(Part.TEST).tolist()))


def unpack_graph(text: Mapping[str, Any], arrays: Arrays, name: str = "graph") -> Graph:
    descriptions = _unpack_descriptions(text[name]["descriptions"], arrays[f"{name}.descriptions"])
    entities = Vocabulary("entity", **text[name]["entity"], descriptions=descriptions)
    relations = Vocabulary("relation", **text[name]["relation"])
    facts, parts, candidates = (
        arrays[f"{name}.{key}"].astype(np.int64) for key in ("facts", "parts", "candidates")
    )
    rejected = arrays.get(f"{name}.rejected", facts[:0]).astype(np.int64)
    return Graph(entities, relations, facts, parts, arrays[f"{name}.readable"], candidates, rejected)


def unpack_pair(text: Mapping[str, Any], arrays: Arrays) -> GraphPair:
    source, target = (unpack_graph(text, arrays, side) for side in ("source", "target"))
    links, parts = (arrays[f"links.{key}"].astype(np.int64) for key in ("pairs", "parts"))
    curated = arrays.get("links.curated", links[:0]).astype(np.int64)
    return GraphPair(source, target, links, parts, curated=curated)


def _unpack_descriptions(text: Mapping[str, Any], rows: NDArray[Any]) -> Descriptions:
    """rows: an entity and the place of its value, for the names, the types, the marks and each attribute."""
    values = pd.array(text["values"], TEXT)
    names, types, marks, *columns = (
        pd.Series(values[part[:, 1]], part[:, 0].astype(np.int64))
        for part in np.split(rows, np.cumsum(text["sizes"])[:-1])
    )
    kinds = zip(text["attributes"].items(), columns, strict=True)
    return Descriptions(
        names, types, marks, {name: Attribute(kind, column) for (name, kind), column in kinds}
    )
