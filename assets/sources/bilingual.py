"""The Chinese-English alignment task, in the OpenEA layout."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

from .facts import Entity, Fact, Kind, entities_of, write_table
from .naming import english_names, unique_names

SEED = 0
FACT_SHARE = 0.75
ONE_SIDED_SHARE = 0.09  # of all entities, for each side; that is a tenth of the side
ON_BOTH_SIDES = {"Peru", "Chile", "China", "Japan", "Germany", "France"}

CHINESE_RELATIONS = {
    "also written in": "次要文字",
    "borders": "接壤",
    "exports to": "出口至",
    "formerly in time zone": "曾属时区",
    "formerly used currency": "曾用货币",
    "gained independence from": "独立自",
    "has official language": "官方语言",
    "has regional language": "地区官方语言",
    "has spoken language": "使用语言",
    "imports from": "进口自",
    "in region": "所在地区",
    "in time zone": "所属时区",
    "located in": "位于",
    "member of": "所属组织",
    "originated in": "起源于",
    "part of": "上级地区",
    "starts week on": "每周首日",
    "territory of": "隶属于",
    "uses calendar": "使用历法",
    "uses currency": "使用货币",
    "uses time zone": "使用时区",
    "written in": "书写文字",
}
CHINESE_KINDS = {
    Kind.REGION: "地区",
    Kind.LANGUAGE: "语言",
    Kind.CITY: "城市",
    Kind.PLACE: "时区",
    Kind.SCRIPT: "文字",
    Kind.CURRENCY: "货币",
}

Item = TypeVar("Item", Entity, Fact, str)


def shuffled(items: Iterable[Item], purpose: str) -> list[Item]:
    """Order by a seeded hash: unlike `random.shuffle`, it is the same in every Python version."""
    return sorted(items, key=lambda item: sha256(json.dumps([SEED, purpose, item]).encode()).digest())


@dataclass(frozen=True)
class Side:
    facts: set[Fact]
    entity_ids: dict[Entity, str]
    relation_ids: dict[str, str]

    def rows(self) -> list[tuple[str, str, str]]:
        return [(self.entity_ids[h], self.relation_ids[r], self.entity_ids[t]) for h, r, t in self.facts]


def choose_absent(candidates: Iterable[Entity], facts: set[Fact], count: int) -> set[Entity]:
    """The first `count` candidates whose removal leaves every other entity a fact."""
    neighbours: dict[Entity, set[Entity]] = {}
    for head, _, tail in facts:
        neighbours.setdefault(head, set()).add(tail)
        neighbours.setdefault(tail, set()).add(head)
    absent: set[Entity] = set()
    for entity in candidates:
        gone = absent | {entity}
        if len(gone) <= count and all(neighbours[other] - gone for other in neighbours[entity] - gone):
            absent = gone
    return absent


def sample_side(language: str, facts: set[Fact], absent: set[Entity]) -> Side:
    available = shuffled((f for f in facts if absent.isdisjoint((f.head, f.tail))), f"{language} facts")
    # Take one fact for every entity first, so that sampling strands none of them.
    kept: set[Fact] = set()
    covered: set[Entity] = set()
    for fact in available:
        if not covered.issuperset((fact.head, fact.tail)):
            kept.add(fact)
            covered.update((fact.head, fact.tail))
    others = [fact for fact in available if fact not in kept]
    kept.update(others[: max(0, round(FACT_SHARE * len(available)) - len(kept))])
    entities = shuffled(covered, f"{language} entities")
    relations = shuffled({fact.relation for fact in kept}, f"{language} relations")
    return Side(
        kept,
        {entity: f"{language}:{number:04}" for number, entity in enumerate(entities)},
        {relation: f"{language}:r{number:02}" for number, relation in enumerate(relations)},
    )


def _qualify_in_chinese(entity: Entity, name: str) -> str:
    return f"{name}（{CHINESE_KINDS[entity.kind]}）" if entity.kind in CHINESE_KINDS else name


def write_alignment(
    out: Path, facts: set[Fact], labels: Mapping[Entity, tuple[str, str]], countries: Mapping[str, Entity]
) -> None:
    labelled = entities_of(facts) & labels.keys()
    chinese = unique_names({entity: labels[entity][0] for entity in labelled}, _qualify_in_chinese)
    english = english_names({entity: labels[entity][1] for entity in labelled}, countries)
    named = chinese.keys() & english.keys()
    facts = {fact for fact in facts if fact.head in named and fact.tail in named}

    entities = entities_of(facts)
    optional = shuffled((e for e in entities if english[e] not in ON_BOTH_SIDES), "one-sided")
    count = round(ONE_SIDED_SHARE * len(entities))
    only_english = choose_absent(optional, facts, count)
    only_chinese = choose_absent((e for e in optional if e not in only_english), facts, count)
    zh = sample_side("zh", facts, absent=only_english)
    en = sample_side("en", facts, absent=only_chinese)

    write_table(out / "rel_triples_1", zh.rows())
    write_table(out / "rel_triples_2", en.rows())
    shared = zh.entity_ids.keys() & en.entity_ids.keys()
    write_table(out / "ent_links", ((zh.entity_ids[entity], en.entity_ids[entity]) for entity in shared))
    write_table(
        out / "entity2text.txt",
        [(id_, chinese[entity]) for entity, id_ in zh.entity_ids.items()]
        + [(id_, english[entity]) for entity, id_ in en.entity_ids.items()],
    )
    write_table(
        out / "relation2text.txt",
        [(id_, CHINESE_RELATIONS[relation]) for relation, id_ in zh.relation_ids.items()]
        + [(id_, relation) for relation, id_ in en.relation_ids.items()],
    )
