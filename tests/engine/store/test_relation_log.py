import pytest

from linklens.engine import LinkLensError
from linklens.engine.graph.graph import Graph, Part
from linklens.engine.graph.triples import Triples
from linklens.engine.store.relation_log import RelationLog, SavedRelation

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


def test_only_its_curator_changes_a_relation(database):
    first, second = RelationLog(database, "first"), RelationLog(database, "second")
    first.save("world", "speaks", SPEAKS)
    for change in (lambda: second.delete("world", "speaks"), lambda: second.save("world", "speaks", SPEAKS)):
        with pytest.raises(LinkLensError, match=r"^first "):
            change()
    first.delete("world", "speaks")
    assert first.saved("world") == {}
    second.save("world", "speaks", SPEAKS)
    assert list(first.saved("world")) == ["speaks"]
