"""The shipped demo is small, and the Start page tells the truth about it."""

import re
from pathlib import Path

from linklens import assets, engine
from linklens.app.ui import examples
from linklens.engine.model import predictor_of

FOLDER = Path(assets.__file__).parent


def load(example):
    return engine.load(example.parameters["model"], device="cpu")


def test_the_demo_fits_in_15_megabytes():
    shipped = [
        path for part in ("world", "checkpoints") for path in (FOLDER / part).rglob("*") if path.is_file()
    ]
    assert {"facts.tsv", "entities.tsv", "fsrl.lens", "kbgat.lens", "nmn.lens"} <= {
        path.name for path in shipped
    }
    assert sum(path.stat().st_size for path in shipped) <= 15_000_000


def test_each_checkpoint_is_of_the_shipped_graph_beats_its_baseline_and_holds_no_path(kind):
    summary = engine.load(f"demo:{kind}", device="cpu").summary
    report = engine.inspect(FOLDER / "world" / ("zh-en" if kind == "nmn" else "facts.tsv"))
    assert (summary.entities, summary.triples) == (report.entities, report.triples)
    assert not summary.verdict.loses
    assert not re.search(r"/\w+/", repr(summary))


def test_the_worlds_entities_have_types_and_attributes():
    for example in (examples.MISSING_LINKS, examples.FEW_EXAMPLES):
        peru = engine.show(load(example), "Peru", top=1)
        assert (peru.types, peru.attributes["code"]) == (["country"], ["PE"])


def test_zinc_is_the_first_suggestion_beside_perus_known_resources():
    link = examples.MISSING_LINKS.parameters
    asked = {"head": link["given"], "relation": link["relation"], "ranker": link["ranker"]}
    rows = engine.complete(load(examples.MISSING_LINKS), **asked, top=20).completions
    assert {(row.known, row.confidence is None) for row in rows} == {(True, True), (False, False)}
    assert next(row.tail for row in rows if not row.known) == "zinc"


def test_complete_opens_on_a_question_with_both_known_facts_and_convincing_suggestions():
    link = examples.COMPLETE_OPENS_ON[0]
    model = engine.load(link["model"], device="cpu")
    result = engine.complete(model, head=link["given"], relation=link["relation"], top=4)
    assert {row.known for row in result.completions} == {True, False}
    assert not result.notes  # such as "nothing convincing here"


def test_for_the_evidence_a_common_answer_is_a_better_reason_than_a_weak_path():
    model, relation = load(examples.MISSING_LINKS), "has natural resource"
    graph = predictor_of(model).graph
    heads, _, tails = graph.facts[graph.where(relation=graph.relations.find(relation))].T
    times = (tails == graph.entities.find("gold")).sum()
    rows = engine.complete(model, head="Peru", relation=relation, ranker="evidence", top=20).completions
    reasons = {row.tail: row.reason for row in rows}
    assert (
        reasons["gold"]
        == f"gold is a common answer: {times} of the {len(set(heads))} entities with “{relation}” have it."
    )


def test_the_failure_is_among_perus_likeliest_neighbours_and_is_none():
    failure, link = examples.A_FAILURE, examples.A_FAILURE.parameters
    rows = engine.complete(load(failure), head="Peru", relation="borders", ranker=link["ranker"]).completions
    assert link["tail"] in [row.tail for row in rows if not row.known]
    assert link["tail"] in failure.story


def test_a_path_along_borders_is_listed_once_though_each_border_is_there_both_ways():
    asked = {"head": "Peru", "relation": "borders", "tail": "Argentina", "ranker": "pathnet"}
    paths = engine.explain(load(examples.MISSING_LINKS), **asked, attention_only=True).paths
    undirected = [tuple(frozenset((f.head, f.relation, f.tail)) for f in path.facts) for path in paths]
    assert len(set(undirected)) == len(undirected) > 2


def test_three_languages_teach_those_of_peru():
    link = examples.FEW_EXAMPLES.parameters
    pairs = list(zip(link["ref_head"], link["ref_tail"], strict=True))
    model = load(examples.FEW_EXAMPLES)
    result = engine.complete(model, head=link["given"], references=pairs, top=2)
    assert {row.tail for row in result.completions} == {"Spanish", "Quechua"}


def test_the_holy_see_is_vatican_city_by_its_attributes_and_against_its_name():
    model, source = load(examples.TWO_TABLES), examples.TWO_TABLES.parameters["source"]
    [match] = engine.align(model, source=source).matches
    assert (match.target_label, match.confidence > 0.5) == ("Vatican City", True)
    assert match.score_parts["names"] < 0 < match.score_parts["attributes"]
    assert (
        engine.evaluate(model, test=FOLDER / "world" / "countries" / "pairs.csv").results["combined"]["f1"]
        > 0.98
    )


def test_the_chinese_name_finds_peru():
    example = examples.TWO_LANGUAGES
    [match] = engine.align(load(example), source=example.parameters["source"]).matches
    assert match.target_label == "Peru"
