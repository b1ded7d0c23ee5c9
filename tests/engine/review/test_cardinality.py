"""A source with several targets, and a target with several sources: in training and in the review."""

import pandas as pd
import pytest
from graphs import matched, noisy_pair, train_pair, train_records, two_shops

from linklens import engine
from linklens.engine.api.review import _log
from linklens.engine.graph.decision import Decision
from linklens.engine.graph.graph import Part
from linklens.engine.model import aligner
from linklens.engine.review import queues
from linklens.engine.review.audit import Audit
from linklens.engine.review.card import card_of
from linklens.engine.review.rescoring import Workbench
from linklens.engine.store.decision_log import DecisionLog

LEFT, RIGHT, GOLD = two_shops(120, 90)
# The second shop lists thirty products twice.
TWICE = pd.concat([RIGHT, RIGHT[:30].assign(id=RIGHT.id[:30] + "b", cost=RIGHT.cost[:30] + 1)])
TRUE = {*map(tuple, GOLD.to_numpy()), *((f"L{n}", f"R{n}b") for n in range(30))}
DOUBLE = pd.DataFrame({"source": ["L0", "L0"], "target": ["R0", "R0b"]})


@pytest.fixture(scope="module")
def one_to_many(tmp_path_factory):
    out = tmp_path_factory.mktemp("several") / "m.lens"
    return engine.load(train_records(LEFT, TWICE, out=out, cardinality="one-to-many").path)


@pytest.fixture(scope="module")
def many_to_one():
    return train_records(TWICE, LEFT, cardinality="many-to-one")


def board_of(model):
    return Workbench(aligner(model), "combined").under(_log(model).state())


def test_every_partner_is_found_in_both_directions(one_to_many, many_to_one):
    for reverse in (False, True):
        assert matched(one_to_many, reverse=reverse) == TRUE
        assert matched(many_to_one, reverse=reverse) == {pair[::-1] for pair in TRUE}
    gold = pd.DataFrame(sorted(TRUE), columns=["source", "target"])
    assert engine.evaluate(one_to_many, test=gold).results["combined"]["f1"] == 1
    sources = [source for source, _ in matched(train_records(LEFT, TWICE))]
    assert len(sources) == len(set(sources))


def test_a_bare_graph_takes_the_setting_too(tmp_path):
    left, right, links = noisy_pair(150, 120)
    source, target = links[100]
    copy = target.replace("right.example", "right.example/copy")
    right += [tuple(copy if name == target else name for name in fact) for fact in right if target in fact]
    model = train_pair(tmp_path, left, right, links[:60], cardinality="one-to-many")
    assert matched(model, source=source) == {(source, target), (source, copy)}


def test_links_that_share_a_source_are_kept_only_with_the_setting():
    assert "cardinality=one-to-many" in " ".join(engine.inspect(LEFT, TWICE, links=DOUBLE).notes)
    assert len(aligner(train_records(LEFT, TWICE, DOUBLE, cardinality="one-to-many")).pair.links) == 2


def test_a_source_stays_in_the_queue_until_its_likely_targets_are_decided(one_to_many):
    pair = aligner(one_to_many).pair
    source = pair.sources.find("L0")
    engine.import_decisions(one_to_many, DOUBLE[:1])
    board = board_of(one_to_many)
    assert source in queues.likely_wrong(board)
    assert card_of(board, source).further == "R0b"
    rows = queues.overview(board, "").query("source == 'L0'")
    assert dict(zip(rows.target, rows.status, strict=True)) == {"R0": "accepted", "R0b": "open"}
    engine.import_decisions(one_to_many, DOUBLE[1:])
    board = board_of(one_to_many)
    assert source not in queues.likely_wrong(board)
    assert {each.target for each in card_of(board, source).candidates if each.is_held} == {"R0", "R0b"}
    assert len(aligner(engine.retrain(one_to_many)).pair.part(Part.TRAIN)) == 2
    with pytest.raises(engine.LinkLensError, match="Nothing was imported"):
        engine.import_decisions(one_to_many, pd.DataFrame({"source": ["L1"], "target": ["R0"]}))


def test_a_target_is_not_taken_if_it_may_have_several_sources(many_to_one):
    turned = DOUBLE.rename(columns={"source": "target", "target": "source"})
    engine.import_decisions(many_to_one, turned[:1])
    best = card_of(board := board_of(many_to_one), board.bench.pair.sources.find("R0b")).candidates[0]
    assert (best.target, best.holder, best.confidence > 0.9) == ("L0", None, True)
    assert engine.import_decisions(many_to_one, turned).added == 1


def test_an_audit_covers_every_likely_pair(one_to_many, many_to_one):
    for model, true in ((one_to_many, TRUE), (many_to_one, {pair[::-1] for pair in TRUE})):
        audit, log = Audit.drawn(board_of(model), 0.5, 40), _log(model)
        log.review(
            "",
            [Decision(m.source, m.target, "accepted", cardinality=m.cardinality) for m in audit.sample],
            {},
        )
        assert audit.finding(log.state()).right == 40
        log.review("", audit.acceptances(log.state(), Decision("", None, "accepted")), {})
        assert {(each.source, each.target) for each in log.state().decisions} == true
        for step in log.state().steps[-2:]:
            log.undo("", step.number)


def test_the_log_keeps_what_each_acceptance_rules_out(database):
    def decide(target, verdict="accepted", cardinality="one-to-many"):
        DecisionLog(database, "d").review("", [Decision("s", target, verdict, cardinality=cardinality)], {})
        return [each.target for each in DecisionLog(database, "d").state().standing("s").outcomes]

    assert [decide("a"), decide("b"), decide("c")] == [["a"], ["a", "b"], ["a", "b", "c"]]
    assert decide("b", "rejected") == ["a", "c"]
    assert decide("d", cardinality="one-to-one") == ["d"]
