"""A graph, and a pair of graphs to align, each with its split."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .attributes import Descriptions
from .decision import SEVERAL, Cardinality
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

    def with_facts(self, facts: Numbers, parts: Numbers | Part) -> "Graph":
        """The graph with more facts, numbered after its own, which answers may read."""
        return replace(
            self,
            facts=np.concatenate([self.facts, facts]),
            parts=np.append(self.parts, np.broadcast_to(parts, len(facts))),
            readable=np.append(self.readable, np.ones(len(facts), bool)),
        )

    def part(self, *parts: Part) -> Numbers:
        return self.facts[np.isin(self.parts, parts)]

    def where(self, head: int | None = None, relation: int | None = None, tail: int | None = None) -> Numbers:
        """The numbers of the facts that fit, in any part."""
        fits = np.ones(len(self.facts), bool)
        for column, value in enumerate((head, relation, tail)):
            if value is not None:
                fits &= self.facts[:, column] == value
        return np.flatnonzero(fits)

    def count_unseen(self, facts: Numbers) -> int:
        """How many of the facts have an entity that no training fact has."""
        return int((~np.isin(facts[:, [0, 2]], self.part(Part.TRAIN)[:, [0, 2]])).any(axis=1).sum())

    def candidates_for(self, relation: int) -> Numbers:
        """The benchmark's list of possible tails, or every entity where it has none."""
        listed = self.candidates[self.candidates[:, 0] == relation, 1]
        return listed if len(listed) else np.arange(len(self.entities))


@dataclass(frozen=True, eq=False)
class GraphPair:
    source: Graph
    target: Graph
    links: Numbers  # [links, 2]: a source entity and its partner among the target entities
    parts: Numbers  # [links]
    cardinality: Cardinality = "one-to-one"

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
