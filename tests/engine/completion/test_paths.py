"""Paths and rules, against a search that tries every walk."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linklens.engine.completion.evidence import paths
from linklens.engine.completion.evidence.rules import Rules
from linklens.engine.graph.edges import NONE
from linklens.engine.graph.graph import Graph, Part
from linklens.engine.graph.triples import Triples
from linklens.engine.graph.view import GraphView

NO_PAIRS = np.empty((0, 2), np.int64)
entities = st.sampled_from("abcdef")
small_graphs = st.lists(st.tuples(entities, st.sampled_from("rs"), entities), min_size=2, max_size=14)


def laid_out(facts):
    graph = Graph.from_rows({Part.TRAIN: Triples(facts)}, {}, {})
    return graph, GraphView.of(graph)


def every_walk(graph, hidden, start):
    """As (relations, end, chance). Hiding a fact leaves the chances of the others as they were."""
    steps = [
        step
        for number, (h, r, t) in enumerate(graph.facts.tolist())
        for step in ((h, 2 * r, t, number), (t, 2 * r + 1, h, number))
    ]
    fan_out = Counter(step[:2] for step in steps)

    def onward(visited, relations, chance):
        for origin, relation, end, fact in steps:
            if origin == visited[-1] and end not in visited and fact not in hidden:
                walk = ((*relations, relation), end, chance / fan_out[origin, relation])
                yield walk
                if len(visited) < paths.MAX_STEPS:
                    yield from onward([*visited, end], walk[0], walk[2])

    return [((*r, NONE, NONE)[:3], end, chance) for r, end, chance in onward([start], (), 1.0)]


def assert_same(found, expected):
    found, expected = sorted(found), sorted(expected)
    assert [walk[:-1] for walk in found] == [walk[:-1] for walk in expected]
    assert [walk[-1] for walk in found] == pytest.approx([walk[-1] for walk in expected])


@given(small_graphs, st.sets(st.integers(0, 5), max_size=2))
def test_joining_and_following_find_every_walk(facts, hidden):
    graph, view = laid_out(facts)
    view = view.without(np.array(sorted(hidden), np.int64))
    expected = every_walk(graph, hidden, 0)
    for tail in range(1, len(graph.entities)):
        relations, chances = paths.joining(view, 0, tail)
        assert_same(
            zip(map(tuple, relations.tolist()), chances.tolist(), strict=True),
            [(path, chance) for path, end, chance in expected if end == tail],
        )
    rules = np.array(sorted({walk[0] for walk in expected}), np.int64).reshape(-1, 3)
    walks = paths.follow(view, np.array([0]), rules)
    assert_same(
        zip(map(tuple, rules[walks.rule].tolist()), walks.end.tolist(), walks.chance.tolist(), strict=True),
        expected,
    )


def test_hubs_do_not_multiply_the_walks():
    """Three steps through these hubs could be taken in 36 million ways."""
    graph, view = laid_out([(f"item {n}", "in", hub) for n in range(6000) for hub in ("left", "right")])
    item, other, hub = map(graph.entities.find, ("item 0", "item 1", "left"))
    through_hubs = np.array([[0, NONE, NONE], [0, 1, NONE], [0, 1, 0], [1, 0, 1]])
    walks = paths.follow(view, np.array([item, hub]), through_hubs)
    assert walks.rule.tolist() == [0, 0]
    assert len(paths.joining(view, item, other)[0]) == 0
    assert paths.joining(view, item, hub)[0].tolist() == [[0, NONE, NONE]]


def test_support_and_confidence_count_what_a_rule_gets_right_and_wrong():
    towns = {"Ann": ["Lima"], "Bo": ["Oslo", "Rome"], "Cy": ["Lima"], "Di": ["Rome"]}
    countries = {"Lima": "Peru", "Oslo": "Norway", "Rome": "Italy"}
    graph, view = laid_out(
        [(person, "lives in", town) for person in towns for town in towns[person]]
        + [(town, "lies in", country) for town, country in countries.items()]
    )

    def stats(right, wrong=()):
        pairs = (
            np.array([list(map(graph.entities.find, p)) for p in s]) if s else NO_PAIRS
            for s in (right, wrong)
        )
        rules = Rules.mine(view, *pairs)
        at = rules.paths.tolist().index(
            [2 * graph.relations.find(r) for r in ("lives in", "lies in")] + [NONE]
        )
        result = rules.stats(np.ones(len(right), bool))
        return result.support[at], result.confidence[at]

    right = [("Ann", "Peru"), ("Bo", "Norway"), ("Cy", "Italy")]
    # It answers Peru; Norway and Italy; Peru. One more miss is always assumed.
    assert stats(right) == (2, pytest.approx(2 / 5))
    assert stats(right, [("Di", "Italy")]) == (2, pytest.approx(2 / 9))
