"""Links or decisions between two graphs: SSSOM, a table, `owl:sameAs` statements or an OAEI alignment."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import unquote
from xml.parsers import expat

import yaml

from ..errors import LinkLensError
from ..graph.decision import JUSTIFICATIONS, NO_TERM, SAME_AS, Decision, Method, Verdict
from ..graph.vocabulary import Vocabulary, fold
from . import rdf, workbook
from .header import LINK_COLUMNS
from .inputs import File, kind_of
from .iris import readings
from .reader import Reader

_WORDS: dict[Verdict, tuple[str, ...]] = {
    "accepted": ("accepted", "accept", "yes", "true", "match", "correct", "right"),
    "rejected": ("rejected", "reject", "no", "false", "wrong", "incorrect"),
    "no counterpart": ("no counterpart", "none"),
    "unsure": ("unsure",),
}
_VERDICTS = {word: verdict for verdict, words in _WORDS.items() for word in words}
_METHODS: dict[str, Method] = {
    fold(name): method for method, j in JUSTIFICATIONS.items() for name in (method, j)
}
_SAME = {"skos:exactmatch", "owl:sameas", "http://www.w3.org/2004/02/skos/core#exactmatch", SAME_AS.lower()}

Record = Mapping[str, str]


class Entry(NamedTuple):
    """A decision whose entities are still to be found, each by the first of its names that fits."""

    decision: Decision
    sources: list[str]
    targets: list[str]


class Unusable(Exception):
    """Why one line cannot be a decision."""


Lines = Iterator[tuple[int, Callable[[], Entry | None]]]


def read_decisions(
    reader: Reader, path: File, sides: Sequence[Vocabulary], aliases: Sequence[Mapping[str, str]] = ({}, {})
) -> list[tuple[int, Decision]]:
    """Each with its line. The lines that cannot be used are left in `reader.skipped`.

    aliases: for each side, the ids that a benchmark's numbers stand for.
    """
    kind = {".nt": _triples, ".ttl": _triples, ".rdf": _cells, ".xml": _cells}.get(kind_of(path), _rows)
    decisions = []
    for line, read in kind(reader, path):
        try:
            if entry := read():
                decisions.append((line, _identified(sides, aliases, entry)))
        except Unusable as reason:
            reader.skip(path, line, str(reason))
    return decisions


def _identified(sides: Sequence[Vocabulary], aliases: Sequence[Mapping[str, str]], entry: Entry) -> Decision:
    def matches(side: int, names: Sequence[str]) -> list[int]:
        return next(filter(None, (sides[side].matches(aliases[side].get(n, n)) for n in names)), [])

    names = (entry.sources, entry.targets)
    found = list(map(matches, (0, 1), names))
    # Sameness has no direction, so a file may name the second graph's entity first.
    if entry.targets and not any(found) and all(swapped := list(map(matches, (0, 1), names[::-1]))):
        found = swapped
    problems = [
        f"{own[0]!r} names {'several entities' if numbers else 'no entity'} of the {order} graph"
        if own[0]
        else f"it has no {end}"
        for own, numbers, order, end in zip(
            names, found, ("first", "second"), ("source", "target"), strict=True
        )
        if own and len(numbers) != 1
    ]
    if problems:
        raise Unusable(" and ".join(problems))
    target = sides[1].ids[found[1][0]] if entry.targets else None
    return replace(entry.decision, source=sides[0].ids[found[0][0]], target=target)


def _rows(reader: Reader, path: File) -> Lines:
    text = "" if kind_of(path) in workbook.SUFFIXES else reader.table_text(path)
    # A spreadsheet pads the header's lines with separators, and may quote them.
    header = re.match(r'(?:\s*"?#.*\n)+(?=[\s,;]*.*subject_id)|', text, re.IGNORECASE)
    assert header is not None
    records = reader.records(path, LINK_COLUMNS, "\n" * header[0].count("\n") + text[header.end() :] or None)
    columns = records[0][1] if records else {}
    if "predicateid" in columns:
        prefixes = _prefixes(path, header[0])
        return ((line, partial(_mapping, record, prefixes)) for line, record in records)
    column = next((name for name in ("verdict", "decision", "status") if name in columns), None)
    for name in () if column else set(columns) - set(LINK_COLUMNS):
        values = {fold(record[name]) for _, record in records} - {""}
        if values and values <= _VERDICTS.keys() and name != "known":
            raise LinkLensError(f"The column {name!r} of {path} seems to hold verdicts. Call it verdict.")
    return ((line, partial(_row, record, column)) for line, record in records)


def _row(record: Record, column: str | None) -> Entry | None:
    if column and not record[column]:
        return None  # a list of matches, of which only some are decided
    if (verdict := _VERDICTS.get(fold(record[column]).replace("_", " ")) if column else "accepted") is None:
        raise Unusable(f"{record[column or '']!r} is no verdict; write {', '.join(_WORDS)}")
    # With scores and no verdicts, it is a model's list.
    unstated = "bulk" if not column and record.get("confidence") else "manual"
    if (method := _METHODS.get(fold(record.get("method") or unstated))) is None:
        raise Unusable(f"{record['method']!r} is no method; write {', '.join(JUSTIFICATIONS)}")
    details = [record.get(name, "") for name in ("confidence", "curator", "note", "date")]
    return _entry([record["source"]], [record["target"]], verdict, method, *details)


def _mapping(record: Record, prefixes: Mapping[str, str]) -> Entry:
    def names(curie: str) -> list[str]:
        prefix, _, local = curie.partition(":")
        if prefix not in prefixes:
            return [*readings(curie), unquote(local)]
        # The decoded form first: an identifier's own percent signs were encoded once more.
        return [*reversed(readings(prefixes[prefix] + local)), curie, unquote(local)]

    modifier, lacks_target = fold(record.get("predicatemodifier", "")), record["target"] == NO_TERM
    if fold(record["predicateid"]) not in _SAME:
        raise Unusable(f"its predicate is {record['predicateid']!r}, not skos:exactMatch or owl:sameAs")
    if modifier not in ("", "not") or (modifier and lacks_target):
        raise Unusable(f"it cannot have the predicate_modifier {record['predicatemodifier']!r}")
    verdict: Verdict = "no counterpart" if lacks_target else "rejected" if modifier else "accepted"
    method = _METHODS.get(fold(record.get("mappingjustification", "")), "unspecified")
    details = [record.get(name, "") for name in ("confidence", "authorlabel", "comment", "mappingdate")]
    details[1] = details[1] or record.get("authorid", "")
    return _entry(names(record["source"]), names(record["target"]), verdict, method, *details)


def _prefixes(path: File, header: str) -> dict[str, str]:
    lines = (re.sub(r'^\s*"?#|"?[\t,;]*$', "", line) for line in header.split("\n"))
    try:
        settings = yaml.safe_load("\n".join(lines))
        return {str(prefix): str(base) for prefix, base in (settings or {}).get("curie_map", {}).items()}
    except (yaml.YAMLError, AttributeError) as error:
        raise LinkLensError(f"The # lines of {path} are not YAML with a curie_map. Mend them.") from error


def _triples(reader: Reader, path: File) -> Lines:
    def entry(triple: Any) -> Entry:
        if triple.predicate.value.lower() not in _SAME:
            raise Unusable(f"its predicate is {triple.predicate}, not owl:sameAs")
        ours, theirs = (readings(getattr(end, "value", "")) for end in (triple.subject, triple.object))
        return _entry(ours, theirs, "accepted", "unspecified")

    found = rdf.statements(path, reader.text(path), partial(reader.skip, path))
    return ((line, partial(entry, triple)) for line, triple in found)


def _cells(reader: Reader, path: File) -> Lines:
    """With expat itself, since the trees built on it forget line numbers."""
    parser, cells, inside = expat.ParserCreate(namespace_separator=" "), list[dict[str, Any]](), [""]

    def start(name: str, attributes: dict[str, str]) -> None:
        inside[0] = name.rpartition(" ")[2]
        if inside[0] == "Cell":
            cells.append({"line": parser.CurrentLineNumber})
        elif cells:
            cells[-1][inside[0]] = next((v for key, v in attributes.items() if key.endswith("resource")), "")

    def content(text: str) -> None:
        if cells and inside[0] in ("relation", "measure"):
            cells[-1][inside[0]] += text.strip()

    def entry(cell: Record) -> Entry:
        if cell.get("relation", "=") != "=":
            raise Unusable(f"its relation is {cell['relation']!r}, not =")
        ours, theirs = (readings(cell.get(end, "")) for end in ("entity1", "entity2"))
        return _entry(ours, theirs, "accepted", "unspecified", cell.get("measure", ""))

    parser.StartElementHandler, parser.CharacterDataHandler = start, content
    try:
        parser.Parse(reader.text(path), True)
    except expat.ExpatError as error:
        raise LinkLensError(f"{path} is not well-formed XML: {error}. Export it again.") from error
    return ((cell["line"], partial(entry, cell)) for cell in cells)


def _entry(
    sources: list[str],
    targets: list[str],
    verdict: Verdict,
    method: Method,
    confidence: str = "",
    curator: str = "",
    note: str = "",
    day: str = "",
) -> Entry:
    try:
        chance = float(confidence.replace(",", ".")) if confidence else None
    except ValueError:
        chance = -1
    if not 0 <= (chance or 0) <= 1:
        raise Unusable(f"its confidence, {confidence!r}, is no number from 0 to 1")
    try:
        when = date.fromisoformat(day[:10]) if day else None
    except ValueError as error:
        raise Unusable(f"its date, {day!r}, is not written as 2026-01-31") from error
    about_a_pair = verdict in ("accepted", "rejected")
    return Entry(
        Decision("", None, verdict, method, chance, curator, note, when), sources, targets * about_a_pair
    )
