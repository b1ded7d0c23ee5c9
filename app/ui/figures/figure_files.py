"""A figure as a file: a page that needs no connection, and GraphML."""

import io
import json
import re
from collections.abc import Mapping, Sequence
from html import escape
from importlib.resources import files
from string import Template

import networkx as nx

from . import network
from .figure import Figure

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def as_html(figure: Figure, notes: Sequence[str], table: Sequence[Sequence[str]]) -> bytes:
    """The table's first row is its header."""
    drawing = figure.drawing()
    for part in (*drawing["nodes"], *drawing["edges"]):
        if part["click"]:  # no model stands behind the file, so the last line's offer does not hold
            part["title"] = part["title"].rpartition("\n")[0]
    tagged = [_tagged("th", table[0]), *(_tagged("td", row) for row in table[1:])]
    page = Template((files(__package__) / "export.html").read_text(encoding="utf-8"))
    return page.substitute(
        title=escape(figure.title),
        style=network.style(),
        figure=network.HTML,
        notes=_tagged("p", notes),
        table="".join(f"<tr>{row}</tr>" for row in tagged),
        script=network.script(),
        data=json.dumps(drawing).replace("<", r"\u003c"),  # so that no name can end the script
    ).encode()


def as_graphml(figure: Figure) -> bytes:
    graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    graph.graph.update(_attributes({"name": figure.title}))
    # Identifiers may hold what GraphML's may not, so they are an attribute.
    ids = {key: f"n{number}" for number, key in enumerate(figure.nodes)}
    for key, node in figure.nodes.items():
        graph.add_node(ids[key], **_attributes({"label": node.label, **node.data, **figure.position(key)}))
    for number, line in enumerate(figure.lines):
        attributes = _attributes({"label": line.label, **line.data})
        graph.add_edge(ids[line.start], ids[line.end], f"e{number}", **attributes)
    file = io.BytesIO()
    nx.write_graphml(graph, file, named_key_ids=True)
    return file.getvalue()


def _tagged(tag: str, contents: Sequence[str]) -> str:
    return "".join(f"<{tag}>{escape(content)}</{tag}>" for content in contents)


def _attributes(values: Mapping[str, object]) -> dict[str, object]:
    return {
        name: _NOT_IN_XML.sub("\ufffd", value) if isinstance(value, str) else value
        for name, value in values.items()
        if value is not None
    }
