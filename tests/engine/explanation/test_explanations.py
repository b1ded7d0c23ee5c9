"""Decisive facts, the test of attention, opened entities, and the measure over test queries."""

import numpy as np
import pytest
from graphs import question

from linklens import engine
from linklens.engine.explanation.counterfactual import find_decisive
from linklens.engine.explanation.faithfulness import Choices, attention_test, falls_in_mrr
from linklens.engine.explanation.prediction import ForwardPass, Prediction, Ranking
from linklens.engine.explanation.subgraph import Subgraph
from linklens.engine.graph.edges import Edges
from linklens.engine.graph.graph import Fact
from linklens.engine.predictor import Trace

HEAD, ANSWER, RIVAL = 0, 1, 2


class Planted(Prediction):
    """The answer scores the sum of its facts' worth, and one rival has a fixed score."""

    ranker_name, answer = "planted", ANSWER

    def __init__(self, worth, attention, rival=0.0, of_head=0):
        self.worth, self.attention, self.rival = np.array(worth, float), np.array(attention, float), rival
        self.facts = np.array([(HEAD if n < of_head else ANSWER, 0, 3 + n) for n in range(len(worth))])
        self.ids = self.labels = list(map(str, range(3 + len(worth))))
        self.centres = {"head": HEAD, "tail": ANSWER}

    def read(self, without):
        edges = Edges.of(self.facts, ~np.isin(np.arange(len(self.facts)), without)).around([HEAD, ANSWER])
        return ForwardPass(Trace(self.score(without), edges, self.attention[edges.facts[:, 0], None, None]))

    def scores(self, among, without):
        own = np.delete(self.worth, np.array(without, int)).sum()
        return np.array([own if entity == ANSWER else self.rival for entity in among])

    def ranking(self, without):
        scores = self.scores([ANSWER, RIVAL], without)
        order = np.argsort(-scores, kind="stable")
        return Ranking(np.array([ANSWER, RIVAL])[order], scores[order])

    def fact(self, number):
        return Fact(*[str(number)] * 6)

    trace_at = find_facts = find_entities = None


def decisive_of(prediction):
    return find_decisive(Subgraph(prediction, (), 0), prediction.ranking(()))


def named(facts):
    return [(fact.head, fact.relation, fact.tail) for fact in facts]


def test_the_search_finds_the_fewest_facts_that_close_the_lead():
    found = decisive_of(Planted([1, 5, 0, 4, -2, 1], np.ones(6), rival=1))
    assert ([fact.head for fact in found.facts], found.rank, found.score) == (["1", "3"], 2, 0)
    assert (found.overtaken_by.entity, found.overtaken_by.rank) == (str(RIVAL), 1)


@pytest.mark.parametrize(("worth", "rival", "rank"), [([1] * 20, 2, 1), ([1, 1], -1, 1), ([1, 1], 9, 2)])
def test_it_says_so_when_it_would_take_many_facts_or_none_would_do(worth, rival, rank):
    found = decisive_of(Planted(worth, np.ones(len(worth)), rival))
    assert (found.facts, found.rank, found.overtaken_by) == ([], rank, None)


def test_decisive_facts_do_cost_the_rank_and_none_is_to_spare(models, kind):
    model, checked = models[kind], 0
    for ranker in ("combined", kind):
        asked = question(model) | {"ranker": ranker}
        rival = engine.explain(model, **asked, top=1).rivals[1]
        for each in (asked, asked | {"target" if kind == "nmn" else "tail": rival.entity}):
            explanation = engine.explain(model, **each, decisive=True)
            facts = named(explanation.decisive.facts)
            assert engine.explain(model, **each, without=facts, top=1).rank == explanation.decisive.rank
            assert (explanation.decisive.rank > explanation.rank) == bool(facts)
            for spared in facts:
                fewer = [fact for fact in facts if fact != spared]
                assert engine.explain(model, **each, without=fewer, top=1).rank <= explanation.rank
                checked += 1
    assert checked


@pytest.mark.parametrize(
    ("attention", "verdict"),
    [(np.arange(20), "better than random"), (-np.arange(20), "no better than random")],
)
def test_attention_passes_only_where_it_follows_the_effects(attention, verdict):
    test = attention_test(Subgraph(Planted(np.arange(20), attention), (), 0))
    assert (test.verdict, test.fall_by_effect) == (verdict, 19 + 18 + 17 + 16 + 15)
    assert test.fall_by_attention == sum(int(fact.head) for fact in test.facts)


def test_attention_that_is_noise_passes_about_once_in_twenty():
    random = np.random.default_rng(0)
    tests = [
        attention_test(Subgraph(Planted(random.random(30), random.random(30)), (), 0)) for _ in range(200)
    ]
    assert 2 <= sum(test.verdict == "better than random" for test in tests) <= 20


def test_attention_gets_no_credit_for_stripping_the_smaller_entity():
    shown = Subgraph(Planted([9] * 5 + [1] * 50, [0.2] * 5 + [0.02] * 50, of_head=5), (), 0)
    assert sorted(Choices(shown).at_random(np.random.default_rng(0))) == [0, 1, 2, 3, 4]
    assert attention_test(shown).verdict == "too few facts"


def test_the_fall_in_mrr_is_measured_for_each_way_of_choosing():
    worth = [10] * 5 + [0] * 200
    figures = falls_in_mrr(Planted(worth, [0.5] * 5 + [1] * 5 + [0] * 195, rival=5) for _ in range(4))
    assert figures == {
        "queries": 4,
        "mrr": 1,
        "fall_by_attention": 0,
        "fall_by_effect": 0.5,
        "fall_at_random": 0,
        "standard_error": 0,
    }


def test_explanations_are_measured_on_the_queries_and_facts_that_evaluate_uses(models, kind, monkeypatch):
    # With nothing to remove, every query is cheap, and its rank must be the usual one.
    monkeypatch.setattr("linklens.engine.explanation.faithfulness.FACTS_REMOVED", 0)
    monkeypatch.setattr(Subgraph, "effects", lambda shown, facts: [0] * len(facts))
    evaluation = engine.evaluate(models[kind], explanations=True, queries=10**6)
    usual = evaluation.open_setting or evaluation
    assert list(evaluation.explanations) == ["combined", kind, *(["pathnet"] if kind == "kbgat" else [])]
    for ranker, figures in evaluation.explanations.items():
        assert figures["queries"] == usual.protocol.queries
        assert figures["mrr"] == pytest.approx(usual.results[ranker]["mrr"], abs=0.005)


def test_attention_alone_is_the_same_attention(models, kind):
    model, asked = models[kind], question(models[kind])
    full, quick = engine.explain(model, **asked), engine.explain(model, **asked, attention_only=True)
    assert [edge.layers for edge in quick.edges] == [edge.layers for edge in full.edges]
    assert (quick.score, quick.rank, {edge.effect for edge in quick.edges}) == (full.score, None, {None})
    with pytest.raises(engine.LinkLensError, match="measures nothing"):
        engine.explain(model, **asked, attention_only=True, test=True)


def test_an_opened_neighbour_brings_new_facts_with_their_true_effects(models, kind):
    model, asked = models[kind], question(models[kind])
    plain = engine.explain(model, **asked)
    centres = [side.entity for side in plain.sides]
    neighbour = next(end for edge in plain.edges for end in (edge.head, edge.tail) if end not in centres)
    [opened] = engine.explain(model, **asked, around=neighbour).opened
    assert opened.edges
    assert not set(named(opened.edges)) & set(named(plain.edges))
    for edge in opened.edges:
        assert neighbour in (edge.head, edge.tail)
        after = engine.explain(model, **asked, without=named([edge]), attention_only=True)
        assert plain.score - after.score == pytest.approx(edge.effect, abs=1e-4)
        assert named(after.removed) == named([edge])


def test_a_two_hop_edge_names_its_middle_and_leaves_with_either_fact(models):
    model, asked = models["kbgat"], question(models["kbgat"]) | {"attention": "kbgat"}
    explanation = engine.explain(model, **asked, top=0)
    assert explanation.two_hop_edges
    for edge in explanation.two_hop_edges:
        centre = next(side.entity for side in explanation.sides if side.side == edge.side)
        assert {edge.first.head, edge.first.tail} == {centre, edge.middle}
        assert edge.middle in (edge.second.head, edge.second.tail)
        for fact in (edge.first, edge.second):
            after = engine.explain(model, **asked, without=named([fact]), top=0, attention_only=True)
            assert all(fact not in (other.first, other.second) for other in after.two_hop_edges)
        assert explanation.score - after.score == pytest.approx(edge.effect, abs=1e-4)
