"""Facts from Unicode CLDR, with the English and Chinese names of their entities."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, parse

from .facts import Entity, Fact, Kind
from .naming import fold
from .spellings import COUNTRY_NAMES, LANGUAGE_FAMILIES, ZONE_CITIES

MEMBERSHIP_GROUPS = ("EU", "EZ", "UN")
PLACEHOLDERS = {"001", "ZZ", "XA", "XB", "und", "mul", "zxx", "Zinh", "Zyyy", "Zzzz", "XXX"}
LANGUAGE_RELATIONS = {
    "official": "has official language",
    "de_facto_official": "has official language",
    "official_regional": "has regional language",
    "": "has spoken language",
}
# Where a locale file keeps each sort of name: the elements with a code, and the text below them.
NAME_PATHS = {
    "territory": (".//territories/territory", "."),
    "language": (".//languages/language", "."),
    "script": (".//scripts/script", "."),
    "calendar": (".//types/type[@key='calendar']", "."),
    "day": (".//calendar[@type='gregorian']//dayContext[@type='format']/dayWidth[@type='wide']/day", "."),
    "currency": (".//currencies/currency", "displayName"),
    "zone": (".//timeZoneNames/zone", "exemplarCity"),
    "metazone": (".//timeZoneNames/metazone", "long/*"),  # the generic name, else the standard one
}

# A fact whose ends may have no English name, in which case it is left out.
Candidate = tuple[Entity | None, str, Entity | None]


def read_names(locale: Path) -> dict[tuple[str, str], str]:
    root = parse(locale).getroot()
    return {
        (sort, element.attrib["type"]): text
        for sort, (elements, below) in NAME_PATHS.items()
        for element in root.iterfind(elements)
        if element.get("alt") in (None, "stand-alone") and (text := element.findtext(below))
    }


class Cldr:
    """`labels` holds CLDR's (Chinese, English) names for the entities that have both."""

    def __init__(self, root: Path) -> None:
        self._common = root / "common"
        main = self._common / "main"
        self._english = read_names(main / "root.xml") | read_names(main / "en.xml")
        self._chinese = read_names(main / "zh.xml")
        self._data = self._supplement("supplementalData")
        self.labels: dict[Entity, tuple[str, str]] = {}
        self.territories = self._territories()
        self.countries = {code: t for code, t in self.territories.items() if t.kind is Kind.COUNTRY}

    def facts(self, capitals: set[Entity]) -> set[Fact]:
        """A time zone named after one of `capitals` becomes that same entity."""
        candidates = (
            *self._regions(),
            *self._languages(),
            *self._language_families(),
            *self._scripts(),
            *self._currencies(),
            *self._calendars(),
            *self._time_zones(capitals),
        )
        return {Fact(head, relation, tail) for head, relation, tail in candidates if head and tail}

    def figures(self) -> dict[str, Element]:
        """By country code: its population and GDP, and its languages' shares."""
        return {each.attrib["type"]: each for each in self._data.iterfind("territoryInfo/territory")}

    def _supplement(self, name: str) -> Element:
        return parse(self._common / "supplemental" / f"{name}.xml").getroot()

    def _label(self, entity: Entity, sort: str, code: str, english: str) -> Entity:
        chinese = self._chinese.get((sort, code), "")
        if not chinese.isascii():  # an untranslated name is no Chinese name
            self.labels[entity] = (chinese, english)
        return entity

    def _entity(self, kind: Kind, sort: str, code: str) -> Entity | None:
        english = self._english.get((sort, code))
        if english is None or code in PLACEHOLDERS:
            return None
        return self._label(Entity(kind, english, code), sort, code, english)

    def _language(self, tag: str) -> Entity | None:
        return self._entity(Kind.LANGUAGE, "language", tag.split("_")[0])

    def _territories(self) -> dict[str, Entity]:
        territories = {}
        for (sort, code), english in self._english.items():
            if sort != "territory" or code in PLACEHOLDERS:
                continue
            kind = Kind.REGION if code.isdigit() or code == "QO" else Kind.COUNTRY
            if code in MEMBERSHIP_GROUPS:
                kind = Kind.ORGANIZATION
            name = COUNTRY_NAMES.get(code, english.replace("&", "and"))
            territories[code] = self._label(Entity(kind, name, code), sort, code, english)
        return territories

    def _regions(self) -> Iterator[Candidate]:
        for group in self._data.iterfind("territoryContainment/group"):
            code = group.attrib["type"]
            if group.get("status") == "deprecated":
                continue
            for part in group.attrib["contains"].split():
                relation = "in region" if part in self.countries else "part of"
                if code in MEMBERSHIP_GROUPS:
                    relation = "member of"
                yield self.territories.get(part), relation, self.territories.get(code)

    def _languages(self) -> Iterator[Candidate]:
        for code, territory in self.figures().items():
            country = self.countries.get(code)
            # A language is listed once for each script; only its highest status is kept.
            seen = set()
            for status, relation in LANGUAGE_RELATIONS.items():
                for entry in territory:
                    language = self._language(entry.attrib["type"])
                    if entry.get("officialStatus", "") == status and language not in seen:
                        seen.add(language)
                        yield country, relation, language

    def _language_families(self) -> Iterator[Candidate]:
        groups = self._supplement("languageGroup").iter("languageGroup")
        members = {group.attrib["parent"]: (group.text or "").split() for group in groups}
        for code, name in LANGUAGE_FAMILIES.items():
            family = Entity(Kind.TOPIC, f"{name} languages")
            pending = list(members[code])
            while pending:
                member = pending.pop()
                pending += members.get(member, [])
                yield self._language(member), "in language family", family

    def _scripts(self) -> Iterator[Candidate]:
        entries = self._data.findall("languageData/language[@scripts]")
        # "secondary" marks a minor script, but also the only script of most ancient languages.
        with_main_script = {entry.attrib["type"] for entry in entries if "alt" not in entry.attrib}
        for entry in entries:
            tag = entry.attrib["type"]
            relation = (
                "also written in" if "alt" in entry.attrib and tag in with_main_script else "written in"
            )
            for code in entry.attrib["scripts"].split():
                yield self._language(tag), relation, self._entity(Kind.SCRIPT, "script", code)
        metadata = (self._common / "properties" / "scriptMetadata.txt").read_text(encoding="utf-8")
        for line in metadata.splitlines():
            if line and not line.startswith("#"):
                code, _, _, origin, *_ = (field.strip() for field in line.split(";"))
                yield self._entity(Kind.SCRIPT, "script", code), "originated in", self.countries.get(origin)

    def _currencies(self) -> Iterator[Candidate]:
        for region in self._data.iterfind("currencyData/region"):
            tender = [entry for entry in region if entry.get("tender") != "false"]
            current = {entry.attrib["iso4217"] for entry in tender if "to" not in entry.attrib}
            for code in (entry.attrib["iso4217"] for entry in tender):
                yield (
                    self.countries.get(region.attrib["iso3166"]),
                    "uses currency" if code in current else "formerly used currency",
                    self._entity(Kind.CURRENCY, "currency", code),
                )

    def _calendars(self) -> Iterator[Candidate]:
        for entry in self._data.iterfind("calendarPreferenceData/calendarPreference"):
            for code in entry.attrib["territories"].split():
                for calendar in entry.attrib["ordering"].split():
                    # Every country uses the Gregorian calendar, but CLDR says so for only a few.
                    if calendar != "gregorian" and not calendar.startswith("islamic-"):
                        tail = self._entity(Kind.TOPIC, "calendar", calendar)
                        yield self.countries.get(code), "uses calendar", tail
        for entry in self._data.iterfind("weekData/firstDay"):
            if "alt" not in entry.attrib:
                day = self._entity(Kind.TOPIC, "day", entry.attrib["day"])
                for code in entry.attrib["territories"].split():
                    yield self.countries.get(code), "starts week on", day

    def _time_zones(self, capitals: set[Entity]) -> Iterator[Candidate]:
        capital_by_key = {(fold(city.name), city.code): city for city in capitals}
        country_of = {
            zone: self.countries[entry.attrib["territory"]]
            for entry in self._supplement("windowsZones").iter("mapZone")
            if entry.attrib["territory"] in self.countries
            for zone in entry.attrib["type"].split()
        }
        for history in self._supplement("metaZones").iter("timezone"):
            zone = history.attrib["type"]
            if (country := country_of.get(zone)) is None:
                continue
            # CLDR's own rule: without a listed name, the zone's id gives it.
            english = self._english.get(("zone", zone), zone.split("/")[-1].replace("_", " "))
            name = ZONE_CITIES.get(english, english)
            place = capital_by_key.get((fold(name), country.code), Entity(Kind.PLACE, name, country.code))
            yield self._label(place, "zone", zone, english), "located in", country
            current = {use.attrib["mzone"] for use in history if "to" not in use.attrib}
            for code in (use.attrib["mzone"] for use in history):
                metazone = self._entity(Kind.TOPIC, "metazone", code)
                yield place, "in time zone" if code in current else "formerly in time zone", metazone
                if code in current:
                    yield country, "uses time zone", metazone
