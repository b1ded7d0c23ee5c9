import sqlite3
from contextlib import closing

import pytest

from linklens.engine import LinkLensError
from linklens.engine.store.database import Database
from linklens.engine.store.decisions import DecisionLog, Standing


@pytest.fixture
def log(tmp_path):
    return DecisionLog(Database(tmp_path / "new folder?" / "log.sqlite"))


def test_decisions_outlive_the_log_object_and_belong_to_their_dataset(log):
    log.record("world", "秘鲁'; --", "Chile", "rejected", 0)
    log.record("world", "秘鲁'; --", "Peru", "accepted", 1)
    reopened = DecisionLog(Database(log.database.path))
    assert reopened.standings("world") == {"秘鲁'; --": Standing(2, "Peru", {"Chile"})}
    assert reopened.standings("other") == {}


def test_a_change_of_mind_and_an_undo_are_new_entries(log):
    log.record("d", "s", "a", "accepted", 0)
    log.record("d", "s", "b", "accepted", 1)
    assert log.standings("d")["s"].accepted == "b"
    log.record("d", "s", "b", "withdrawn", 2)
    assert log.standings("d")["s"] == Standing(3)
    with closing(sqlite3.connect(log.database.path)) as database:
        assert database.execute("select count(*) from decisions").fetchone() == (3,)


def test_a_decision_on_a_stale_view_is_refused(log):
    log.record("d", "s", "a", "accepted", 0)
    with pytest.raises(LinkLensError, match="Not saved"):
        log.record("d", "s", "a", "rejected", 0)
    assert log.standings("d")["s"] == Standing(1, "a")


def test_reading_creates_nothing(log):
    assert log.standings("d") == {}
    assert not log.database.path.parent.exists()


def test_a_damaged_database_is_reported(tmp_path):
    (tmp_path / "log.sqlite").write_text("not a database " * 100)
    with pytest.raises(LinkLensError, match="Cannot use the database"):
        DecisionLog(Database(tmp_path / "log.sqlite")).standings("d")
