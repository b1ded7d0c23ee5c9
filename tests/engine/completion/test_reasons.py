"""A reason is a path only if that tells more than the answer's base rate, and its figure is the graph's."""

import numpy as np
import pytest

from linklens import engine
from linklens.engine.api import reasons
from linklens.engine.api.results import SavedRelation
from linklens.engine.completion.evidence.backing import backing_of
from linklens.engine.completion.evidence.reasons import telling_paths
from linklens.engine.completion.evidence.sentences import walk_in_words
from linklens.engine.graph.edges import directed_relation
from linklens.engine.graph.graph import Graph, Part
from linklens.engine.graph.triples import Triples
from linklens.engine.graph.view import GraphView

TAUGHT = [("France", "French"), ("Brazil", "Portuguese"), ("Egypt", "Arabic")]


@pytest.fixture(scope="module")
def demo(demo):
    return demo["kbgat"]


def view_of(rows):
    return GraphView.of(Graph.from_rows({Part.TRAIN: Triples(rows)}, {}, {}))


def walk(view, start, *steps):
    """The edges of a walk. A step is a relation and the next entity."""
    index, edges = view.index, []
    entities, relations = view.graph.entities, view.graph.relations
    for relation, stop in steps:
        own = index.around(np.array([entities.find(start)]))[1]
        own = own[view.graph.facts[index.fact[own], 1] == relations.find(relation)]
        edges.append(own[index.edges.neighbour[own] == entities.find(stop)][0])
        start = stop
    return np.array(edges)


def reason(view, relation, start, *steps):
    asked, answer = (
        directed_relation(view.graph.relations.find(relation)),
        view.graph.entities.find(steps[-1][1]),
    )
    return telling_paths(view, asked, [answer], [[walk(view, start, *steps)]])[0]


def test_a_paths_figure_is_the_share_of_its_pairs_that_are_facts_even_at_a_hub():
    out = [("hub", "flies to", f"town {n}") for n in range(40)]
    back = [(f"town {n}", "flies to", "hub") for n in range(50)]
    view = view_of(out + back)
    [back_again] = backing_of(view, 0, [(1,)])
    assert (back_again.right, back_again.pairs) == (80, 90)
    assert reason(view, "flies to", "hub", ("flies to", "town 45")) == (
        "town 45 flies to hub. In this graph, such a path is right about 89% of the time."
    )


def test_a_path_that_is_right_only_because_its_answers_are_common_is_no_reason():
    rows = [(f"land {n}", "farms", f"fish {n % 5}") for n in range(40)]
    rows += [(f"land {n}", "burns", fuel) for n in range(40) for fuel in ("oil", "gas", "coal")]
    rows += [(f"land {n}", "burns", "peat") for n in range(1, 6)]
    view = view_of(rows)
    assert reason(view, "burns", "land 0", ("farms", "fish 0"), ("farms", "land 5"), ("burns", "peat")) == ""


def test_a_weak_path_is_called_a_clue_and_yields_to_a_base_rate_above_it():
    rows = [(f"land {n}", "grows", f"crop {n} {k}") for n in range(40) for k in range(5)]
    rows += [(f"land {n}", "exports", f"crop {n} 0") for n in range(40)]
    rows += [(f"land {n}", "exports", "crop 0 1") for n in range(20, 40)]
    view = view_of(rows)
    assert reason(view, "exports", "land 0", ("grows", "crop 0 2")) == (
        "land 0 grows crop 0 2. This is only one clue: by itself, such a path is right about 20% of the time."
    )
    assert reason(view, "exports", "land 0", ("grows", "crop 0 1")) == ""


@pytest.mark.parametrize(
    ("label", "verb"),
    [
        ("observer at", "is observer at"),
        ("also written in", "is also written in"),
        ("originated in", "originated in"),
        ("exports to", "exports to"),
    ],
)
def test_a_label_gets_a_verb_only_if_it_lacks_one(label, verb):
    view = view_of([("A", label, "B")])
    assert walk_in_words(view.index, walk(view, "A", (label, "B"))) == f"A {verb} B"


def test_each_fact_of_a_path_reads_in_its_own_direction():
    view = view_of([("Chile", "borders", "Peru"), ("Chile", "member of", "OECD"), ("Spain", "funds", "OECD")])
    edges = walk(view, "Peru", ("borders", "Chile"), ("member of", "OECD"), ("funds", "Spain"))
    assert (
        walk_in_words(view.index, edges) == "Chile borders Peru and is member of OECD, and Spain funds OECD"
    )


@pytest.mark.parametrize("ranker", ["combined", "evidence", "pathnet"])
def test_perus_wind_power_is_a_common_answer_and_not_a_matter_of_fish(demo, ranker):
    rows = engine.complete(
        demo, head="Peru", relation="generates electricity from", ranker=ranker
    ).completions
    assert any(row.reason.startswith("wind power is a common answer") for row in rows)


def test_a_ranker_that_reads_no_path_is_given_none(demo):
    asked = demo, SavedRelation("borders", [], []), "Peru", "Venezuela", False
    assert "such a path" in reasons.reason_for(*asked, "combined")
    assert reasons.reason_for(*asked, "kbgat").startswith("No single path explains Venezuela")


def test_a_path_that_joins_the_examples_and_much_else_is_no_reason():
    rows = engine.complete(engine.load("demo:fsrl", device="cpu"), head="Peru", references=TAUGHT, top=20)
    said = {row.tail: row.reason for row in rows.completions}
    assert said["Quechua"] == "Peru has official language Quechua. Such a path joins 3 of 3 examples."
    assert said["English"].startswith("English is a common answer")


def test_the_rules_are_counted_in_the_order_in_which_they_are_listed(demo):
    rules = engine.complete(demo, head="Peru", relation="borders", top=1).rules
    (right, pairs), *others = reasons.rule_counts(demo, "borders", False)
    assert (rules[0].path, rules[0].words) == ("head ← borders ← tail", "B borders A")
    assert len(others) == len(rules) - 1
    assert right / pairs > 0.95 > max(right / pairs for right, pairs in others)
