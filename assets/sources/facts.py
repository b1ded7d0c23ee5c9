"""Entities and facts as the sources give them, and the way they are written out."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple


class Kind(StrEnum):
    """Where two entities share a name, the kind listed first keeps it bare."""

    COUNTRY = "country"
    REGION = "region"
    ORGANIZATION = "organization"
    LANGUAGE = "language"
    CITY = "city"
    PLACE = "time zone"  # what a zone is named after: mostly a city, at times an island or a whole country
    SCRIPT = "script"
    CURRENCY = "currency"
    PRODUCT = "product"  # one kind for goods, resources and industries, so that "gold" is a single entity
    COLOR = "color"
    TOPIC = "topic"


class Entity(NamedTuple):
    kind: Kind
    name: str
    code: str = ""  # CLDR's code; for a city or a place, that of its country


class Fact(NamedTuple):
    head: Entity
    relation: str
    tail: Entity


def entities_of(facts: Iterable[Fact]) -> set[Entity]:
    return {entity for fact in facts for entity in (fact.head, fact.tail)}


def write_table(path: Path, rows: Iterable[Sequence[str]]) -> None:
    """Write sorted, distinct rows, so that the order says nothing about how they were made."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = sorted({"\t".join(row) + "\n" for row in rows})
    path.write_bytes("".join(lines).encode("utf-8"))
