"""From the names of a relation and its examples to a checked topic."""

from collections.abc import Sequence

import numpy as np

from ...errors import LinkLensError, UsageError
from ...graph.graph import Graph
from ..predictor import NamedPairs, Pair, Topic

DEFAULT_SHOTS = 3
MAX_EXAMPLES = 50  # of each sort; every reference takes a dozen numbers for every entity


def find_topic(graph: Graph, relation: str | None, references: NamedPairs, wrong: NamedPairs) -> Topic:
    right, mistaken = (
        _find_pairs(graph, references, "references"),
        _find_pairs(graph, wrong, "wrong examples"),
    )
    notes = ("A repeated pair counts once.",) * (len(right) < len(references))
    number = None if relation is None else graph.relations.find(relation)
    if number is not None and not right:
        right = tuple(pair for pair in suggested_pairs(graph, number) if pair not in mistaken)[:DEFAULT_SHOTS]
    if not right:
        raise UsageError("FSRL needs examples. Give --reference HEAD TAIL a few times, or --relation.")
    if both := [pair for pair in right if pair in mistaken]:
        head, tail = (graph.entities.labels[entity] for entity in both[0])
        raise LinkLensError(f"{head!r} → {tail!r} is both a reference and a wrong example. Keep one of them.")
    if number is None:
        return Topic(_shared_relation(graph, right), right, mistaken, notes=notes)
    own = tuple(fact for head, tail in right for fact in graph.where(head, number, tail).tolist())
    return Topic(number, right, mistaken, own, graph.relations.ids[number], notes)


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
        raise LinkLensError(f"There are {len(pairs):,} {sort}. Keep the best {MAX_EXAMPLES} or fewer.")
    return pairs


def _shared_relation(graph: Graph, pairs: Sequence[Pair]) -> int | None:
    """The narrowest relation that holds for every pair, whose facts can then be marked as known."""
    shared = set.intersection(*(set(graph.facts[graph.where(head=h, tail=t), 1].tolist()) for h, t in pairs))
    return min(sorted(shared), key=lambda relation: len(graph.where(relation=relation)), default=None)
