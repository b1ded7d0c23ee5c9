"""Asking a KBGAT model: reasons, confidence, relations, Discover, and its account of its own mistakes."""

import numpy as np
import pytest
from graphs import TINY, club_facts, write_rows
from scipy.special import expit

from linklens import engine
from linklens.engine.completion import discovery
from linklens.engine.completion.confidence.features import RelationFeatures
from linklens.engine.completion.confidence.training import Suggestions, fit_confidence
from linklens.engine.completion.evidence.rulebook import mine
from linklens.engine.graph.graph import Graph, Part
from linklens.engine.graph.triples import Triples
from linklens.engine.graph.view import GraphView

MISSING = [(f"person {n}", "has team", f"team {n}") for n in (1, 2, 3)]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    facts = [fact for fact in club_facts() if fact not in MISSING]
    data = write_rows(tmp_path_factory.mktemp("gaps") / "gaps.tsv", facts)
    return engine.train("kbgat", data, settings=TINY["kbgat"], device="cpu")


def facts_of(result):
    return [(row.head, row.relation, row.tail) for row in result.completions]


def test_a_missing_fact_comes_first_from_either_end_with_a_path_and_a_high_confidence(model):
    for end in ({"head": "person 3"}, {"tail": "team 3"}):
        result = engine.complete(model, **end, relation="has team", new_only=True)
        best, second, *_ = result.completions
        assert (result.ranker, facts_of(result)[0], result.notes) == ("combined", MISSING[2], [])
        assert best.confidence > 0.5 > 0.1 > second.confidence
        assert all(words in best.reason for words in ("person 3", "team 3", "such a path is right"))


@pytest.mark.parametrize("ranker", ["combined", "kbgat", "complex", "pathnet", "evidence", "baseline"])
def test_confidence_keeps_the_rankers_order_and_a_fact_that_is_read_has_none(model, ranker):
    rows = engine.complete(model, head="person 9", relation="has team", ranker=ranker, top=0).to_frame()
    assert rows[rows.confidence.isna()]["tail"].tolist() == ["team 1"]
    assert (rows.confidence.dropna().diff().dropna() <= 1e-6).all()


def test_a_head_that_has_its_answer_gets_nothing_convincing(model):
    [note] = engine.complete(model, head="person 9", relation="has team").notes
    assert note.startswith("Nothing convincing here beyond the known answers")


@pytest.mark.parametrize(("end", "name"), [("head", "song 2"), ("tail", "person 2")])
def test_an_entity_of_the_wrong_sort_is_called_unusual(model, end, name):
    notes = engine.complete(model, **{end: name}, relation="has team").notes
    word = {"head": "subject", "tail": "object"}[end]
    assert any(note.startswith(f"{name} is unlike any {word} seen with “has team”") for note in notes)


def test_calibration_recovers_the_chances_that_made_the_data():
    draw, count = np.random.default_rng(0), len(RelationFeatures.default_weights)
    features = draw.normal(size=(20_000, count)).astype(np.float32)
    chances = expit(features @ draw.uniform(0.1, 0.8, count))
    weights = fit_confidence(Suggestions(features, draw.random(len(chances)) < chances), RelationFeatures)
    assert np.abs(expit(RelationFeatures.log_odds(features, weights)) - chances).mean() < 0.015


def test_a_graph_too_small_to_calibrate_on_says_so_and_gives_no_confidence(tmp_path):
    data = write_rows(tmp_path / "small.tsv", club_facts()[:70])
    small = engine.train("kbgat", data, settings=TINY["kbgat"] | {"steps": 2}, device="cpu")
    for result in (
        engine.complete(small, head="person 1", relation="knows"),
        engine.complete(small, head="person 1", tail="town 2"),
        engine.discover(small, relation="knows"),
    ):
        assert {row.confidence for row in result.completions} == {None}
        assert "too small" in result.notes[0]


def test_the_relation_between_two_entities_has_the_confidence_of_asking_for_the_tail(model):
    between = engine.complete(model, head="person 3", tail="team 3", top=0)
    [tail] = engine.complete(model, head="person 3", relation="has team", top=1).completions
    assert facts_of(between)[0] == MISSING[2]
    assert len(between.completions) == model.summary.relations
    assert between.completions[0].confidence == pytest.approx(tail.confidence, abs=1e-5)


def test_a_known_relation_is_marked_or_left_out_and_strangers_get_nothing_convincing(model):
    known = {"head": "person 9", "tail": "team 1", "top": 0}
    assert [row.relation for row in engine.complete(model, **known).completions if row.known] == ["has team"]
    others = engine.complete(model, **known, new_only=True)
    assert "has team" not in others.to_frame().relation.tolist()
    assert "Nothing convincing" in others.notes[0]
    assert "Nothing convincing" in engine.complete(model, head="song 1", tail="food 2").notes[0]


@pytest.mark.parametrize("ranker", ["combined", "kbgat"])
def test_discover_finds_the_missing_facts_and_no_known_one(model, ranker):
    found = facts_of(engine.discover(model, relation="has team", top=30, ranker=ranker))
    assert set(found[:3]) == set(MISSING)
    assert set(found[3:]).isdisjoint(club_facts())


def test_discover_says_when_it_screened_the_heads(model, monkeypatch):
    monkeypatch.setattr(discovery, "MIN_HEADS_RESCORED", 10)
    result = engine.discover(model, relation="has team", top=3)
    assert set(facts_of(result)) == set(MISSING)
    assert result.notes == ["To save time, only the 10 likeliest of 96 subjects were tried."]


def test_only_kbgat_discovers_and_ranks_relations(models):
    with pytest.raises(engine.LinkLensError, match="needs a KBGAT model"):
        engine.discover(models["fsrl"], relation="knows")
    with pytest.raises(engine.LinkLensError, match="needs a KBGAT model"):
        engine.complete(models["fsrl"], head="person 1", tail="team 1")


def test_the_relations_metrics_add_up_to_the_whole(model):
    evaluation = model.summary.evaluation
    assert sum(each.queries for each in evaluation.by_relation) == evaluation.protocol.queries
    for ranker, metrics in evaluation.results.items():
        total = sum(each.queries * each.results[ranker]["mrr"] for each in evaluation.by_relation)
        assert total / evaluation.protocol.queries == pytest.approx(metrics["mrr"], abs=1e-5)


def test_a_test_fact_that_breaks_the_pattern_is_the_worst_mistake(tmp_path):
    odd, facts = ("person 3", "has team", "song 5"), [fact for fact in club_facts() if fact not in MISSING]
    parts = {"train": [f for n, f in enumerate(facts) if n % 17], "valid": facts[::17]}
    for name, rows in {**parts, "test": [odd, *MISSING[:2]]}.items():
        write_rows(tmp_path / f"{name}.txt", rows)
    model = engine.train("kbgat", tmp_path, settings=TINY["kbgat"], device="cpu")
    mistakes = model.summary.evaluation.mistakes
    assert {(each.head, each.relation, each.tail) for each in mistakes} == {odd}
    [for_tails] = [each for each in mistakes if not each.for_heads]
    assert for_tails.instead == "team 3"
    explained = engine.explain(model, head=odd[0], relation=odd[1], tail=odd[2], without=[odd], top=1)
    assert explained.rank == for_tails.ranks["combined"]


def test_a_rules_confidence_is_counted_on_the_relations_facts_and_none_is_the_relation_itself():
    rows = [(f"p{n}", "born in", f"city {n}") for n in range(10)]
    rows += [(f"city {n}", "in", f"land {n}") for n in range(10)]
    rows += [(f"p{n}", "citizen of", f"land {n}" if n < 6 else f"elsewhere {n}") for n in range(10)]
    graph = Graph.from_rows({Part.TRAIN: Triples(rows)}, {}, {})
    born, inside, citizen = (2 * graph.relations.find(name) for name in ("born in", "in", "citizen of"))
    stats, _ = mine(GraphView.of(graph), citizen, 1e6, np.random.default_rng(0))
    assert stats.paths.tolist() == [[born, inside, -1]]
    assert (stats.support[0], stats.examples, stats.confidence[0]) == (6, 10, pytest.approx(6 / 11))
