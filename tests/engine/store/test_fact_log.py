import pytest

from linklens.engine import LinkLensError
from linklens.engine.graph.graph import Graph, Part
from linklens.engine.graph.triples import Triples
from linklens.engine.store.fact_log import RelationLog, SavedRelation

SPEAKS = SavedRelation(None, [("秘鲁'; --", "Spanish"), ("Japan", "Japanese")], [("Japan", "English")])


@pytest.fixture
def log(database):
    return RelationLog(database)


def test_the_last_saved_version_stands_within_its_dataset(log):
    log.save("world", "speaks", SavedRelation("language", [("a", "b")], []))
    log.save("world", " speaks ", SPEAKS)
    assert RelationLog(log.database).saved("world") == {"speaks": SPEAKS}
    assert log.saved("other") == {}
    with pytest.raises(LinkLensError, match="Did you mean 'speaks'"):
        log.find("world", "speak")


def test_deleting_a_relation_keeps_its_accepted_facts(log):
    facts = [("Peru", "speaks", "Spanish"), ("Peru", "speaks", "Dutch")]
    log.save("world", "speaks", SPEAKS)
    log.decide("world", facts + facts, True)
    log.decide("world", facts[1:], False)
    log.delete("world", "speaks")
    assert (log.saved("world"), log.accepted("world")) == ({}, facts[:1])


@pytest.mark.parametrize(("name", "relation"), [(" ", SPEAKS), ("speaks", SavedRelation(None, [], []))])
def test_a_relation_needs_a_name_and_a_pair(log, name, relation):
    with pytest.raises(LinkLensError, match="needs a name and at least one reference"):
        log.save("world", name, relation)


def test_pairs_that_a_newer_graph_lacks_are_left_out_and_named():
    graph = Graph.from_rows(
        {Part.TRAIN: Triples([("Japan", "r", "Japanese"), ("Spanish", "r", "English")])}, {}, {}
    )
    usable, [note] = SPEAKS.within(graph)
    assert usable == SavedRelation(None, [("Japan", "Japanese")], [("Japan", "English")])
    assert "秘鲁'; --" in note


def test_only_its_curator_takes_back_a_fact_or_a_relation(database):
    first, second, fact = RelationLog(database, "first"), RelationLog(database, "second"), ("a", "r", "b")
    first.save("world", "speaks", SPEAKS)
    first.decide("world", [fact], True)
    second.decide("world", [fact], True)  # which does not make it theirs
    for change in (
        lambda: second.decide("world", [fact], False),
        lambda: second.delete("world", "speaks"),
        lambda: second.save("world", "speaks", SPEAKS),
    ):
        with pytest.raises(LinkLensError, match=r"^first "):
            change()
    first.decide("world", [fact], False)
    first.delete("world", "speaks")
    second.save("world", "speaks", SPEAKS)
    assert (list(first.saved("world")), first.accepted("world")) == (["speaks"], [])
