"""Two tables of countries to match, the Factbook's and CLDR's, each in its source's own words and figures."""

import html
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from xml.etree.ElementTree import parse

import pandas as pd

from .cldr import PLACEHOLDERS, read_names
from .factbook import Profile, code_of, profiles, text

LANGUAGES_LISTED = 4
NOT_GIVEN = ("", "none")


def write_countries(out: Path, cldr: Path) -> None:
    """`pairs.csv` joins the two by country code, which neither table offers as evidence."""
    by_file = dict(profiles())
    ours, theirs = pd.DataFrame(_factbook_rows(by_file)), pd.DataFrame(_cldr_rows(cldr / "common"))
    pairs = pd.DataFrame({"source": ours.id, "target": [code_of(name, by_file[name]) for name in ours.id]})
    out.mkdir(parents=True, exist_ok=True)
    for name, table in {
        "factbook": ours,
        "cldr": theirs,
        "pairs": pairs[pairs.target.isin(theirs.id)],
    }.items():
        table.sort_values(table.columns[0]).to_csv(out / f"{name}.csv", index=False, lineterminator="\n")


def _factbook_rows(by_file: Mapping[str, Profile]) -> Iterator[dict[str, str]]:
    for file, profile in by_file.items():
        forms = ("conventional short form", "conventional long form", "local short form")
        names = [_plain(text(profile, "Government", "Country name", form)) for form in forms]
        if not (names := list(dict.fromkeys(name for name in names if name not in NOT_GIVEN))):
            continue
        people = "People and Society"
        languages = text(profile, people, "Languages", "Languages") or text(profile, people, "Languages")
        listed = [re.sub(r"[<~]?[\d.]+%.*", "", name).strip() for name in re.split("[,;]", _plain(languages))]
        population = text(profile, people, "Population", "total") or text(profile, people, "Population")
        yield {
            "id": file,
            "name": names[0],
            "synonyms": "; ".join(names[1:]),
            "population": _number(population),
            "languages": ", ".join([name for name in listed if name][:LANGUAGES_LISTED]),
            "currency": _plain(text(profile, "Economy", "Exchange rates", "Currency").partition(" per ")[0]),
            "literacy": _number(text(profile, people, "Literacy", "total population")),
        }


def _cldr_rows(common: Path) -> Iterator[dict[str, str]]:
    names, english = read_names(common / "main" / "en.xml"), parse(common / "main" / "en.xml")
    data = parse(common / "supplemental" / "supplementalData.xml")
    for territory in data.iterfind("territoryInfo/territory"):
        if (code := territory.attrib["type"]) in PLACEHOLDERS:
            continue
        tags = dict.fromkeys(entry.attrib["type"].split("_")[0] for entry in territory)
        languages = [names["language", tag] for tag in tags if ("language", tag) in names and tag != "und"]
        currencies = data.iterfind(f"currencyData/region[@iso3166='{code}']/currency")
        current = [each.attrib["iso4217"] for each in currencies if not {"to", "tender"} & set(each.attrib)]
        other_names = english.iterfind(f".//territories/territory[@type='{code}'][@alt]")
        yield {
            "id": code,
            "name": names["territory", code],
            "synonyms": "; ".join(each.text or "" for each in other_names),
            "inhabitants": territory.attrib["population"],
            "speaks": ", ".join(languages[:LANGUAGES_LISTED]),
            "pays in": ", ".join(names["currency", each] for each in current),
            "literacy": territory.attrib["literacyPercent"],
        }


def _plain(marked_up: str) -> str:
    """The text without its markup and its remarks in brackets."""
    return " ".join(re.sub(r"<[^>]*>|\([^)]*\)", " ", html.unescape(marked_up)).split())


def _number(words: str) -> str:
    found = re.match(r"[\d,.]+(?! million)(?=[ %]|$)", words)
    return found[0].replace(",", "") if found else ""
