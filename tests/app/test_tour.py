"""What the tour says, beyond the figures that it computes, is true of the shipped checkpoints."""

import pytest

from linklens import engine
from linklens.app.ui.explain.state import USUAL_FACTS_SHOWN, seen_through
from linklens.app.ui.tour import STOPS


@pytest.fixture(scope="module")
def stops():
    models = {name: engine.load(name, device="cpu") for name in {stop.parameters["model"] for stop in STOPS}}

    def explained(link):
        asked = {name: link.get(name) for name in ("head", "relation", "tail", "source", "target", "ranker")}
        references = list(zip(link.get("ref_head", ()), link.get("ref_tail", ()), strict=True))
        flags = {name: name in link for name in ("test", "decisive")}
        return engine.explain(
            models[link["model"]], **asked, **flags, references=references, top=USUAL_FACTS_SHOWN
        )

    return {stop.story.__name__[1:]: (stop, explained(stop.parameters)) for stop in STOPS}


def test_the_good_examples_are_good_and_show_each_model_alone(stops):
    for name, ranker, worst in (
        ("few_examples", "fsrl", 2),
        ("missing_link", "kbgat", 5),
        ("two_languages", "nmn", 1),
    ):
        stop, result = stops[name]
        assert (result.ranker, result.rank <= worst) == (ranker, True)
        assert f"#{result.rank}" in stop.story(result)
    assert stops["missing_link"][1].two_hop_edges
    stop, result = stops["two_languages"]
    assert "秘鲁索尔 gives Peruvian Sol" in stop.story(result)


def test_kbgats_attention_and_effects_differ_where_the_tour_says_so(stops):
    stop, result = stops["test"]
    assert "The largest effect is another's" in stop.story(result)


def test_the_path_networks_attention_is_a_reason_and_moves_as_the_tour_says(stops):
    stop, result = stops["flow"]
    assert max(result.edges, key=lambda e: e.attention) == max(result.edges, key=lambda e: e.effect)
    assert (result.rank <= 10, result.test.verdict) == (True, "better than random")
    borders = engine.explain(
        engine.load(stop.parameters["model"], device="cpu"),
        **{name: stop.parameters[name] for name in ("head", "tail", "ranker")},
        relation="borders",
        top=USUAL_FACTS_SHOWN,
        attention_only=True,
    )

    def growth(*relations):
        before, after = (
            sum(path.attention for path in each.paths if {f.relation for f in path.facts} <= {*relations})
            for each in (result, borders)
        )
        return after / before

    assert growth("imports from", "exports to") < 0.5
    assert min(growth("borders"), growth("in drainage basin")) > 1.5


def test_the_lines_to_click_are_drawn_and_the_first_is_the_bluest(stops):
    _, result = stops["what_if"]
    fact, bluest = result.decisive.facts[0], max(seen_through(result).edges, key=lambda edge: edge.effect)
    assert (fact.head, fact.relation, fact.tail) == (bluest.head, bluest.relation, bluest.tail)
    assert set(result.decisive.facts) <= {fact for path in result.paths for fact in path.facts}


def test_what_helps_the_failure_most_is_no_border(stops):
    _, result = stops["failure"]
    bluest = max(result.edges, key=lambda edge: edge.effect)
    assert result.rank <= 10
    assert bluest.relation != "borders"
