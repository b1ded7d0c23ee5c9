"""The table that gives the world's entities their types and attributes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from xml.etree.ElementTree import Element

import pandas as pd

from .factbook import Profile, text
from .facts import Entity, Fact, Kind

Values = dict[str, float | str | None]

# A topic is only ever an object, and its relation says what it is.
TOPIC_TYPES = {
    "gained independence from": "former state",
    "has government type": "form of government",
    "has only signed": "treaty",
    "party to": "treaty",
    "has religion": "religion",
    "in drainage basin": "drainage basin",
    "in language family": "language family",
    "formerly in time zone": "time zone",
    "in time zone": "time zone",
    "uses time zone": "time zone",
    "starts week on": "weekday",
    "uses calendar": "calendar",
}
CODED = (Kind.COUNTRY, Kind.LANGUAGE, Kind.SCRIPT, Kind.CURRENCY)
AREA = re.compile(r"([1-9][\d,.]*)( million)? sq km")
COORDINATES = re.compile(r"(\d+) (\d+) ([NS]), (\d+) (\d+) ([EW])")


def write_descriptions(
    path: Path,
    names: Mapping[Entity, str],
    facts: Iterable[Fact],
    territories: Mapping[str, Element],
    profiles: Iterable[tuple[Entity, Profile]],
) -> None:
    """territories: CLDR's figures, by country code."""
    types = {entity: "place" if entity.kind is Kind.PLACE else entity.kind.value for entity in names}
    types |= {tail: TOPIC_TYPES[relation] for _, relation, tail in facts if tail.kind is Kind.TOPIC}
    speakers, land = _speakers(territories.values()), dict(_land(list(profiles)))

    def attributes(entity: Entity) -> Values:
        if entity.kind is Kind.COUNTRY:
            return _people(territories[entity.code]) | land.get(entity, {})
        return {"speakers": speakers.get(entity.code)} if entity.kind is Kind.LANGUAGE else {}

    rows = [
        {"id": name, "type": types[entity], "code": entity.code if entity.kind in CODED else None}
        | attributes(entity)
        for entity, name in sorted(names.items(), key=lambda each: each[1])
    ]
    pd.DataFrame(rows).to_csv(path, sep="\t", index=False, float_format="%.12g", lineterminator="\n")


def _people(territory: Element) -> Values:
    population = int(territory.attrib["population"])
    return {
        "population": population,
        "GDP per person in dollars": round(int(territory.attrib["gdp"]) / population, -2),
    }


def _speakers(territories: Iterable[Element]) -> dict[str, float]:
    """By language code, to three figures."""
    total = Counter[str]()
    for territory in territories:
        # A language is listed once for each script, and the same people may read both.
        shares = sorted((float(each.attrib["populationPercent"]), each.attrib["type"]) for each in territory)
        for code, share in {tag.split("_")[0]: share for share, tag in shares}.items():
            total[code] += round(share / 100 * int(territory.attrib["population"]))
    return {code: float(f"{count:.3g}") for code, count in total.items() if count}


def _land(profiles: list[tuple[Entity, Profile]]) -> Iterator[tuple[Entity, Values]]:
    parts = Counter(country for country, _ in profiles)
    for country, profile in profiles:
        if parts[country] > 1:  # each profile has the figures of a part only
            continue
        values: Values = {}
        if found := AREA.match(text(profile, "Geography", "Area", "total")):
            values["area in km²"] = float(found[1].replace(",", "")) * (1e6 if found[2] else 1)
        if found := COORDINATES.search(text(profile, "Geography", "Geographic coordinates")):
            for name, at in (("latitude", 1), ("longitude", 4)):
                degrees = round(int(found[at]) + int(found[at + 1]) / 60, 1)
                values[name] = 0 - degrees if found[at + 2] in "SW" else degrees
        yield country, values
