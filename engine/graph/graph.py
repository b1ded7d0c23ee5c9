"""A graph, and a pair of graphs to align, each with its split."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .attributes import Descriptions
from .decision import SEVERAL, Cardinality, FactIds
from .triples import ENDS, MIDDLE, Triples
from .vocabulary import Vocabulary

Numbers = NDArray[np.int64]
Flags = NDArray[np.bool_]
Vectors = NDArray[np.float32]
Which = Numbers | slice  # some entities, or all
EVERYONE = slice(None)


class Part(IntEnum):
    """What a fact, or a link between two graphs, is used for."""

    TRAIN = 0
    VALID = 1
    TEST = 2
    TASK = 3  # teaches FSRL as an example pair, but is no edge of its background graph
    UNUSED = 4  # held out by the data's own split, where the task needs a split of another kind


@dataclass(frozen=True)
class Fact:
    head: str
    relation: str
    tail: str
    head_label: str
    relation_label: str
    tail_label: str


@dataclass(frozen=True, eq=False)
class Graph:
    entities: Vocabulary
    relations: Vocabulary
    facts: Numbers  # [facts, 3]: head, relation, tail. A row's position is the fact's number.
    parts: Numbers  # [facts]
    readable: Flags  # [facts]: what answers may read. Evaluation reads Part.TRAIN alone.
    candidates: Numbers = field(default_factory=lambda: np.empty((0, 2), np.int64))  # relation, entity
    # [facts, 3] that a curator has called wrong. They are never offered, and are negatives in training.
    rejected: Numbers = field(default_factory=lambda: np.empty((0, 3), np.int64))

    @classmethod
    def from_rows(
        cls,
        rows: Mapping[Part, Triples],
        labels: Mapping[str, str],
        relation_labels: Mapping[str, str],
        *,
        more_entities: Iterable[str] = (),
        descriptions: Descriptions | None = None,
        salt: str = "graph",
        keep_order: bool = False,
    ) -> "Graph":
        """Number the rows. A repeated fact stays in the first part that holds it."""

        def numbered(part: Triples) -> Numbers:
            facts = np.empty((len(part), 3), np.int64)
            for names, columns in ((entities, ENDS), (relations, MIDDLE)):
                number, used = np.empty(len(part.names), np.int64), part.used(columns)
                number[used] = list(map(names.number_of.__getitem__, part.names[used]))
                facts[:, columns] = number[part.numbers[:, columns]]
            return facts

        ends = [name for part in rows.values() for name in part.entities()]
        middles = [name for part in rows.values() for name in part.relations()]
        entities = Vocabulary.numbered("entity", [*ends, *more_entities], labels, salt, descriptions)
        relations = Vocabulary.numbered("relation", middles, relation_labels, salt)
        facts = np.concatenate(list(map(numbered, rows.values())))
        parts = np.repeat(np.array(list(rows), np.int64), [len(part) for part in rows.values()])
        keys = (facts[:, 0] * len(relations) + facts[:, 1]) * len(entities) + facts[:, 2]
        kept = np.unique(keys, return_index=True)[1]
        # Held-out facts of a few-shot benchmark keep their order: the first ones are the references.
        place = np.where(parts[kept] == Part.TRAIN, 0, kept if keep_order else 0)
        kept = kept[np.lexsort((place, parts[kept]))]
        return cls(entities, relations, facts[kept], parts[kept], parts[kept] == Part.TRAIN)

    def fact(self, number: int) -> Fact:
        return self.named(*self.facts[number])

    def named(self, *fact: int) -> Fact:
        """The ids and the labels of a head, a relation and a tail."""
        kinds = list(zip((self.entities, self.relations, self.entities), fact, strict=True))
        return Fact(*(names.ids[at] for names, at in kinds), *(names.labels[at] for names, at in kinds))

    def ids_of(self, head: int, relation: int, tail: int) -> FactIds:
        return self.entities.ids[head], self.relations.ids[relation], self.entities.ids[tail]

    def find(self, fact: Sequence[str]) -> tuple[int, int, int]:
        """The numbers of a head, a relation and a tail, each given by its id or its label."""
        head, relation, tail = fact
        return self.entities.find(head), self.relations.find(relation), self.entities.find(tail)

    def with_facts(self, facts: Numbers, parts: Numbers | Part) -> "Graph":
        """The graph with more facts, numbered after its own, which answers may read."""
        return replace(
            self,
            facts=np.concatenate([self.facts, facts]),
            parts=np.append(self.parts, np.broadcast_to(parts, len(facts))),
            readable=np.append(self.readable, np.ones(len(facts), bool)),
        )

    def keeping(self, which: Numbers | Flags) -> "Graph":
        """The graph with only those of its facts."""
        return replace(self, facts=self.facts[which], parts=self.parts[which], readable=self.readable[which])

    def taking(self, entities: Numbers, relations: Numbers | None = None) -> "Graph":
        """The graph of those entities and relations alone, numbered in that order."""
        relations = np.arange(len(self.relations)) if relations is None else relations
        entity, relation = np.full(len(self.entities), -1), np.full(len(self.relations), -1)
        entity[entities], relation[relations] = np.arange(len(entities)), np.arange(len(relations))
        facts, rejected = (renumbered(each, entity, relation) for each in (self.facts, self.rejected))
        listed = np.column_stack([relation[self.candidates[:, 0]], entity[self.candidates[:, 1]]])
        names = self.entities.take(entities), self.relations.take(relations)
        listed, rejected = (each[(each >= 0).all(axis=1)] for each in (listed, rejected))
        return Graph(*names, facts, self.parts, self.readable, listed, rejected).keeping(
            facts.min(axis=1) >= 0
        )

    def part(self, *parts: Part) -> Numbers:
        return self.facts[np.isin(self.parts, parts)]

    def where(self, head: int | None = None, relation: int | None = None, tail: int | None = None) -> Numbers:
        """The numbers of the facts that fit, in any part."""
        found = None
        for column, value in ((0, head), (2, tail), (1, relation)):  # the most selective first
            if value is not None:
                own = self.facts[:, column]
                found = np.flatnonzero(own == value) if found is None else found[own[found] == value]
        return np.arange(len(self.facts)) if found is None else found

    def count_unseen(self, facts: Numbers) -> int:
        """How many of the facts have an entity that no training fact has."""
        return int((~np.isin(facts[:, [0, 2]], self.part(Part.TRAIN)[:, [0, 2]])).any(axis=1).sum())

    @property
    def has_tasks(self) -> bool:
        """Whether it holds out whole relations, as a few-shot benchmark does."""
        tested = self.part(Part.TEST)[:, 1]
        is_untrained = len(tested) > 0 and not np.isin(tested, self.part(Part.TRAIN)[:, 1]).any()
        return Part.TASK in self.parts or (is_untrained and Part.VALID in self.parts)

    def candidates_for(self, relation: int) -> Numbers:
        """The benchmark's list of possible tails, or every entity where it has none."""
        listed = self.candidates[self.candidates[:, 0] == relation, 1]
        return listed if len(listed) else np.arange(len(self.entities))


def graphs_of(content: "Graph | GraphPair") -> list[Graph]:
    return [content] if isinstance(content, Graph) else [content.source, content.target]


def renumbered(facts: Numbers, entity: Numbers, relation: Numbers) -> Numbers:
    """entity, relation: the new number for each old one."""
    return np.column_stack([entity[facts[:, 0]], relation[facts[:, 1]], entity[facts[:, 2]]])


@dataclass(frozen=True, eq=False)
class GraphPair:
    source: Graph
    target: Graph
    links: Numbers  # [links, 2]: a source entity and its partner among the target entities
    parts: Numbers  # [links]
    cardinality: Cardinality = "one-to-one"
    # [links, 2]: the seeds that were not given, but accepted by a curator, who may still take them back.
    curated: Numbers = field(default_factory=lambda: np.empty((0, 2), np.int64))

    @property
    def several(self) -> tuple[bool, bool]:
        """For sources and for targets, whether one may have several partners."""
        return SEVERAL[self.cardinality]

    @property
    def exclusive_sides(self) -> list[int]:
        """The sides on which candidates rule each other out, so that learning can compare them; else both."""
        return [side for side in (0, 1) if not self.several[side]] or [0, 1]

    def part(self, *parts: Part) -> Numbers:
        return self.links[np.isin(self.parts, parts)]

    @property
    def offset(self) -> int:
        """NMN sees one graph, in which the target's entities are numbered after the source's."""
        return len(self.source.entities)

    @property
    def sources(self) -> Vocabulary:
        return self.source.entities.matchable

    @property
    def targets(self) -> Vocabulary:
        return self.target.entities.matchable

    @property
    def num_entities(self) -> int:
        return self.offset + len(self.target.entities)

    @property
    def sides(self) -> tuple[Numbers, Numbers]:
        """The entities of each graph that matching offers."""
        return np.arange(len(self.sources)), self.offset + np.arange(len(self.targets))

    @property
    def auxiliaries(self) -> tuple[Numbers, Numbers]:
        """The other entities of each graph."""
        return np.arange(len(self.sources), self.offset), np.arange(
            self.offset + len(self.targets), self.num_entities
        )

    def joint(self, *parts: Part) -> Numbers:
        """Those parts' links, in the joint numbering."""
        return self.part(*parts) + np.array([0, self.offset])

    @cached_property
    def joint_names(self) -> tuple[list[str], list[str]]:
        """The ids of both graphs' entities, and their labels."""
        ours, theirs = self.source.entities, self.target.entities
        return [*ours.ids, *theirs.ids], [*ours.labels, *theirs.labels]

    @cached_property
    def joint_facts(self) -> Numbers:
        shift = np.array([self.offset, len(self.source.relations), self.offset])
        return np.concatenate([self.source.facts, self.target.facts + shift])


def unit_length(vectors: Vectors) -> Vectors:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
