from datetime import UTC, datetime

import pytest
import sqlalchemy as sql
from alembic import command, config

from linklens.engine import LinkLensError
from linklens.engine.graph.decision import FactVerdicts
from linklens.engine.store.decision_log import DecisionLog
from linklens.engine.store.fact_log import FactLog

SPANISH, DUTCH = ('秘鲁", "', "speaks", "Spanish"), ('秘鲁", "', "speaks", "Dutch")


def test_the_latest_verdict_stands_and_an_undo_brings_back_the_one_before(database):
    log = FactLog(database, "world")
    log.decide("first", dict.fromkeys([SPANISH, DUTCH], "accepted"))
    log.decide("first", {DUTCH: "rejected"})
    assert log.verdicts() == FactVerdicts((SPANISH,), (DUTCH,))
    log.steps.undo("first", 2)
    log.decide("first", {SPANISH: "withdrawn"})
    assert log.verdicts() == FactVerdicts((DUTCH,), ())
    assert not FactLog(database, "other").verdicts()
    assert not DecisionLog(database, "world").state().steps


def test_only_its_curator_changes_a_verdict(database):
    log = FactLog(database, "world")
    log.decide("first", {SPANISH: "accepted"})
    log.decide("second", {SPANISH: "accepted"})  # which does not make it theirs
    for verdict in ("withdrawn", "rejected"):
        with pytest.raises(LinkLensError, match=r"^first accepted that fact"):
            log.decide("second", {DUTCH: "accepted", SPANISH: verdict})
    assert log.verdicts() == FactVerdicts((SPANISH,), ())


def test_the_facts_of_the_first_revision_become_steps(database):
    then = datetime(2026, 1, 31, 12, tzinfo=UTC)
    with database._transaction(to_write=True) as connection:
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", "linklens.engine.store:migrations")
        command.upgrade(settings, "1")
        table = sql.Table("fact_decisions", sql.MetaData(), autoload_with=connection)
        for fact, verdict in ((SPANISH, "accepted"), (DUTCH, "accepted"), (DUTCH, "withdrawn")):
            row = dict(zip(("head", "relation", "tail"), fact, strict=True))
            signed = {"dataset": "world", "verdict": verdict, "curator": "first", "recorded_at": then}
            connection.execute(table.insert(), row | signed)
    log = FactLog(database, "world")
    assert log.verdicts() == FactVerdicts((SPANISH,), ())
    assert {(step.curator, step.recorded_at) for step in log.steps.state().steps} == {("first", then)}
    log.steps.undo("first", 3)
    assert log.verdicts().accepted == (SPANISH, DUTCH)
