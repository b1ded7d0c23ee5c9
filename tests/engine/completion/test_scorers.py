"""What holds for every scorer, and for their sum."""

import random

import numpy as np
import pytest
import torch
from graphs import BRIEF, TINY, club_facts, write_rows

from linklens import engine
from linklens.engine.completion.evidence.scorers import FactScorer
from linklens.engine.completion.kbgat.scorers import KbgatScorer
from linklens.engine.completion.models import COMPLETION_MODELS
from linklens.engine.completion.scorer import Scorer, Weights
from linklens.engine.graph.graph import EVERYONE, Part
from linklens.engine.graph.view import GraphView
from linklens.engine.model import predictor_of


class SameNumber(Scorer):
    """A toy, which learns by how much the number in an answer's name usually differs from the subject's."""

    name = "same number"

    @classmethod
    def train(cls, training):
        given, answer = cls.numbers(training.view)[training.view.graph.part(Part.TRAIN)[:, ::2].T]
        return Weights({"gap": (answer - given).mode().values[None]})

    @classmethod
    def restore(cls, weights, setup):
        scorer = cls(setup.device)
        scorer.gap = weights.tensors["gap"]
        return scorer

    @staticmethod
    def numbers(graph):
        return torch.tensor([int(label.split()[1]) for label in graph.graph.entities.labels])

    def score(self, graph, query, candidates=EVERYONE):
        numbers, gap = self.numbers(graph), -self.gap if query.for_heads else self.gap
        return 5.0 * (numbers[query.entities, None] + gap == numbers[candidates])


def with_scorers(monkeypatch, model, scorers):
    monkeypatch.setitem(COMPLETION_MODELS, model, COMPLETION_MODELS[model]._replace(scorers=scorers))


def numbered_facts():
    """Only the names tell who owns what. The other facts are noise."""
    draw = random.Random(0)
    noise = [(f"item {n}", "near", f"item {draw.randrange(300)}") for n in range(300)]
    return noise + [(f"item {n}", "owns", f"item {n + 7}") for n in range(293)]


def test_one_line_has_a_new_scorer_trained_stored_weighed_measured_and_explained(tmp_path, monkeypatch):
    data, settings = write_rows(tmp_path / "items.tsv", numbered_facts()), TINY["kbgat"] | BRIEF
    before = engine.train("kbgat", data, out=tmp_path / "before.lens", settings=settings, device="cpu")
    with_scorers(monkeypatch, "kbgat", [*COMPLETION_MODELS["kbgat"].scorers, SameNumber])
    engine.train("kbgat", data, out=tmp_path / "after.lens", settings=settings, device="cpu")

    after = engine.load(tmp_path / "after.lens", device="cpu")
    results = engine.evaluate(after).results
    assert results["same number"]["mrr"] > 0.3
    assert results["combined"]["mrr"] > before.summary.evaluation.results["combined"]["mrr"] + 0.2
    asked = {"head": "item 4", "relation": "owns"}
    assert engine.complete(after, **asked, ranker="same number").completions[0].tail == "item 11"
    assert engine.complete(after, **asked, ranker="same number").completions[1].confidence < 0.1
    assert engine.explain(after, **asked, tail="item 11").contributions["same number"] > 2
    older = engine.load(tmp_path / "before.lens", device="cpu")
    assert engine.complete(older, **asked) == engine.complete(before, **asked)


@pytest.mark.parametrize(
    ("kind", "rankers"),
    [("kbgat", ["kbgat", "complex", "pathnet", "evidence"]), ("fsrl", ["fsrl", "evidence"])],
)
def test_every_scorer_is_measured_alone_and_says_what_it_contributes(models, kind, rankers):
    model, asked = models[kind], {"head": "person 3", "relation": "has team"}
    assert list(engine.evaluate(model).results) == ["combined", *rankers, "baseline"]
    for row in engine.complete(model, **asked, top=3).completions:
        assert set(row.contributions) - {"known fact"} == {*rankers, "baseline"}
        assert sum(row.contributions.values()) == pytest.approx(row.score, abs=1e-4)
        explained = engine.explain(model, **asked, tail=row.tail, attention_only=True)
        assert explained.contributions == pytest.approx(row.contributions, abs=1e-4)
        assert explained.score_parts["model"] == pytest.approx(row.model_part, abs=1e-4)
        assert sum(explained.score_parts.values()) == pytest.approx(row.score, abs=1e-4)


@pytest.mark.parametrize("kind", ["kbgat", "fsrl"])
def test_a_view_with_facts_added_scores_as_a_graph_that_had_them(models, kind):
    predictor = predictor_of(models[kind])
    graph, query = predictor.graph, predictor.query("has team").about(3, 40)
    smaller = GraphView.of(graph, Part.TRAIN)
    grown = smaller.with_facts(graph.facts[graph.parts != Part.TRAIN])
    for name, ranker in predictor.rankers.items():
        expected = ranker.score(predictor.view, query)
        if name in ("combined", "evidence") and kind == "fsrl":
            continue  # the examples' own facts are hidden by number, and an added fact has a new one
        torch.testing.assert_close(ranker.score(grown, query), expected, atol=1e-4, rtol=0)
    assert not torch.allclose(
        predictor.ensemble.score(smaller, query), predictor.ensemble.score(grown, query)
    )


@pytest.mark.parametrize("kind", ["kbgat", "fsrl"])
def test_known_answers_come_before_every_suggestion(tmp_path, kind):
    draw = random.Random(0)
    odd = [(f"person {n}", "born in", f"town {draw.randrange(8)}") for n in range(96)]
    data = write_rows(tmp_path / "club.tsv", club_facts() + odd)
    model = engine.train(kind, data, settings=TINY[kind] | BRIEF, device="cpu")
    rows = engine.complete(model, head=[head for head, _, _ in odd], relation="born in", top=1).completions
    assert [(row.head, row.relation, row.tail) for row in rows] == odd
    if kind == "kbgat":
        assert engine.complete(model, head=odd[0][0], tail=odd[0][2]).completions[0].known


class Contrary(FactScorer):
    def score(self, *asked):
        return -super().score(*asked)


def test_combined_falls_back_to_a_part_that_validates_better(data, monkeypatch):
    with_scorers(monkeypatch, "kbgat", [KbgatScorer, Contrary])
    monkeypatch.setattr("linklens.engine.completion.ensemble_training.PRIOR", 1e6)  # keeps the bad weights
    model = engine.train("kbgat", data["kbgat"], settings=TINY["kbgat"], device="cpu")
    results = model.summary.evaluation.results
    assert results["combined"] == results["kbgat"] != results["evidence"]
    assert "combined answers as kbgat" in model.summary.note
    result = engine.complete(model, head="person 1", relation="knows", new_only=True)
    assert "combined answers as kbgat" in result.notes[0]
    assert np.all(np.diff([row.ranks["kbgat"] for row in result.completions]) > 0)


def test_on_a_small_graph_an_untrained_network_is_left_out(tmp_path):
    draw = random.Random(0)
    goods = draw.choices(range(40), [1 / (n + 1) ** 1.5 for n in range(40)], k=300)
    facts = sorted({(f"buyer {draw.randrange(120)}", "buys", f"good {good}") for good in goods})
    data, settings = (
        write_rows(tmp_path / "sales.tsv", facts),
        {"steps": 1, "pretraining_steps": 1, "path_steps": 1},
    )
    model = engine.train("kbgat", data, settings=settings, device="cpu")
    [row] = engine.complete(model, head=facts[0][0], relation="buys", new_only=True, top=1).completions
    assert row.model_part == 0
    results = model.summary.evaluation.results
    assert results["kbgat"]["mrr"] + 0.1 < results["baseline"]["mrr"] < results["combined"]["mrr"] + 0.03


def test_the_test_of_attention_leaves_the_known_fact_itself_alone(models):
    asked = {"head": "person 3", "relation": "has team", "tail": "team 3"}
    explained = engine.explain(models["kbgat"], **asked, test=True)
    assert explained.score_parts["known fact"] == 100
    test = explained.test
    assert max(test.fall_by_attention, test.fall_by_effect, *test.falls_at_random) < 50
