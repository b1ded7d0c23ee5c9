"""What is worked out from only the part of the graph that a removal touches equals the whole computation."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from graphs import noisy_pair, train_pair

from linklens import engine
from linklens.engine.alignment.nmn.ranker import NmnRanker
from linklens.engine.completion.fsrl.training import NeighbourTable
from linklens.engine.completion.kbgat.encoded import MessageGraph
from linklens.engine.graph.index import GraphIndex
from linklens.engine.graph.view import GraphView
from linklens.engine.model import predictor_of
from linklens.engine.nn.nmn import Adjacency, Sample


def removals_near(graph, *entities):
    """Some of their own facts, some of their neighbours', and some from anywhere."""
    random, ends = np.random.default_rng(0), graph[:, ::2]
    own = np.isin(ends, entities).any(1)
    pools = [np.flatnonzero(which) for which in (own, np.isin(ends, ends[own]).any(1), ~own)]
    return [[int(random.choice(pool)) for pool in pools for _ in range(count)] for count in (1, 2, 6)]


@pytest.mark.parametrize("kind", ["kbgat", "fsrl"])
@pytest.mark.parametrize("for_heads", [False, True])
def test_a_few_answers_score_as_they_do_among_all(models, kind, for_heads):
    predictor = predictor_of(models[kind])
    given, answer = map(predictor.graph.entities.find, ("person 3", "team 3")[:: -1 if for_heads else 1])
    asked, few = (
        replace(predictor.query("has team"), given=(given,), for_heads=for_heads),
        np.array([answer, 5, given]),
    )
    for removed in removals_near(predictor.graph.facts, given, answer):
        view = predictor.view.without(removed)
        for ranker in predictor.rankers.values():
            whole = ranker.score(view, asked)[0, few].tolist()
            assert ranker.score(view, asked, few)[0].tolist() == pytest.approx(whole, abs=1e-4)
            assert ranker.trace(view, asked, answer).score == pytest.approx(whole[0], abs=1e-4)


@pytest.mark.parametrize("kind", ["kbgat", "fsrl"])
def test_a_batch_of_removals_scores_as_each_does_alone(models, kind, monkeypatch):
    monkeypatch.setattr("linklens.engine.completion.kbgat.scorers.EDGES_PER_BLOCK", 150)
    monkeypatch.setattr("linklens.engine.completion.pathnet.scorer.REMOVALS_PER_BLOCK", 4)
    predictor = predictor_of(models[kind])
    given, answer = map(predictor.graph.entities.find, ("person 11", "team 3"))
    asked, few = predictor.query("has team").about(given), np.array([answer, 5, given])
    first, *removals = removals_near(predictor.graph.facts, given, answer)
    removals += [[], predictor.graph.where(head=given).tolist(), predictor.graph.where(tail=answer).tolist()]
    view = predictor.view.without(first)
    for ranker in predictor.rankers.values():
        alone = torch.cat([ranker.score(view.without(facts), asked)[:, few] for facts in removals])
        torch.testing.assert_close(ranker.score_without(view, asked, few, removals), alone, atol=1e-4, rtol=0)


def test_kbgats_attention_is_that_of_a_graph_that_never_had_the_edges(models):
    predictor = predictor_of(models["kbgat"])
    encoded, ends = predictor.rankers["kbgat"].encoded(predictor.view.index), (3, 40)
    for removed in removals_near(predictor.graph.facts, *ends):
        edges = encoded.messages.edges.take(encoded.messages.edges.avoid(removed))
        whole = MessageGraph(edges, encoded.messages.sizes, predictor.device).encode(encoded.network)
        few = encoded.few(ends, (tuple(removed),))
        torch.testing.assert_close(few.vectors[0], whole.entities[list(ends)])
        attention = torch.stack([torch.stack(heads, 1) for heads in whole.attention], 1)
        torch.testing.assert_close(
            few.attention[few.edges.avoid(removed)], attention[np.isin(edges.centre, ends)]
        )


def test_fsrl_scores_as_if_every_entity_were_encoded_again(models):
    predictor = predictor_of(models["fsrl"])
    ranker, query = predictor.rankers["fsrl"], predictor.query("has team").about(3)
    network, table = ranker.network, NeighbourTable(predictor.view.index, 30, predictor.device)
    for removed in removals_near(predictor.graph.facts, 3, *query.right[0]):
        everyone = torch.arange(len(predictor.graph.entities))
        vectors = network.neighbours(table.around(everyone, torch.tensor(removed)))[0]
        expected = network(vectors[3], vectors, network.summarise(vectors[torch.tensor(query.right)]))
        torch.testing.assert_close(
            ranker.score(predictor.view.without(removed), query)[0], expected, atol=1e-4, rtol=0
        )


def test_a_view_counts_as_a_graph_without_the_facts_does(models):
    graph = predictor_of(models["kbgat"]).graph
    whole = GraphView.of(graph)
    for removed in removals_near(graph.facts, 3, 40):
        view = whole.without(removed[:2]).without(removed)
        fresh = GraphView(GraphIndex(graph, graph.readable & ~np.isin(np.arange(len(graph.facts)), removed)))
        for name in ("relation_counts", "adjacency"):
            assert (getattr(view, name) != getattr(fresh, name)).nnz == 0
        # A neighbour's rarity is a weight, and stays.
        profiles = whole.neighbour_profiles.rows.toarray() * fresh.adjacency.toarray()
        profiles /= np.linalg.norm(profiles, axis=1, keepdims=True).clip(1e-9)
        single = whole.index.by_neighbour.holding(whole.index.by_neighbour.sizes).max(axis=1).toarray() == 1
        np.testing.assert_allclose(
            view.neighbour_profiles.rows.toarray()[single], profiles[single], atol=1e-6
        )


@pytest.mark.parametrize("candidates", [3, 400])
def test_nmn_scores_as_if_both_graphs_were_encoded_again(tmp_path, candidates):
    predictor = predictor_of(train_pair(tmp_path, *noisy_pair(), rounds=0))
    nmn, network, facts = predictor.nmn, predictor.network, predictor.pair.joint_facts
    source, target = predictor.pair.joint(0)[0]
    given, among = torch.tensor([[source]]), predictor.others(False)[None, :candidates].clone()
    among[0, 0] = target
    for removed in removals_near(facts, source, target):
        joined = torch.zeros((predictor.pair.num_entities,) * 2)
        heads, _, tails = np.delete(facts, removed, 0).T
        joined[heads, tails] = joined[tails, heads] = 1
        centre, neighbour = joined.nonzero().T.contiguous()
        vectors = network.encode(
            Adjacency(centre, neighbour, (joined.sum(1)[centre] * joined.sum(1)[neighbour]) ** -0.5)
        )
        sample = NmnRanker(network, nmn.structure, nmn.settings)._sample
        sample = Sample(sample.neighbours, sample.weights * joined.gather(1, sample.neighbours))
        expected = -network(
            vectors, network.gate_terms(vectors), (given, among), (sample.of(given), sample.of(among))
        ).distance
        torch.testing.assert_close(nmn.without(removed).rescore(given[0], among), expected, atol=1e-4, rtol=0)
        torch.testing.assert_close(nmn.without(removed).vectors, vectors)


def test_a_fact_that_both_graphs_hold_under_one_name_has_the_effect_of_naming_it(tmp_path):
    left, _, links = noisy_pair(60, 50)
    model = train_pair(tmp_path, left, left[5:], [(ours, ours) for ours, _ in links[10:]], rounds=0)
    asked = {"source": left[30][0], "target": left[30][0]}
    explanation = engine.explain(model, **asked)
    assert {edge.side for edge in explanation.edges} == {"source", "target"}
    for edge in explanation.edges:
        after = engine.explain(
            model, **asked, without=[(edge.head, edge.relation, edge.tail)], attention_only=True
        )
        assert explanation.score - after.score == pytest.approx(edge.effect, abs=1e-4)
