"""Gives every entity a readable name that no other entity has."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping

from .facts import Entity, Kind


def fold(name: str) -> str:
    """A key under which spellings that differ in accents, case or punctuation meet."""
    name = re.sub(r"\bst\b", "saint", name.casefold()).replace("&", "and")
    return re.sub(r"[^a-z0-9]", "", unicodedata.normalize("NFKD", name))


def without_quotes(name: str) -> str:
    """Turn apostrophes into the letter ʼ (U+02BC), which no TSV reader takes for a quote."""
    return re.sub(r'["“”]', "", re.sub(r"['‘’]", "ʼ", name))


def unique_names(names: Mapping[Entity, str], qualify: Callable[[Entity, str], str]) -> dict[Entity, str]:
    """Qualify the names that clash, ignoring case; leave out the entities that still clash after that."""
    rank = {kind: position for position, kind in enumerate(Kind)}
    rivals: dict[str, list[Entity]] = {}
    for entity, name in names.items():
        rivals.setdefault(without_quotes(name).casefold(), []).append(entity)

    chosen = {}
    for group in rivals.values():
        for entity in group:
            first = all(rank[entity.kind] < rank[other.kind] for other in group if other != entity)
            chosen[entity] = without_quotes(names[entity] if first else qualify(entity, names[entity]))
    uses = Counter(name.casefold() for name in chosen.values())
    return {entity: name for entity, name in chosen.items() if uses[name.casefold()] == 1}


def english_names(names: Mapping[Entity, str], countries: Mapping[str, Entity]) -> dict[Entity, str]:
    towns = Counter(name for entity, name in names.items() if entity.kind in (Kind.CITY, Kind.PLACE))

    def qualify(entity: Entity, name: str) -> str:
        if entity.kind is Kind.SCRIPT:
            return f"{name} script"
        if entity.kind in (Kind.CITY, Kind.PLACE) and towns[name] > 1:
            return f"{name} ({countries[entity.code].name})"
        return f"{name} ({entity.kind})"

    return unique_names(names, qualify)
