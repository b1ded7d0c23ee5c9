"""Links or decisions between two graphs: SSSOM, a table, `owl:sameAs` statements or an OAEI alignment."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple
from urllib.parse import unquote
from xml.parsers import expat

from ..errors import LinkLensError
from ..graph.decision import Decision
from ..graph.vocabulary import Vocabulary
from .claims import Claim, Lines, PassedOver, Unusable, claim, verdict_of
from .formats import RDF, TABLES
from .inputs import File
from .iris import readings
from .pair_table import table_claims
from .rdf import statements
from .reader import Reader
from .xml_text import xml_text


class Listed(NamedTuple):
    decisions: list[tuple[int, Decision]]  # each with its line
    passed_over: int  # lines that say something else, such as that one entity is broader than the other


@dataclass(frozen=True, eq=False)
class _GraphNames:
    entities: Vocabulary
    aliases: Mapping[str, str]

    def matches(self, names: Sequence[str]) -> list[int]:
        for name in names:
            if found := self.entities.matches(self.aliases.get(name, name)):
                return found
        return next(filter(None, (self._by_decoded.get(unquote(name)) for name in names if "%" in name)), [])

    @cached_property
    def _by_decoded(self) -> dict[str, list[int]]:
        """An id that has percent signs of its own cannot be told from those that exporting it added."""
        found: dict[str, list[int]] = {}
        for number, name in enumerate(self.entities.ids):
            if "%" in name:
                found.setdefault(unquote(name), []).append(number)
        return found


def read_decisions(
    reader: Reader,
    file: File,
    entities: Sequence[Vocabulary],
    dataset: str = "",
    aliases: Sequence[Mapping[str, str]] = ({}, {}),
) -> Listed:
    """The lines that cannot be used are left in `reader.skipped`.

    aliases: for each side, the ids that a benchmark's numbers stand for.
    """
    sides = list(map(_GraphNames, entities, aliases))
    decisions, others = [], Counter[str]()
    for line, read in claims_in(reader, file, dataset):
        try:
            decisions.append((line, _identified(sides, read())))
        except Unusable as reason:
            reader.skip(file, line, str(reason))
        except PassedOver as instead:
            others[str(instead)] += 1
    if others:
        counts = ", ".join(f"{count:,} with {what}" for what, count in others.most_common(5))
        reader.notes.append(
            f"Passed over in {file.name}, because they do not say whether two entities are the same: "
            f"{counts}."
        )
    return Listed(decisions, others.total())


def claims_in(reader: Reader, file: File, dataset: str = "") -> Lines:
    form = reader.format_of(file)
    if form in TABLES:
        return table_claims(reader, file, dataset)
    if form == "an OAEI alignment":
        return _cells(reader, file)
    if form in RDF:
        return _statements(reader, file)
    raise LinkLensError(
        f"{file} is {form}, which holds no pairs.", "Give a table, SSSOM, RDF or an OAEI alignment."
    )


def _identified(sides: Sequence[_GraphNames], claimed: Claim) -> Decision:
    names = (claimed.sources, claimed.targets)
    found = list(map(_GraphNames.matches, sides, names))
    # Sameness has no direction, so a file may name the second graph's entity first.
    if claimed.targets and not any(found):
        swapped = list(map(_GraphNames.matches, sides, names[::-1]))
        found = swapped if all(swapped) else found
    problems = []
    for own, numbers, order, end in zip(names, found, ("first", "second"), ("source", "target"), strict=True):
        if own and not own[0]:
            problems.append(f"it has no {end}")
        elif own and len(numbers) != 1:
            what = "several entities" if numbers else "no entity"
            problems.append(f"{own[0]!r} names {what} of the {order} graph")
    if problems:
        raise Unusable(" and ".join(problems))
    target = sides[1].entities.ids[found[1][0]] if claimed.targets else None
    return replace(claimed.decision, source=sides[0].entities.ids[found[0][0]], target=target)


def _statements(reader: Reader, file: File) -> Lines:
    def read(subject: str, predicate: str, value: str) -> Claim:
        verdict = verdict_of(predicate)
        if subject.startswith("_:") or value.startswith("_:"):
            raise PassedOver("a class expression")
        return claim(readings(subject), readings(value), verdict)

    return ((line, partial(read, *cells)) for line, *cells, _ in statements(reader, file).itertuples())


def _cells(reader: Reader, file: File) -> Lines:
    """Read the cells with expat itself, since the trees built on it forget line numbers."""
    parser, cells, inside = expat.ParserCreate(namespace_separator=" "), list[dict[str, Any]](), list[str]()

    def start(name: str, attributes: dict[str, str]) -> None:
        inside.append(tag := name.rpartition(" ")[2])
        if tag == "Cell":
            cells.append({"line": parser.CurrentLineNumber})
        iri = next((value for key, value in attributes.items() if key.endswith(("resource", "about"))), "")
        # EDOAL names a plain entity one element deeper. Anything below that is a class expression.
        for depth, part in enumerate(reversed(inside)):
            if part in ("entity1", "entity2", "relation") and "Cell" in inside and (iri or depth > 1):
                cells[-1][part if depth < 2 else "expression"] = iri

    def content(text: str) -> None:
        if "Cell" in inside and inside[-1] in ("relation", "measure"):
            cells[-1][inside[-1]] = cells[-1].get(inside[-1], "") + text.strip()

    def read(cell: Mapping[str, str]) -> Claim:
        if "expression" in cell:
            raise PassedOver("a class expression")
        verdict = verdict_of(cell.get("relation") or "=")
        ours, theirs = (readings(cell.get(end, "")) for end in ("entity1", "entity2"))
        return claim(ours, theirs, verdict, confidence=cell.get("measure", ""))

    parser.StartElementHandler, parser.CharacterDataHandler = start, content
    parser.EndElementHandler = lambda _: inside.pop()
    try:
        parser.Parse(xml_text(file, reader.reading.encoding), True)
    except expat.ExpatError as error:
        raise LinkLensError(f"{file} is not well-formed XML: {error}.", "Export it again.") from error
    return ((cell["line"], partial(read, cell)) for cell in cells)
