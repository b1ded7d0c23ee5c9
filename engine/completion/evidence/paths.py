"""Finding the relation paths that join pairs of entities, and following them from other entities.

A walk's chance is that of taking it when each step picks among its relation's edges at random. Walks under
MIN_CHANCE are never made, so a rule yields at most 1 / MIN_CHANCE walks from an entity, however large its
hubs. No walk visits an entity twice.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...graph.edges import NONE, ranges
from ...graph.graph import Numbers, Vectors, Which
from ...graph.view import GraphView

MAX_STEPS = 3
MIN_CHANCE = 1 / 1500
MAX_MIDDLE_EDGES = 50_000


class Walks(NamedTuple):
    start: Numbers  # [walks]: a position among the starts
    rule: Numbers  # [walks]: a position among the rules
    end: Numbers  # [walks]: an entity
    chance: Vectors  # [walks]
    edges: Numbers  # [walks, MAX_STEPS], padded with NONE


def follow(view: GraphView, starts: Numbers, rules: Numbers) -> Walks:
    """Every walk from every start by every rule. rules: [rules, MAX_STEPS] relations, padded with NONE."""
    index, neighbour = view.index, view.index.edges.neighbour
    start, rule = np.divmod(np.arange(len(starts) * len(rules)), max(len(rules), 1))
    walks = Walks(start, rule, starts[start], np.ones(len(rule), np.float32), np.full((len(rule), 3), NONE))
    finished = []
    for step in range(MAX_STEPS):
        parent, edge = index.along(walks.end, rules[walks.rule, step], walks.chance / MIN_CHANCE)
        end = neighbour[edge]
        kept = view.present[edge] & (end != starts[walks.start][parent])
        for earlier in range(step):
            kept &= end != neighbour[walks.edges[:, earlier]][parent]
        walks, edge = _take(walks, parent[kept]), edge[kept]
        walks.edges[:, step] = edge
        walks = walks._replace(end=end[kept], chance=(walks.chance / index.fan_out[edge]).astype("f"))
        goes_on = (rules != NONE).sum(1)[walks.rule] > step + 1
        finished.append(_take(walks, np.flatnonzero(~goes_on)) if goes_on.any() else walks)
        walks = _take(walks, np.flatnonzero(goes_on))
    return Walks(*map(np.concatenate, zip(*finished, strict=True)))


class Routes:
    """Some rules' walks from an entity. Hiding facts only takes walks away, so they are made once."""

    def __init__(self, view: GraphView, rules: Numbers) -> None:
        self._view = view
        self._from = lru_cache(2)(lambda head: follow(view, np.array([head]), rules))

    def between(self, head: int, answers: Which, view: GraphView) -> Walks:
        """view: the one that it was made with, or that one with more facts hidden."""
        walks = self._from(head)
        if not isinstance(answers, slice):
            walks = _take(walks, np.flatnonzero(np.isin(walks.end, answers)))
        if view is self._view:
            return walks
        return _take(walks, np.flatnonzero((view.present[walks.edges] | (walks.edges == NONE)).all(axis=1)))


def joining(view: GraphView, head: int, tail: int) -> tuple[Numbers, Vectors]:
    """The relations of the walks from head to tail, as [walks, MAX_STEPS], and their chances.

    The search runs from both ends. At a hub it keeps the likeliest edges, so it may miss a faint path.
    """
    index, neighbour = view.index, view.index.edges.neighbour
    first, backwards = (_end_edges(view, end) for end in (head, tail))
    direct, first = first[neighbour[first] == tail], first[neighbour[first] != tail]
    first = first[view.degree[neighbour[first]].cumsum() <= MAX_MIDDLE_EDGES]
    before, second = index.around(neighbour[first])
    is_near_tail = np.zeros(index.size, bool)
    is_near_tail[np.append(neighbour[backwards], tail)] = True
    is_near_tail[head] = False
    near = np.flatnonzero(is_near_tail[neighbour[second]])
    two = np.stack([first[before[near]], second[near]], 1)
    two = two[view.present[two[:, 1]] & (neighbour[two[:, 1]] != neighbour[two[:, 0]])]

    last = index.reverse[backwards[np.argsort(neighbour[backwards], kind="stable")]]
    low, high = (
        np.searchsorted(index.edges.centre[last], neighbour[two[:, 1]], at) for at in ("left", "right")
    )
    before, third = ranges(low, high - low)
    found = [direct[:, None], two[neighbour[two[:, 1]] == tail], np.column_stack([two[before], last[third]])]

    chance = np.concatenate([1 / index.fan_out[edges].prod(1) for edges in found])
    padded = [
        np.pad(index.relation[e], [(0, 0), (0, MAX_STEPS - e.shape[1])], constant_values=NONE) for e in found
    ]
    return np.concatenate(padded)[chance >= MIN_CHANCE], chance[chance >= MIN_CHANCE]


def _end_edges(view: GraphView, entity: int) -> Numbers:
    """The entity's edges, those to the least connected neighbours first."""
    index = view.index
    edges = index.around(np.array([entity]))[1]
    edges = edges[view.present[edges] & (index.edges.neighbour[edges] != entity)]
    return edges[np.argsort(view.degree[index.edges.neighbour[edges]], kind="stable")]


def _take(walks: Walks, which: Numbers) -> Walks:
    return Walks._make(column.take(which, axis=0) for column in walks)  # much quicker than indexing
