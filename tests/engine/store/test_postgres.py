from contextlib import closing

import psycopg
import pytest
from postgres import PASSWORD

from linklens.app.cli import main
from linklens.engine import LinkLensError
from linklens.engine.graph.decision import Decision
from linklens.engine.store import sign_out_log
from linklens.engine.store.copy_to_postgres import Moved, move_database
from linklens.engine.store.database import SCHEMA_VERSION, Database, workspace_database
from linklens.engine.store.decision_log import DecisionLog
from linklens.engine.store.fact_log import FactLog
from linklens.engine.store.relation_log import RelationLog, SavedRelation


def accept(database, source, dataset="world"):
    decision = Decision(source, f"{source}'s", "accepted", confidence=0.1, note="100% 秘鲁")
    DecisionLog(database, dataset).review("first", [decision], {})


def held(database):
    relations = RelationLog(database)
    ledgers = [DecisionLog(database, dataset).state().steps for dataset in ("world", "other")]
    return ledgers, relations.saved("world"), FactLog(database, "world").verdicts()


@pytest.fixture
def both(postgres, monkeypatch):
    old = workspace_database()
    accept(old, "a"), accept(old, "b"), accept(old, "a", "other")
    DecisionLog(old, "world").undo("first", 1)
    RelationLog(old).save("world", "speaks", SavedRelation(None, [("秘鲁", "x")], []))
    RelationLog(old).save("world", "gone", SavedRelation(None, [("y", "x")], []))
    RelationLog(old).delete("world", "gone")
    FactLog(old, "world").decide("", {("a", "r", "b"): "accepted"})
    monkeypatch.setenv("DATABASE_URL", postgres.new_database())
    yield old, workspace_database()
    workspace_database().close()


def test_moving_brings_everything_and_again_only_what_is_new(both, capsys):
    old, new = both
    assert (main(["move-database"]), "Entries copied: 12." in capsys.readouterr().out) == (0, True)
    assert held(new) == held(old)
    accept(old, "c")
    assert move_database() == Moved(2, 12)
    accept(new, "d")
    assert (move_database(), len(DecisionLog(new, "world").state().decisions)) == (Moved(0, 14), 3)


def test_moving_brings_the_sign_outs_whatever_others_are_there(both):
    old, new = both
    sign_out_log.record(old, "here"), sign_out_log.record(new, "there")
    move_database()
    assert [sign_out_log.is_recorded(new, each) for each in ("here", "there", "other")] == [True, True, False]


def test_moving_onto_other_decisions_moves_nothing(both):
    accept(new := both[1], "z", "other")
    before = held(new)
    with pytest.raises(LinkLensError, match="other entries for the dataset 'other'"):
        move_database()
    assert held(new) == before


def test_moving_needs_somewhere_to_go():
    with pytest.raises(LinkLensError, match="Set DATABASE_URL"):
        move_database()


def test_while_the_server_is_down_nothing_passes_for_saved_and_afterwards_work_goes_on(both, postgres):
    accept(new := both[1], "a")
    postgres.stop()
    try:
        with pytest.raises(LinkLensError, match="database is down") as refusal:
            accept(new, "b")
    finally:
        postgres.start()
    assert not any(secret in str(refusal.value) for secret in (PASSWORD, "127.0.0.1"))
    accept(new, "c")
    assert sources(new) == ["a", "c"]


def sources(database):
    return [decision.source for decision in DecisionLog(database, "world").state().decisions]


@pytest.mark.parametrize("theirs", ["ae1027a6acf", "1", SCHEMA_VERSION])
def test_another_applications_alembic_revision_is_neither_read_nor_changed(postgres, theirs):
    address = postgres.new_database()
    with psycopg.connect(address, autocommit=True) as other, closing(Database(address)) as ours:
        other.execute("create table alembic_version (version_num varchar(32) primary key)")
        other.execute("insert into alembic_version values (%s)", [theirs])
        assert sources(ours) == []
        accept(ours, "a")
        assert sources(ours) == ["a"]
        assert other.execute("select * from alembic_version").fetchall() == [(theirs,)]


def test_a_schema_of_its_own_keeps_its_tables_apart_from_those_of_the_same_name(postgres):
    address = postgres.new_database()
    with psycopg.connect(address, autocommit=True) as other:
        other.execute("create table decisions (theirs text); create schema linklens")
        with closing(Database(f"{address}?options=-csearch_path%3Dlinklens")) as ours:
            accept(ours, "a")
        assert other.execute("select source from linklens.decisions").fetchall() == [("a",)]


@pytest.mark.parametrize(
    "address", ["mysql://me:secret@127.0.0.1/db", "me:secret", "postgres://me:secret@h:port/db"]
)
def test_a_wrong_address_is_refused_without_being_repeated(address):
    with pytest.raises(LinkLensError, match="not PostgreSQL's") as refusal:
        Database(address)
    assert "secret" not in str(refusal.value)
