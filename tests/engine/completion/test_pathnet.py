"""The path network: what it learns, what its attention says, and what its subgraphs may depend on."""

import random
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from graphs import BRIEF, TINY, write_rows

from linklens import engine
from linklens.engine.completion.hold_out import ValidationSplit
from linklens.engine.completion.kbgat.settings import PRESETS
from linklens.engine.completion.pathnet.attention import Attention
from linklens.engine.completion.pathnet.features import Traits
from linklens.engine.completion.pathnet.subgraphs import walk
from linklens.engine.completion.pathnet.training import Examples, held_out_together
from linklens.engine.completion.query import Query
from linklens.engine.completion.scorer import Training
from linklens.engine.device import CPU
from linklens.engine.graph.graph import Graph, Part
from linklens.engine.graph.index import GraphIndex
from linklens.engine.graph.view import GraphView
from linklens.engine.graph.vocabulary import Vocabulary
from linklens.engine.model import predictor_of
from linklens.engine.training.trainer import Trainer

PATHS = {"path_steps": 120, "path_layers": 3, "path_edges": 600, "path_answer_edges": 1000}
ONLY_PATHS = TINY["kbgat"] | BRIEF | PATHS | {"evidence_questions": 60}
PEOPLE = 120


def graph_of(facts, parts=Part.TRAIN):
    facts = np.array(facts, np.int64)
    entities, relations = (
        Vocabulary.numbered(kind, map(str, range(numbers.max() + 1)), {}, "")
        for kind, numbers in (("entity", facts[:, ::2]), ("relation", facts[:, 1]))
    )
    parts = np.broadcast_to(parts, len(facts))
    return Graph(entities, relations, facts, parts, parts == Part.TRAIN)


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """People live in their employer's town, and shop in their gym's. The file omits both for the last 20."""
    draw, facts = random.Random(0), []
    town = {f"{kind} {n}": f"town {draw.randrange(25)}" for kind in ("firm", "gym") for n in range(60)}
    places = {f"person {n}": (f"firm {n % 60}", f"gym {draw.randrange(60)}") for n in range(PEOPLE)}
    last_firm, last_gym = places[f"person {PEOPLE - 1}"]
    town[last_gym] = town[last_firm]  # so that both rules lead to one answer
    facts += [(place, "is in", own) for place, own in town.items()]
    for person, (firm, gym) in places.items():
        facts += [(person, "works at", firm), (person, "trains at", gym)]
        facts += [(person, "has seen", f"town {n}") for n in draw.sample(range(25), 2)]
    for person, (firm, gym) in list(places.items())[:-20]:
        facts += [(person, "lives in", town[firm]), (person, "shops in", town[gym])]
    data = write_rows(tmp_path_factory.mktemp("planted") / "towns.tsv", facts)
    model = engine.train("kbgat", data, settings=ONLY_PATHS, device="cpu")
    return model, dict(list(places.items())[-20:]), town


def names(facts):
    return [(fact.head, fact.relation, fact.tail) for fact in facts]


@pytest.mark.parametrize(
    ("relation", "link", "at"), [("lives in", "works at", 0), ("shops in", "trains at", 1)]
)
def test_it_learns_a_two_step_rule_and_attends_to_that_rules_facts(planted, relation, link, at):
    (model, places, town), right, attended = planted, 0, 0
    for person, own in places.items():
        asked = {"head": person, "relation": relation, "ranker": "pathnet"}
        [best] = engine.complete(model, **asked, top=1).completions
        right += best.tail == town[own[at]]
        result = engine.explain(model, **asked, tail=town[own[at]], attention_only=True)
        rule = [(person, link, own[at]), (own[at], "is in", town[own[at]])]
        most = sorted(result.edges, key=lambda edge: -edge.attention)[:2]
        attended += names(result.paths[0].facts) == rule and set(names(most)) == set(rule)
    assert min(right, attended) >= 18


def test_its_attention_moves_with_the_question_and_kbgats_does_not(planted):
    (model, places, town), person = planted, f"person {PEOPLE - 1}"
    firm, _ = places[person]

    def attention(relation, whose):
        asked = {"head": person, "relation": relation, "tail": town[firm], "attention": whose}
        result = engine.explain(model, **asked, top=0, attention_only=True)
        assert result.attention_flows == (whose != "kbgat")
        return result.score, {e.relation: e.attention for e in result.edges if e.side == "head"}["works at"]

    (score, moving), (same_score, still) = attention("lives in", None), attention("lives in", "kbgat")
    assert score == pytest.approx(same_score)
    assert attention("shops in", "kbgat")[1] == still
    assert attention("shops in", None)[1] < 0.5 < moving


def test_a_reason_is_an_attended_path_and_never_the_known_fact_itself(planted):
    model, places, _ = planted
    for person in ("person 0", *list(places)[:3]):
        asked = {"head": person, "relation": "lives in"}
        [row] = engine.complete(model, **asked, top=1, ranker="pathnet").completions
        paths = engine.explain(model, **asked, tail=row.tail, ranker="pathnet", attention_only=True).paths
        others = [path for path in paths if names(path.facts) != [(person, "lives in", row.tail)]]
        assert len(others) == len(paths) - row.known
        assert row.reason.partition(". ")[0] in [path.words.partition(". ")[0] for path in others]
        assert row.reason.startswith(f"{person} works at ")
        [row] = engine.complete(model, **asked, top=1, ranker="evidence").completions
        assert "such a path is right" in row.reason


def test_only_a_models_own_attention_can_be_asked_for(models, data):
    asked = {"head": "person 3", "relation": "has team", "tail": "team 3"}
    with pytest.raises(engine.LinkLensError, match="goes with the ranker combined or kbgat"):
        engine.explain(models["kbgat"], **asked, ranker="evidence", attention="kbgat")
    without = engine.train("kbgat", data["kbgat"], settings=TINY["kbgat"] | BRIEF | {"pathnet": False})
    assert "pathnet" not in without.summary.evaluation.results
    assert engine.explain(without, **asked, attention_only=True).two_hop_edges
    with pytest.raises(engine.LinkLensError, match=r"no attention called 'pathnet'\. Use kbgat"):
        engine.explain(without, **asked, attention="pathnet")


def test_a_facts_attention_is_that_of_the_paths_through_it():
    """Against a listing of every path, loops included, with weights at random."""
    draw = np.random.default_rng(0)
    view = GraphView.of(graph_of(np.unique(draw.integers([7, 2, 7], size=(16, 3)), axis=0)))
    walked = walk(view, np.array([0]), np.array([0]), 4, 1000)
    weights = [draw.random(len(hop.sender)).astype(np.float32) for hop in walked.hops]
    own = Attention(walked, weights)

    def listed(node, before, answer):
        if node == 0:
            yield 1.0, []
        arriving = np.flatnonzero((own.receiver == node) & (own.layer < before))
        for edge in arriving[own.sender[arriving] != answer]:
            for share, path in listed(own.sender[edge], own.layer[edge], answer):
                yield share * own.weight[edge] / own.weight[arriving].sum(), [*path, edge]

    for answer in range(1, len(walked.entity)):
        paths, by_edge, simple = list(listed(answer, 4, answer)), np.zeros(len(own.edge)), {}
        total = sum(share for share, _ in paths)
        for share, path in paths:
            by_edge[path] += share / total
            if len(set(own.receiver[path])) == len(path):
                key = tuple(own.edge[path].tolist())
                simple[key] = simple.get(key, 0) + share / total
        assert own.by_edge(walked.entity[answer]) == pytest.approx(by_edge)
        found = own.paths(walked.entity[answer])
        assert {tuple(path): share for share, path in found} == pytest.approx(simple)
    assert len(simple) < len(paths)


@pytest.fixture(params=[40, 4000], ids=["tight budget", "ample budget"])
def scorer(request, planted):
    trained = predictor_of(planted[0]).rankers["pathnet"]
    return type(trained)(trained.network, trained.traits, trained.layers, request.param, CPU)


def test_renumbering_the_entities_and_the_facts_changes_no_score(planted, scorer):
    graph, draw = predictor_of(planted[0]).graph, np.random.default_rng(0)
    number, facts = draw.permutation(len(graph.entities)), draw.permutation(graph.facts)
    facts[:, ::2] = number[facts[:, ::2]]
    for relation in range(2 * len(graph.relations)):
        given = np.arange(relation, len(number), 7)
        before = scorer.score(GraphView.of(graph), Query.along(relation).about(*given))
        after = scorer.score(
            GraphView.of(replace(graph, facts=facts)), Query.along(relation).about(*number[given])
        )
        torch.testing.assert_close(after[:, number], before, atol=1e-4, rtol=0)


def test_a_hidden_fact_leaves_no_trace(planted, scorer):
    graph = predictor_of(planted[0]).graph
    is_hidden = np.random.default_rng(0).random(len(graph.facts)) < 0.3
    whole, given = GraphView.of(graph), np.arange(0, len(graph.entities), 5)
    views = whole.without(np.flatnonzero(is_hidden)), GraphView(GraphIndex(graph, ~is_hidden))
    walks = [walk(view, given, given % 12, 3, scorer.edges) for view in views]
    for hiding, lacking in zip(walks[0].hops, walks[1].hops, strict=True):
        assert views[0].index.fact[hiding.edge].tolist() == views[1].index.fact[lacking.edge].tolist()
        assert hiding.chance.tolist() == lacking.chance.tolist()
    hiding, lacking, intact = (scorer.score(view, Query(0, tuple(given))) for view in (*views, whole))
    torch.testing.assert_close(hiding, lacking, atol=1e-5, rtol=0)
    assert not torch.allclose(hiding, intact, atol=0.1)


def test_a_training_question_reads_neither_its_fact_nor_usually_its_mirror(tmp_path):
    draw = random.Random(0)
    pairs = [draw.sample(range(80), 2) for _ in range(300)]
    facts = [(f"{a}", "borders", f"{b}") for pair in pairs for a, b in (pair, pair[::-1])]
    model = engine.train(
        "kbgat", write_rows(tmp_path / "map.tsv", facts), settings=ONLY_PATHS | {"path_steps": 1}
    )
    graph, settings = predictor_of(model).graph, PRESETS["default"]
    view = GraphView.of(graph, Part.TRAIN)
    examples = Examples(
        Training(view, ValidationSplit(), settings, Trainer(settings, CPU, 0)), Traits.learn(graph.entities)
    )
    asked = mirrored = 0
    for _, (cut, answer, *_) in zip(range(20), examples.draw(np.random.default_rng(0)), strict=False):
        first = cut.walk.hops[0]
        question = cut.walk.question[first.receiver]
        is_direct = cut.row[first.receiver] == answer[question]
        assert not (first.relation[first.message] == cut.asked[question])[is_direct].any()
        asked, mirrored = asked + len(answer), mirrored + is_direct.sum()
    assert 0 < mirrored < asked / 4


def test_training_hides_together_what_the_validation_part_holds_out_together():
    facts = [(2 * pair, relation, 2 * pair + 1) for pair in range(100) for relation in (0, 1)]
    by_pair, by_fact = np.arange(200) < 20, np.arange(200) % 10 == 0
    for is_valid, groups in ((by_pair, 100), (by_fact, 200)):
        graph = graph_of(facts, np.where(is_valid, Part.VALID, Part.TRAIN))
        assert len(np.unique(held_out_together(graph))) == groups


def test_a_hub_with_10000_facts_costs_what_one_with_1000_does():
    def cost(spokes):
        facts = [(spoke, spoke % 3, 0) for spoke in range(1, spokes + 1)]
        view = GraphView.of(graph_of(facts + [(spoke, 3, spoke + 1) for spoke in range(1, spokes)]))
        given = np.array([0, 5])
        walk(view, given, given, 4, 200)  # builds the graph's own tables
        tracemalloc.start()
        walked = walk(view, given, given, 4, 200)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert max(len(hop.edge) for hop in walked.hops) <= 2 * 200
        assert {0, 4, 6, 7} <= set(walked.entity[walked.question == 1])
        return peak

    assert cost(10_000) < 1.2 * cost(1000)


@pytest.mark.parametrize("column", ["type", "size", "founded"])
def test_it_reads_types_numbers_and_dates(column):
    """Nothing but that column tells which of two registers a firm is in."""
    draw = random.Random(0)
    sizes = {f"firm {n}": draw.randrange(1000) for n in range(400)}
    values = {
        "type": ["Small" if size < 500 else "Large" for size in sizes.values()],
        "size": list(sizes.values()),
        "founded": [f"{1000 + size}-03-14" for size in sizes.values()],
    }
    nodes = pd.DataFrame({"id": list(sizes), column: values[column]})
    facts = [(firm, "listed in", f"register {size // 500}") for firm, size in list(sizes.items())[:300]]
    facts += [(firm, "based in", f"town {draw.randrange(8)}") for firm in sizes]
    edges = pd.DataFrame(facts, columns=["head", "relation", "tail"])
    settings = ONLY_PATHS | {"path_steps": 60}
    model = engine.train("kbgat", edges, nodes=nodes, settings=settings, device="cpu")
    rows = engine.complete(model, head=list(sizes)[300:340], relation="listed in", ranker="pathnet", top=1)
    assert sum(row.tail == f"register {sizes[row.head] // 500}" for row in rows.completions) >= 35
