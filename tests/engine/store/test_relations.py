import pytest

from linklens.engine import LinkLensError
from linklens.engine.graph.graph import Graph, Part
from linklens.engine.graph.triples import Triples
from linklens.engine.store.database import Database
from linklens.engine.store.relations import RelationLog, SavedRelation

SPEAKS = SavedRelation(None, [("秘鲁'; --", "Spanish"), ("Japan", "Japanese")], [("Japan", "English")])


@pytest.fixture
def log(tmp_path):
    return RelationLog(Database(tmp_path / "log.sqlite"))


def test_the_last_saved_version_stands_within_its_dataset(log):
    log.save("world", "speaks", SavedRelation("language", [("a", "b")], []))
    log.save("world", " speaks ", SPEAKS)
    assert RelationLog(Database(log.database.path)).saved("world") == {"speaks": SPEAKS}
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
