"""GraphML and networkx graphs, as the node table and the edge table that they amount to."""

import re
import warnings
from collections.abc import Iterable, Mapping
from typing import Any
from xml.etree.ElementTree import ParseError

import pandas as pd

from ..errors import LinkLensError
from .inputs import File, InMemory
from .xml_text import xml_text

# networkx would turn an undirected edge round at will, and refuses a graph that has edges of both kinds.
_DIRECTION = re.compile(r"""(<(?:graph|edge)\s[^>]*?)\b(?:edgedefault|directed)\s*=\s*["']\w*["']""")


def edges_and_nodes(file: File, encoding: str | None) -> tuple[InMemory, InMemory]:
    graph = file.content if isinstance(file, InMemory) else _graphml(file, encoding)
    if isinstance(file, InMemory) and graph.is_multigraph():
        # An edge's key is often its relation.
        edges = [
            (head, tail, {"edge key": key} | data if isinstance(key, str) else data)
            for head, tail, key, data in graph.edges(keys=True, data=True)
        ]
    else:
        edges = list(graph.edges(data=True))
    edge_rows = ({"edge source": head, "edge target": tail} | data for head, tail, data in edges)
    node_rows = ({"node id": node} | data for node, data in graph.nodes(data=True))
    return (
        InMemory(f"{file.name} (edges)", _frame(edge_rows, ["edge source", "edge target"], graph, "edge")),
        InMemory(f"{file.name} (nodes)", _frame(node_rows, ["node id"], graph, "node")),
    )


def _frame(rows: Iterable[Mapping[Any, Any]], first: list[str], graph: Any, kind: str) -> pd.DataFrame:
    defaults = graph.graph.get(f"{kind}_default", {})
    listed = [{**defaults, **row} for row in rows]
    columns = dict.fromkeys([*first, *(key for row in listed for key in row)])
    return pd.DataFrame(listed, columns=list(columns), dtype=object)


def _graphml(file: File, encoding: str | None) -> Any:
    import networkx  # slow to import

    text = _DIRECTION.sub(r"\1", xml_text(file, encoding))
    text = re.sub(r"<graph(?=[\s>])", '<graph edgedefault="directed"', text)
    # Two edges between the same nodes would be one if they had the same id, and types would turn 007 into 7.
    text = re.sub(r"""(<edge\b[^>]*?)\sid\s*=\s*(?:"[^"]*"|'[^']*')""", r"\1", text)
    text = re.sub(r"""\battr\.type\s*=\s*["']\w*["']""", 'attr.type="string"', text)
    # Neo4j's APOC uses keys that it does not declare.
    declared = re.findall(r"""<key\b[^>]*?\sid=["']([^"']*)""", text)
    undeclared = set(re.findall(r'<data key="([^"]*)"', text)).difference(declared)
    keys = "".join(f'<key id="{key}" attr.name="{key}" attr.type="string"/>' for key in sorted(undeclared))
    text = text.replace("<graph ", f"{keys}<graph ", 1)
    if len(re.findall(r"<graph[\s>]", text)) > 1 and "yfiles.foldertype" not in text:
        raise LinkLensError(f"{file} holds several graphs, or one inside another.", "Export one flat graph.")
    try:
        with warnings.catch_warnings(action="ignore"):
            return networkx.parse_graphml(text, force_multigraph=True)
    except (ParseError, networkx.NetworkXError, KeyError, ValueError, TypeError, AttributeError) as error:
        raise LinkLensError(f"{file} is not valid GraphML: {error}.", "Export it again.") from error
