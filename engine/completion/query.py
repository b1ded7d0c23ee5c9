"""What a completion asks: a relation of the graph, or examples of one, or both."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from ..errors import LinkLensError, UsageError
from ..graph.edges import directed_relation, is_backwards, undirected
from ..graph.graph import Graph, Numbers

Pair = tuple[int, int]  # head, tail
NamedPairs = Sequence[tuple[str, str]]

DEFAULT_EXAMPLES = 3
MAX_EXAMPLES = 50  # right ones, and as many wrong ones: each takes a dozen numbers for every entity


@dataclass(frozen=True)
class Query:
    relation: int | None
    given: tuple[int, ...] = ()  # the entities that are asked about
    for_heads: bool = False  # the given entities are tails
    right: tuple[Pair, ...] = ()
    wrong: tuple[Pair, ...] = ()
    own_facts: tuple[int, ...] = ()  # the facts that the right examples are, if their relation was named
    is_named: bool = True  # false if the relation is only inferred from the examples
    name: str | None = field(default=None, compare=False)  # that new facts go under
    notes: tuple[str, ...] = field(default=(), compare=False)

    @classmethod
    def along(cls, directed: int) -> Self:
        return cls(undirected(directed), for_heads=is_backwards(directed))

    def about(self, *given: int) -> Self:
        return replace(self, given=given)

    def fact_with(self, answer: int) -> tuple[int, int | None, int]:
        """The head, the relation and the tail, if that is the answer for the one given entity."""
        [given] = self.given
        return (answer, self.relation, given) if self.for_heads else (given, self.relation, answer)

    @property
    def entities(self) -> Numbers:
        return np.array(self.given, np.int64)

    @property
    def directed_relation(self) -> int:
        assert self.relation is not None
        return directed_relation(self.relation, self.for_heads)

    @property
    def right_pairs(self) -> Numbers:
        return self._as_asked(self.right)

    @property
    def wrong_pairs(self) -> Numbers:
        return self._as_asked(self.wrong)

    def _as_asked(self, pairs: Sequence[Pair]) -> Numbers:
        """[pairs, 2], as (given, answer): asking for heads is asking for the tails of the reversed pairs."""
        return np.array([pair[::-1] if self.for_heads else pair for pair in pairs], np.int64).reshape(-1, 2)


def query_by_relation(graph: Graph, relation: str | None, right: NamedPairs, wrong: NamedPairs) -> Query:
    if right or wrong or relation is None:
        raise UsageError(
            "KBGAT completes known relations. Give --relation alone; examples need an FSRL model."
        )
    return Query(graph.relations.find(relation), name=graph.relations.identify(relation))


def query_by_examples(graph: Graph, relation: str | None, references: NamedPairs, wrong: NamedPairs) -> Query:
    """Given a relation and no references, a few of the relation's own pairs are the right examples."""
    right = _find_pairs(graph, references, "references")
    mistaken = _find_pairs(graph, wrong, "wrong examples")
    notes = ("A repeated pair counts once.",) if len(right) < len(references) else ()
    number = None if relation is None else graph.relations.find(relation)
    if number is not None and not right:
        suggested = [pair for pair in suggested_pairs(graph, number) if pair not in mistaken]
        right = tuple(suggested[:DEFAULT_EXAMPLES])
    if not right:
        raise UsageError("FSRL needs examples. Give --reference HEAD TAIL a few times, or --relation.")
    if both := [pair for pair in right if pair in mistaken]:
        head, tail = (graph.entities.labels[entity] for entity in both[0])
        raise LinkLensError(
            f"{head!r} → {tail!r} is both a reference and a wrong example.", "Keep one of them."
        )
    if number is None:
        return Query(_shared_relation(graph, right), right=right, wrong=mistaken, is_named=False, notes=notes)
    own = tuple(fact for head, tail in right for fact in graph.where(head, number, tail).tolist())
    name = graph.relations.ids[number]
    return Query(number, right=right, wrong=mistaken, own_facts=own, name=name, notes=notes)


def suggested_pairs(graph: Graph, relation: int) -> list[Pair]:
    """The relation's pairs. Those that bring a new head and a new tail come first: they teach the most."""
    pairs = graph.facts[graph.where(relation=relation)][:, ::2]
    repeats = np.full(len(pairs), 3)
    for column, worth in ((0, 2), (1, 1)):
        repeats[np.unique(pairs[:, column], return_index=True)[1]] -= worth
    return [(head, tail) for head, tail in pairs[repeats.argsort(kind="stable")].tolist()]


def _find_pairs(graph: Graph, named: NamedPairs, sort: str) -> tuple[Pair, ...]:
    find = graph.entities.find
    pairs = tuple(dict.fromkeys((find(head), find(tail)) for head, tail in named))
    if len(pairs) > MAX_EXAMPLES:
        raise LinkLensError(f"There are {len(pairs):,} {sort}.", f"Keep the best {MAX_EXAMPLES} or fewer.")
    return pairs


def _shared_relation(graph: Graph, pairs: Sequence[Pair]) -> int | None:
    """The narrowest relation that holds for every pair, whose facts can then be marked as known."""
    shared = set.intersection(*(set(graph.facts[graph.where(head=h, tail=t), 1].tolist()) for h, t in pairs))
    return min(sorted(shared), key=lambda relation: len(graph.where(relation=relation)), default=None)
