"""Matching new records with a trained model."""

import pandas as pd
import pytest
from graphs import matched, noisy_pair, train_pair, train_records, two_shops, write_rows

from linklens import engine


@pytest.fixture(scope="module")
def shops():
    left, right, _ = two_shops()
    left["kind"], right["kind"] = (["Tool", "Toy"] * 100,) * 2
    left, right = (each.rename(columns={"kind": "type"}) for each in (left, right))
    return train_records(left[20:], right), left, right


def test_new_records_find_their_partners_and_the_rest_keep_theirs(shops, tmp_path):
    model, left, _ = shops
    engine.update(
        model, pd.concat([left[:3], left[150:151].assign(id="lonely")]), add=True, out=tmp_path / "new.lens"
    )
    updated = engine.load(tmp_path / "new.lens")
    assert matched(updated) - matched(model) == {(f"L{n}", f"R{n}") for n in range(3)}
    assert matched(model) <= matched(updated)
    assert updated.summary.changes.new_entities == 4
    shown = engine.show(updated, "L1")
    assert (shown.graph, shown.types, shown.similar[0].id) == ("source", ["Toy"], "R1")


def test_a_newer_export_of_both_drops_what_is_gone(shops):
    model, left, right = shops
    found = matched(engine.update(model, left[:100], right[10:]))
    assert len(found ^ {(f"L{n}", f"R{n}") for n in range(10, 100)}) <= 3


def test_records_without_ids_must_keep_their_rows():
    left, right = (each.drop(columns="id") for each in two_shops(40, 30)[:2])
    model = train_records(left[:30], right)
    assert engine.update(model, left).summary.changes.new_entities == 10
    for rows, add in ((left[30:], True), (left[1:], False)):
        with pytest.raises(engine.LinkLensError, match="no column of ids"):
            engine.update(model, rows, add=add, records=True)


def test_a_few_more_rows_are_read_as_the_table_was():
    left, right, _ = two_shops()
    left["maker"], right["maker"] = (["Acme", "Nordwind"] * 100,) * 2
    model = train_records(left[2:], right)
    updated = engine.update(model, left[:2], add=True)
    assert [fact.tail_label for fact in engine.show(updated, "L1").facts] == ["Nordwind"]
    assert "maker" not in engine.show(updated, "L1").attributes


def test_candidates_keep_to_a_type(shops):
    assert [m.target for m in engine.align(shops[0], source="L30", type="tool").matches] == ["R30"]
    others = engine.align(shops[0], source="L30", type="Toy", top=3).matches
    assert [int(m.target[1:]) % 2 for m in others] == [1, 1, 1]


def test_a_graph_with_new_entities_keeps_its_seeds(tmp_path):
    left, right, links = noisy_pair()
    late = {source for source, _ in links[-15:]}
    early = [fact for fact in left if late.isdisjoint(fact)]
    present = {name for fact in early for name in fact}
    model = train_pair(tmp_path, early, right, [link for link in links[:150] if link[0] in present])
    updated = engine.update(model, write_rows(tmp_path / "newer.tsv", left))
    assert len(matched(updated) & set(links[-15:])) >= 13
    assert engine.evaluate(updated).protocol == engine.evaluate(model).protocol
