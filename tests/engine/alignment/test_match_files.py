"""Matches scored against a file of true pairs, and written to files."""

import pandas as pd
import pytest
from graphs import matched, train_records, two_shops

from linklens import engine
from linklens.app.cli import main
from linklens.engine.api.review import _log

LEFT, RIGHT, GOLD = two_shops(100, 70)


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    return train_records(LEFT, RIGHT, GOLD[:20], tmp_path_factory.mktemp("shops") / "shops.lens")


def test_precision_and_recall_leave_the_seeds_out(shops):
    # Of the 50 true matches beyond the seeds, this key denies ten and asks for five others.
    others = pd.DataFrame({"source": LEFT.id[70:75], "target": RIGHT.id[70:75]})
    figures = engine.evaluate(shops, test=pd.concat([GOLD[:60], others])).results["combined"]
    assert [figures[name] for name in ("precision", "recall", "f1")] == pytest.approx(
        [40 / 50, 40 / 45, 80 / 95]
    )
    assert figures["calibration_error"] == pytest.approx(10 / 80, abs=0.02)


def test_unusable_lines_are_named_and_a_useless_file_is_refused(shops, tmp_path, capsys, models):
    pd.concat([GOLD, pd.DataFrame({"source": ["L99"], "target": ["R999"]})]).to_csv(
        tmp_path / "gold.csv", index=False
    )
    assert main(["evaluate", str(shops.path), "--test", str(tmp_path / "gold.csv")]) == 0
    assert "Lines not used: 1, such as line 72" in capsys.readouterr().out
    seeds = engine.align(shops, source="L0", top=1).to_frame()[["source", "target"]]
    for model, test, message in [
        (shops, GOLD.map(str.lower) + "x", "holds no pair"),
        (train_records(LEFT, RIGHT, seeds), seeds, "learned from every pair"),
        (models["kbgat"], GOLD, "has none of the file's relations"),
    ]:
        with pytest.raises(engine.LinkLensError, match=message):
            engine.evaluate(model, test=test)


def test_a_file_of_true_pairs_does_not_go_with_explanations(shops):
    with pytest.raises(engine.LinkLensError, match="Give one of them"):
        engine.evaluate(shops, test=GOLD, explanations=True)


@pytest.mark.parametrize("name", ["m.sssom.tsv", "m.RDF", "m.nt"])
def test_a_mapping_file_holds_the_likely_matches_and_none_as_manual(shops, tmp_path, name):
    assert main(["align", str(shops.path), "--top", "3", "--out", str(tmp_path / name)]) == 0
    assert "manual" not in (tmp_path / name).read_text().lower()
    engine.import_decisions(shops, tmp_path / name)
    decisions = _log(shops).state().decisions
    assert {(each.source, each.target) for each in decisions} == matched(shops)
    assert "manual" not in {each.method for each in decisions}
    with pytest.raises(engine.LinkLensError, match="is there already"):
        engine.align(shops, out=tmp_path / name)


def test_a_table_keeps_every_row_unless_a_least_confidence_is_given(shops, tmp_path):
    everything = engine.align(shops, out=tmp_path / "all.csv").to_frame()
    least = everything.confidence.median()
    engine.align(shops, out=tmp_path / "sure.csv", min_confidence=least)
    assert len(pd.read_csv(tmp_path / "all.csv")) == len(everything) > len(matched(shops))
    assert set(pd.read_csv(tmp_path / "sure.csv").source) == set(
        everything.source[everything.confidence >= least]
    )
    with pytest.raises(engine.LinkLensError, match="from 0 to 1"):
        engine.align(shops, min_confidence=90)
