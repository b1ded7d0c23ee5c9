"""Matching by attributes: what is compared, what is learned, and what a match is shown to rest on."""

import numpy as np
import pandas as pd
import pytest
from graphs import matched, train_records, two_shops

from linklens import engine
from linklens.engine.api.review import _log
from linklens.engine.explanation.fields import differences
from linklens.engine.graph.decision import Decision
from linklens.engine.model import aligner
from linklens.engine.review.queues import likely_wrong
from linklens.engine.review.rescoring import Workbench

LEFT, RIGHT, GOLD = two_shops()
TRUE = set(map(tuple, GOLD.to_numpy()))


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    return train_records(LEFT, RIGHT, out=tmp_path_factory.mktemp("shops") / "shops.lens")


def shares(model, source, target, **options):
    fields = engine.explain(model, source=source, target=target, **options).fields
    return {field.name: field.share for field in fields}


def test_attributes_tell_apart_what_names_cannot_and_leave_the_rest_unmatched(shops):
    assert matched(shops) == TRUE
    assert len(matched(train_records(LEFT, RIGHT, GOLD[:20], attributes=False)) & TRUE) < 100


def test_columns_are_paired_by_their_values_and_compared_by_their_kind(shops):
    expected = {("details", "blurb", "text"), ("price", "cost", "number"), ("released", "since", "date")}
    assert set(aligner(shops).fields) == expected


def test_values_outweigh_headings_that_were_swapped():
    left = LEFT.assign(weight=np.random.default_rng(0).uniform(1, 900, len(LEFT)).round(1))
    right = left.rename(columns={"price": "weight", "weight": "price"})
    assert {("price", "weight", "number"), ("weight", "price", "number")} < set(
        aligner(train_records(left, right)).fields
    )


@pytest.mark.parametrize("seeds", [0, 20])
def test_confidence_holds_where_most_records_have_no_partner(seeds):
    left, right, gold = two_shops(300, 60)
    # Names fall at random, so most records have a namesake, with a partner or without.
    names = np.random.default_rng(0).choice(left.name.unique(), 540)
    left["name"], right["title"] = names[:300], np.append(names[:60], names[300:])
    model = train_records(left, right.drop(columns="blurb"), gold[:seeds] if seeds else None)
    figures = engine.evaluate(model, test=gold).results["combined"]
    assert figures["f1"] > 0.9 and figures["calibration_error"] < 0.06


def test_a_missing_value_lies_between_agreeing_and_disagreeing():
    right = RIGHT.copy()
    right.loc[1:2, "cost"] = [np.nan, 9999.99]
    model = train_records(LEFT, right)
    agreeing, missing, differing = (shares(model, f"L{n}", f"R{n}")["price / cost"] for n in range(3))
    assert agreeing > missing == 0 > differing


def test_a_blank_record_matches_nothing_though_all_the_others_have_partners():
    left, right = LEFT[:18].copy(), RIGHT[:18]
    left.iloc[5, 1:] = None
    assert matched(train_records(left, right)) == {(f"L{n}", f"R{n}") for n in range(18) if n != 5}


def test_the_shares_add_up_to_the_scores_parts_before_and_after_loading(shops):
    for model in (shops, engine.load(shops.path)):
        [match] = engine.align(model, source="L3").matches
        by_field = shares(model, "L3", "R3")
        assert by_field.pop("name") == pytest.approx(match.score_parts["names"], abs=1e-4)
        assert sum(by_field.values()) == pytest.approx(match.score_parts["attributes"], abs=1e-4)
        assert list(match.score_parts) == ["base", "names", "attributes", "model", "rivals"]


@pytest.mark.parametrize("name", ["details", "BLURB", "details / blurb"])
def test_a_what_if_takes_an_attribute_from_both_entities(shops, name):
    before, after = (
        engine.explain(shops, source="L3", target="R3", without_attributes=gone) for gone in ((), name)
    )
    lost = {field.name: field for field in before.fields}["details / blurb"]
    assert lost not in after.fields and len(after.fields) == len(before.fields) - 1
    assert before.score - after.score > lost.share > 0  # its words leave all the text, too
    assert engine.explain(shops, source="L3", target="R3") == before


def test_a_list_that_is_taken_away_counts_as_missing_among_the_neighbours_too():
    model, asked = engine.load("demo:records", device="cpu"), {"source": "Peru", "target": "Peru"}
    before, after = (engine.explain(model, **asked, without_attributes=gone) for gone in ((), "languages"))
    assert before.edges and before.score_parts["neighbours"] > 0
    assert (after.edges, after.score_parts["neighbours"]) == ([], pytest.approx(0, abs=1e-5))


def test_a_what_if_names_the_attribute_that_was_meant(shops):
    with pytest.raises(engine.LinkLensError, match=r"no attribute called 'prize'.*'price'"):
        engine.explain(shops, source="L3", target="R3", without_attributes="prize")


def test_a_name_matches_in_any_order_and_case_and_by_its_initials():
    people = [name.split() for name in LEFT.name[:90]]
    left = pd.DataFrame({"id": LEFT.id[:90], "name": [f"{first} {last}" for first, last in people]})
    styles = ["{last}, {first}", "{Last}{First}", "{Last}_{First}", "{first[0]}. {last}"]
    names = [
        styles[n % 4].format(first=first, last=last, First=first.title(), Last=last.title())
        for n, (first, last) in enumerate(people)
    ]
    model = train_records(left, pd.DataFrame({"id": RIGHT.id[:90], "name": names}))
    assert matched(model) == {(f"L{n}", f"R{n}") for n in range(90)}
    parts = [engine.align(model, source=f"L{n}").matches[0].score_parts["names"] for n in range(3)]
    assert max(parts) - min(parts) < 1


def test_rejections_teach_that_a_field_matters():
    """A third of the look-alikes are of another year, which only the curator knows to be another product."""
    left = LEFT[["id", "name", "details"]].assign(year=2000 + np.arange(200) % 20)
    right = left.assign(id=RIGHT.id, year=left.year + 7 * (np.arange(200) % 3 == 0))
    model = train_records(left, right)
    _log(model).review("", [Decision(f"L{n}", f"R{n}", "rejected") for n in range(0, 90, 3)], {})
    before, after = (
        engine.align(each, source="L150").matches[0].score for each in (model, engine.retrain(model))
    )
    assert after < before - 3


def test_the_queue_does_not_open_on_candidates_that_nobody_could_tell_apart():
    right = pd.concat([RIGHT, RIGHT.loc[[0, 0, 0]].assign(id=["T1", "T2", "T3"])])
    right.loc[1, ["cost", "since", "blurb"]] = None
    left = pd.concat([LEFT, LEFT.loc[[1]].assign(id="T")])
    board = Workbench(aligner(train_records(left, right)), "combined").untouched
    twin = board.bench.pair.sources.find("L0")
    assert board.doubt.argmax() == twin != likely_wrong(board)[0]


def test_only_words_that_the_other_side_lacks_are_marked():
    def marked(ours, theirs):
        return [piece for value in differences(ours, theirs) for piece, differs in value if differs]

    assert marked(["Sony PS-LX350H turntable/black", "399.0"], ["SONY Turntable PSLX350H", "399"]) == [
        "black"
    ]
    assert marked(["Sony"], []) == marked([], ["Sony"]) == []


@pytest.mark.parametrize("size", [3, 5])
@pytest.mark.parametrize("columns", [["name"], ["name", "price"], ["details", "price"]])
@pytest.mark.parametrize("cardinality", ["one-to-one", "many-to-many"])
def test_the_smallest_tables_are_matched(size, columns, cardinality):
    left = LEFT[["id", *columns]][:size]
    settings = {"steps": 2, "pretraining_steps": 2, "dim": 8, "cardinality": cardinality}
    model = engine.train("nmn", left, left.assign(id=RIGHT.id), records=True, settings=settings)
    assert matched(model) == {(f"L{n}", f"R{n}") for n in range(size)}
