"""N-Triples and Turtle. A statement about two resources is a fact; an `rdfs:label` is a name."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pyoxigraph

from ..errors import LinkLensError
from ..graph.triples import Triples
from ..graph.vocabulary import tidy
from .inputs import File, kind_of, lines_of

SUFFIXES = (".nt", ".ttl")
_LABEL = "http://www.w3.org/2000/01/rdf-schema#label"

Skip = Callable[[int, str], None]  # given a line and the reason


class RdfGraph(NamedTuple):
    facts: Triples
    labels: dict[str, str]
    literals: int  # other than labels, and left out
    languages: set[str]  # of the labels


def statements(file: File, text: str, skip: Skip) -> Iterator[tuple[int, Any]]:
    """Each with its line; in Turtle, which tells none, with its place among the statements."""
    # Leniently, because public dumps have IRIs with spaces and quotes in them. Nothing is fetched.
    if kind_of(file) == ".ttl":
        try:
            yield from enumerate(pyoxigraph.parse(text, pyoxigraph.RdfFormat.TURTLE, lenient=True), 1)
        except SyntaxError as error:
            raise LinkLensError(f"{file} is not valid Turtle. {error.msg}. Mend that line.") from error
        return
    # By line, or one unclosed quote would swallow the lines after it.
    for number, line in enumerate(lines_of(file, text), 1):
        try:
            found = list(pyoxigraph.parse(line, pyoxigraph.RdfFormat.N_TRIPLES, lenient=True))
        except SyntaxError:
            skip(number, "it is not an N-Triples statement")
            continue
        for statement in found:
            yield number, statement


def read_rdf(file: File, text: str, language: str | None, skip: Skip) -> RdfGraph:
    literals, languages = 0, set[str]()
    best: dict[str, tuple[bool, bool, str, str]] = {}
    blanks: dict[str, str] = {}
    wanted = f"{(language or 'en').lower()}-"

    def identifier(node: Any) -> str:
        if isinstance(node, pyoxigraph.NamedNode):
            return tidy(node.value)
        # The parser names a blank node at random, and a seed must give the same model twice.
        return blanks.setdefault(str(node), f"_:b{len(blanks) + 1}")

    def links() -> Iterator[tuple[str, ...]]:
        nonlocal literals
        for _, (subject, predicate, value, _) in statements(file, text, skip):
            if not isinstance(value, pyoxigraph.Literal):
                yield identifier(subject), identifier(predicate), identifier(value)
            elif predicate.value == _LABEL and (label := tidy(value.value)):
                tag, name = f"{(value.language or '').lower()}-", identifier(subject)
                offer = (not tag.startswith(wanted), not tag.startswith("en-"), tag, label)
                best[name] = min(offer, best.get(name, offer))
                languages.add(tag.partition("-")[0])
            else:
                literals += 1

    facts = Triples(links())
    return RdfGraph(facts, {name: offer[-1] for name, offer in best.items()}, literals, languages - {""})
