import numpy as np

from linklens.engine.graph.edges import NONE, Edges


def edges_of(facts):
    return Edges.of(np.array(facts), np.ones(len(facts), bool))


def test_two_hop_edges_are_real_paths_and_a_hub_has_no_more_than_others():
    facts = [(n, 0, 0) for n in range(1, 3001)] + [(0, 1, n) for n in range(3001, 6001)]
    edges = edges_of(facts).with_two_hop(4)
    paths = edges.take(edges.facts[:, 1] != NONE)
    assert np.bincount(paths.centre).max() == 4
    for centre, neighbour, (first, second) in zip(paths.centre, paths.neighbour, paths.facts, strict=True):
        assert (set(facts[first][::2]), set(facts[second][::2])) == ({centre, 0}, {0, neighbour})
        assert centre != neighbour


def test_a_graph_without_two_hop_paths_gets_none():
    assert len(edges_of([(0, 0, 1), (2, 0, 3)]).with_two_hop(4)) == 4


def test_a_cap_keeps_a_rare_relation():
    edges = edges_of([(0, 0, n) for n in range(1, 100)] + [(0, 1, 100)]).capped(5)
    assert sorted(edges.relations[edges.centre == 0, 0]) == [0, 0, 0, 0, 2]
