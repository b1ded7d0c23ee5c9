"""Builds the demo's world graph and its two alignment tasks."""

from pathlib import Path

from .bilingual import write_alignment
from .cldr import Cldr
from .countries import write_countries
from .descriptions import write_descriptions
from .factbook import Factbook
from .facts import Kind, entities_of, write_table
from .naming import english_names


def build_world(out: Path, cldr: Path = Path("/usr/share/unicode/cldr")) -> None:
    """Write the graph's two tables, `zh-en/` and `countries/`. The same sources give the same bytes."""
    locale_data = Cldr(cldr)
    factbook = Factbook(locale_data.territories)
    factbook_facts = factbook.facts()
    cldr_facts = locale_data.facts(capitals={f.tail for f in factbook_facts if f.relation == "has capital"})

    facts = cldr_facts | factbook_facts
    entities = entities_of(facts)
    names = english_names({entity: entity.name for entity in entities}, locale_data.countries)
    if clashing := entities - names.keys():
        raise ValueError(f"These entities cannot be told apart by name: {sorted(clashing)}")
    write_table(out / "facts.tsv", ((names[head], relation, names[tail]) for head, relation, tail in facts))
    write_descriptions(out / "entities.tsv", names, facts, locale_data.figures(), factbook.profiles)

    between_countries = {f for f in factbook_facts if f.head.kind is f.tail.kind is Kind.COUNTRY}
    write_alignment(out / "zh-en", cldr_facts | between_countries, locale_data.labels, locale_data.countries)
    write_countries(out / "countries", cldr)
