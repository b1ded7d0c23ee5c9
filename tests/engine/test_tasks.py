"""What is particular to each task: its protocol, its baseline, and what its answers may read."""

import pytest
from graphs import BRIEF, HELD_OUT, TINY, link_benchmark, write_rows

from linklens import engine
from linklens.engine.graph.graph import Part
from linklens.engine.model import predictor_of


def train(kind, *data, **options):
    return engine.train(
        kind, *data, settings=TINY[kind] | BRIEF | options.pop("settings", {}), device="cpu", **options
    )


def test_a_benchmarks_held_out_fact_is_marked_and_not_read(tmp_path):
    model = train("kbgat", link_benchmark(tmp_path, [HELD_OUT]))
    ranked = engine.complete(model, head="person 3", relation="has team", top=0).to_frame()
    assert ranked[ranked.known][["tail", "held_out"]].to_numpy().tolist() == [["team 3", True]]
    edges = engine.explain(model, head="person 3", relation="has team", tail="team 3", top=0).edges
    assert HELD_OUT not in [(edge.head, edge.relation, edge.tail) for edge in edges]


@pytest.mark.parametrize("kind", ["kbgat", "fsrl"])
def test_a_plain_files_answers_read_its_test_facts_too(models, kind):
    graph = predictor_of(models[kind]).graph
    head, relation, tail = graph.part(Part.TEST)[0]
    fact = {
        "head": graph.entities.ids[head],
        "relation": graph.relations.ids[relation],
        "tail": graph.entities.ids[tail],
    }
    edges = engine.explain(models[kind], **fact, top=0).edges
    assert fact in [{"head": edge.head, "relation": edge.relation, "tail": edge.tail} for edge in edges]


def test_the_link_baseline_counts_answers_in_each_direction(models):
    asked = {"relation": "from", "ranker": "baseline", "top": 0}
    tails = engine.complete(models["kbgat"], head="person 1", **asked).to_frame().set_index("tail").score
    heads = engine.complete(models["kbgat"], tail="town 2", **asked).to_frame().set_index("head")
    assert (tails["town 4"], tails["team 4"]) == (5, 0)
    assert (heads.score["town 4"], heads.score["team 4"]) == (0, 1)
    assert set(heads[heads.known].index) == {"team 2", "language 2", "food 2", "colour 2", "song 2"}


def test_the_fewshot_baseline_ignores_the_head_and_finds_the_right_kind(models):
    references = [("person 1", "team 1"), ("person 2", "team 2")]
    result = engine.complete(
        models["fsrl"], head=["person 3", "song 5"], references=references, ranker="baseline", top=8
    )
    tails = [row.tail for row in result.completions]
    assert tails[:8] == tails[8:]
    assert set(tails[:2]) == {"team 1", "team 2"}
    assert [(row.head, row.tail) for row in result.completions if row.known] == [("person 3", "team 3")]
    assert result.relation == "has team"


@pytest.mark.parametrize("kind", ["kbgat", "fsrl"])
def test_a_graph_too_small_to_split_trains_and_says_that_it_is_unmeasured(kind, tmp_path):
    model = train(
        kind, write_rows(tmp_path / "tiny.tsv", [("a", "r", "b"), ("c", "r", "d"), ("e", "r", "f")])
    )
    assert len(engine.complete(model, head="a", relation="r", top=0).completions) == 6
    assert model.summary.evaluation is None
    with pytest.raises(engine.LinkLensError, match="too small"):
        engine.evaluate(model)
