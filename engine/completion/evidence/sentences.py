"""A path as a sentence. Each of its facts reads in its own direction, whichever way the path crosses it."""

import re
from collections.abc import Sequence

from ...graph.edges import is_backwards, undirected
from ...graph.graph import Graph, Numbers
from ...graph.index import GraphIndex
from .backing import steps_of

# "in region", "member of", "located in". Most participles could be a past tense, so only these are known.
_LACKS_A_VERB = re.compile(
    r"(in|on|at|from)( .*)?|\w*[^\Ws] (of|by)"
    r"|(also )?(based|candidate|known|listed|located|observer|party|related|spoken|suspended|written)"
    r" (as|at|for|from|in|on|to)"
)


def walk_in_words(index: GraphIndex, edges: Numbers) -> str:
    """Such as "Chile borders Peru and exports copper", with no full stop."""
    entities = [index.edges.centre[edges[0]], *index.edges.neighbour[edges]]
    return _sentence(index.graph, index.relation[edges], [index.graph.entities.labels[e] for e in entities])


def pattern_in_words(graph: Graph, relations: Numbers, start: str, end: str) -> str:
    """Such as "X borders A and exports B", where X and Y stand for any entity on the way."""
    return _sentence(graph, relations, [start, *"XY"[: len(steps_of(relations)) - 1], end])


def pattern_in_arrows(graph: Graph, relations: Numbers, start: str, end: str) -> str:
    """Such as "head ← borders ← • → exports → tail", which is the notation that programs are given."""
    words = [start]
    for relation in steps_of(relations):
        arrow = "←" if is_backwards(relation) else "→"
        words += [arrow, graph.relations.labels[undirected(relation)], arrow, "•"]
    return " ".join([*words[:-1], end])


def _sentence(graph: Graph, relations: Numbers, stops: Sequence[str]) -> str:
    said: dict[int, list[str]] = {}  # by the stop that is the facts' subject
    for at, relation in enumerate(steps_of(relations)):
        subject, other = (at + 1, at) if is_backwards(relation) else (at, at + 1)
        label = graph.relations.labels[undirected(relation)]
        verb = f"is {label}" if _LACKS_A_VERB.fullmatch(label) else label
        said.setdefault(subject, []).append(f"{verb} {stops[other]}")
    *others, last = (f"{stops[subject]} {' and '.join(own)}" for subject, own in said.items())
    return f"{', '.join(others)}, and {last}" if others else last
