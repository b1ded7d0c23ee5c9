"""The statements of an RDF file, in any of its syntaxes. Nothing is fetched."""

import json
import re
from collections.abc import Iterator
from itertools import accumulate, chain
from typing import Any

import pandas as pd
import pyoxigraph
from pyoxigraph import RdfFormat

from ..errors import LinkLensError
from ..graph.vocabulary import tidy
from . import limits
from .inputs import File, lines_of
from .reader import Reader, table_of
from .xml_text import xml_text

_SYNTAXES = {
    "N-Triples": RdfFormat.N_TRIPLES,
    "N-Quads": RdfFormat.N_QUADS,
    "Turtle": RdfFormat.TURTLE,
    "TriG": RdfFormat.TRIG,
    "RDF/XML": RdfFormat.RDF_XML,
    "JSON-LD": RdfFormat.JSON_LD,
}
# A relative IRI needs a base to parse. It is taken off again, so that no id depends on where the file lay.
_BASE = "https://linklens.invalid/relative/"


def statements(reader: Reader, file: File) -> pd.DataFrame:
    """The statements by line or, in a syntax that tells none, by place.

    Where `value` is a literal, `tag` is @ and its language, if it has one. Otherwise `tag` is empty.
    """
    blanks: dict[str, str] = {}

    def identifier(node: Any) -> str:
        if isinstance(node, pyoxigraph.NamedNode):
            return tidy(node.value).removeprefix(_BASE) or "#"
        # The parser names a blank node at random, and a seed must give the same model twice.
        return blanks.setdefault(str(node), f"_:b{len(blanks) + 1}")

    def rows() -> Iterator[tuple[int, tuple[str, ...]]]:
        size = 0
        for line, (subject, predicate, value, _) in _parsed(reader, file):
            start = identifier(subject), identifier(predicate)
            if isinstance(value, pyoxigraph.Literal):
                row = *start, tidy(value.value), f"@{value.language or ''}".lower()
            else:
                row = *start, identifier(value), ""
            # A long prefix is written once, and may stand in every statement.
            if (size := size + sum(map(len, row))) > limits.UNPACKED_BYTES:
                limits.require_bytes(f"{file}, with its prefixes expanded,", size, limits.UNPACKED_BYTES)
            yield line, row

    return table_of(rows(), 4).set_axis(["subject", "predicate", "value", "tag"], axis=1)


def _parsed(reader: Reader, file: File) -> Iterator[tuple[int, Any]]:
    # Leniently, because public dumps have IRIs with spaces and quotes in them.
    syntax = reader.format_of(file)
    text = xml_text(file, reader.reading.encoding) if syntax == "RDF/XML" else reader.text(file)
    if (_json_depth(file, text) if syntax == "JSON-LD" else _quoting_depth(text)) > limits.NESTING:
        raise LinkLensError(
            f"{file} nests its statements deeper than the limit of {limits.NESTING}.", "Flatten them."
        )
    if syntax in ("N-Triples", "N-Quads"):
        # By line, or one unclosed quote would swallow the lines after it.
        for number, line in enumerate(lines_of(file, text), 1):
            try:
                found = list(pyoxigraph.parse(line, _SYNTAXES[syntax], lenient=True))
            except SyntaxError:
                reader.skip(file, number, f"it is not an {syntax} statement")
                continue
            yield from ((number, statement) for statement in found)
        return
    try:
        yield from enumerate(pyoxigraph.parse(text, _SYNTAXES[syntax], base_iri=_BASE, lenient=True), 1)
    except SyntaxError as error:
        cause = " ".join(error.msg.split()).rstrip(".")
        raise LinkLensError(f"{file} is not valid {syntax}. {cause}.", "Mend that line.") from error


def _quoting_depth(text: str) -> int:
    marks = re.findall(r'"(?:[^"\\\n]|\\.)*"|<<|>>', text) if "<<" in text else []
    steps = ({"<<": 1, ">>": -1}.get(mark, 0) for mark in marks)
    return max(accumulate(steps, lambda depth, step: max(0, depth + step)), default=0)


def _json_depth(file: File, text: str) -> float:
    """A remote context is refused on the way."""

    def depth_of(members: list[tuple[str, Any]]) -> _Depth:
        contexts = (value for key, value in members if key in ("@context", "@import"))
        for part in chain.from_iterable(value if isinstance(value, list) else [value] for value in contexts):
            if isinstance(part, str):
                raise LinkLensError(
                    f"{file} takes its JSON-LD context from {part!r}, and nothing is fetched.",
                    'Put the context itself in the file; for schema.org, {"@vocab": "https://schema.org/"} '
                    "will do.",
                )
        return _Depth(_depth([value for _, value in members]))

    try:
        return _depth(json.loads(text, object_pairs_hook=depth_of))
    except RecursionError:
        return float("inf")
    except ValueError as error:
        raise LinkLensError(f"{file} is not valid JSON-LD. {error}.", "Mend that line.") from error


class _Depth(int):
    """What is kept of a JSON object while a file is checked."""


def _depth(value: Any) -> int:
    if isinstance(value, list):
        return 1 + max(map(_depth, value), default=0)
    return value if isinstance(value, _Depth) else 0
