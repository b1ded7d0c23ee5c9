"""The Factbook's text parsers, and the invariants of the shipped world files."""

from importlib.resources import files

import pytest

from linklens.assets.sources import free_text


def table(name):
    text = (files("linklens.assets") / "world" / name).read_text(encoding="utf-8")
    return [tuple(line.split("\t")) for line in text.splitlines()]


def side_entities(side):
    return {entity for head, _, tail in table(f"zh-en/rel_triples_{side}") for entity in (head, tail)}


def test_neighbours_survive_asides_and_mixed_separators():
    text = "Cote d'Ivoire 1,941 km (of which 25 km is sea), Spain (Ceuta) 8 km and Spain (Melilla) 10.5 km"
    assert free_text.neighbours(text) == ["Cote d'Ivoire", "Spain"]


def test_a_partner_name_may_hold_a_comma():
    text = "China 26%, Congo, Republic of the 5% (2023)"
    assert free_text.shares(text) == [("China", 26), ("Congo, Republic of the", 5)]


def test_products_lose_markup_notes_and_quantifiers():
    text = "<em>mainland:</em> corn, small deposits of gold, oil and gas (2023)<br><b>note:</b> top ten"
    assert free_text.products(text) == ["maize", "gold", "petroleum", "natural gas"]


def test_memberships_keep_their_status():
    text = "CIS (associate, has not ratified), OAS (observer),&nbsp; WHO"
    expected = [("CIS", "associate, has not ratified"), ("OAS", "observer"), ("WHO", "")]
    assert free_text.memberships(text) == expected


def test_denominations_add_up_to_a_religion():
    text = "Muslim 90%, Protestant 3%, Roman Catholic 3%, Hindu <1% (2020 est.)"
    assert free_text.religions(text, least_share=5) == ["Islam", "Christianity"]


def test_capitals_lose_their_remarks():
    text = "La Paz (administrative); Sucre (constitutional [judicial]); note - Other is a port"
    assert free_text.capitals(text) == ["La Paz", "Sucre"]


def test_a_former_union_is_not_split_into_rulers():
    assert free_text.former_rulers("1 January 1956 (from Egypt and the UK)") == ["Egypt", "UK"]
    assert free_text.former_rulers("2006 (from the State Union of Serbia and Montenegro)") == []


def test_peru_has_five_neighbours_and_borders_go_both_ways():
    borders = {(head, tail) for head, relation, tail in table("facts.tsv") if relation == "borders"}
    neighbours = {tail for head, tail in borders if head == "Peru"}
    assert neighbours == {"Bolivia", "Brazil", "Chile", "Colombia", "Ecuador"}
    assert borders == {(tail, head) for head, tail in borders}


def test_every_entity_has_a_type_and_a_country_has_its_figures():
    headings, *rows = table("entities.tsv")
    described = {row[0]: dict(zip(headings, row, strict=True)) for row in rows}
    assert set(described) == {name for head, _, tail in table("facts.tsv") for name in (head, tail)}
    types = [described[name]["type"] for name in ("Peru", "Spanish", "Islam", "Amazon basin")]
    assert types == ["country", "language", "religion", "drainage basin"]
    assert [described["Peru"][name] for name in ("latitude", "longitude")] == ["-10", "-76"]
    assert [described[name]["area in km²"] for name in ("Peru", "Chad")] == ["1285216", "1284000"]
    assert 4e8 < float(described["Spanish"]["speakers"]) < 6e8


def test_facts_are_sorted_and_their_names_are_clean():
    facts = table("facts.tsv")
    assert facts == sorted(set(facts))
    assert all(head != tail for head, _, tail in facts)
    names = {name for head, _, tail in facts for name in (head, tail)}
    assert len({name.casefold() for name in names}) == len(names)
    assert not [name for name in names if set(name) & set("\"'<>%;")]


@pytest.mark.parametrize("side", [1, 2])
def test_links_are_one_to_one_and_leave_a_tenth_unpartnered(side):
    linked = [link[side - 1] for link in table("zh-en/ent_links")]
    entities = side_entities(side)
    assert len(set(linked)) == len(linked)
    assert set(linked) <= entities
    assert 0.07 < 1 - len(linked) / len(entities) < 0.13


@pytest.mark.parametrize("side", [1, 2])
def test_labels_are_unique_within_a_side(side):
    labels = dict(table("zh-en/entity2text.txt"))
    entities = side_entities(side)
    assert len({labels[entity] for entity in entities}) == len(entities)


def test_links_join_translations():
    labels = dict(table("zh-en/entity2text.txt"))
    chinese = {labels[en]: labels[zh] for zh, en in table("zh-en/ent_links")}
    countries = ["Peru", "Chile", "China", "Japan", "Germany", "France"]
    assert [chinese[name] for name in countries] == ["秘鲁", "智利", "中国", "日本", "德国", "法国"]
