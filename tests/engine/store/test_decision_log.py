import multiprocessing
import random
from datetime import UTC, datetime, timedelta

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from writers import write_forever, write_with_others

from linklens.engine import LinkLensError
from linklens.engine.graph.decision import Decision
from linklens.engine.store.copy_to_postgres import SCHEMA  # there, with the tables of every log
from linklens.engine.store.database import SCHEMA_VERSION, Database, version_table
from linklens.engine.store.decision_log import DecisionLog


@pytest.fixture
def log(database):
    return DecisionLog(database, "world")


def reopened(log, dataset="world"):
    return DecisionLog(log.database, dataset)


def decide(log, source, target, verdict="accepted", curator=""):
    log.review(curator, [Decision(source, target, verdict)], {source: log.state().standing(source).revision})


def gists(log):
    return [(each.source, each.target, each.verdict) for each in log.state().decisions]


def test_decisions_outlive_the_log_object_and_belong_to_their_dataset(log):
    decide(log, "秘鲁'; --", "Chile", "rejected")
    decide(log, "秘鲁'; --", "Peru")
    assert gists(reopened(log)) == [("秘鲁'; --", "Peru", "accepted"), ("秘鲁'; --", "Chile", "rejected")]
    assert gists(reopened(log, "other")) == []


def test_a_change_of_mind_and_an_undo_are_new_entries(log):
    decide(log, "s", "a")
    decide(log, "s", "b")
    assert log.state().holders == {"b": "s"}
    log.undo("", 2)
    assert (log.state().holders, log.state().last_step_of("").number) == ({"a": "s"}, 1)
    for step in (2, 3, 4, 0):
        with pytest.raises(LinkLensError, match="undone already"):
            log.undo("", step)
    with log.database.writing() as connection:
        assert connection.exec_driver_sql("select count(*) from decisions").scalar() == 2


def test_a_curators_last_step_is_their_own(log):
    decide(log, "s", "a", curator="first")
    decide(log, "t", "b", curator="second")
    assert (log.state().last_step_of("first").number, log.state().last_step_of("third")) == (1, None)


def test_a_curator_undoes_only_their_own_steps_and_unsigned_ones(log):
    decide(log, "s", "a", curator="first")
    decide(log, "t", "b")
    for other in ("second", ""):
        with pytest.raises(LinkLensError, match="first took step 1"):
            log.undo(other, 1)
    log.undo("second", 2)
    log.undo("first", 1)
    assert gists(log) == []


def test_times_are_in_utc_whatever_the_servers_zone(log):
    decide(log, "s", "a")
    recorded = reopened(log).state().steps[0].recorded_at
    assert (recorded.utcoffset(), abs(datetime.now(UTC) - recorded) < timedelta(hours=1)) == (
        timedelta(0),
        True,
    )


def test_a_decision_on_a_stale_view_is_refused_even_after_an_undo(log):
    decide(log, "s", "a")
    reopened(log).undo("", 1)
    for seen in (0, 1):
        with pytest.raises(LinkLensError, match="Not saved"):
            log.review("", [Decision("s", "a", "rejected")], {"s": seen})
    assert gists(log) == []


def test_a_target_never_has_two_partners_not_even_by_an_undo(log):
    decide(log, "s", "a")
    with pytest.raises(LinkLensError, match="accepted for another"):
        decide(log, "t", "a")
    decide(log, "s", None, "no counterpart")
    decide(log, "t", "a")
    with pytest.raises(LinkLensError, match="accepted for another"):
        log.undo("", 2)
    assert log.state().holders == {"a": "t"}


def test_reading_step_by_step_gives_what_reading_at_once_does(log):
    draw = random.Random(0)
    for _ in range(120):
        verdict = draw.choice(["accepted", "accepted", "rejected", "no counterpart", "unsure", "undo"])
        target = draw.choice("abcd") if verdict in ("accepted", "rejected") else None
        try:
            if verdict == "undo":
                log.undo("", draw.randint(1, len(log.state().steps) + 1))
            else:
                decide(log, draw.choice("stuvw"), target, verdict)
        except LinkLensError:
            continue
        ours, fresh = log.state(), reopened(log).state()
        assert (ours.standings, ours.holders) == (fresh.standings, fresh.holders)
    assert len(ours.undone) > 3


def test_a_restored_backup_is_noticed(log):
    decide(log, "s", "a")
    decide(log, "t", "b")
    assert len(gists(log)) == 2
    with log.database.writing() as connection:
        connection.exec_driver_sql("delete from decision_steps where number = 2")
        connection.exec_driver_sql("delete from decisions where step = 2")
    decide(reopened(log), "u", "c")
    assert log.state().holders == {"a": "s", "c": "u"}


def test_four_processes_at_once_lose_nothing_and_one_wins_each_race(log):
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, context.Pool(4) as pool:
        start = manager.Barrier(4)
        won = pool.starmap(write_with_others, [(log.database.place, f"w{n}", 20, start) for n in range(4)], 1)
    state = log.state()
    assert [step.number for step in state.steps] == list(range(1, 4 * 20 + 20 + 1))
    assert all(state.standing(f"w{n} {at}").accepted for n in range(4) for at in range(20))
    assert sorted(pair for pairs in won for pair in pairs) == sorted(
        (f"shared {at}", state.standing(f"shared {at}").accepted) for at in range(20)
    )


def test_a_killed_writer_loses_nothing_that_it_acknowledged_and_leaves_no_half_step(log):
    context, acknowledged = multiprocessing.get_context("spawn"), []
    for life in range(3):
        ours, theirs = context.Pipe(duplex=False)
        writer = context.Process(target=write_forever, args=(log.database.place, life, theirs))
        writer.start()
        acknowledged += [ours.recv() for _ in range(5 + life)]
        ours.poll(0.004 * life)
        writer.kill()
        writer.join()
        while ours.poll():
            acknowledged.append(ours.recv())
        state = reopened(log).state()
        assert all(state.standing(f"{name} 0").accepted for name in acknowledged)
        assert {len(step.decisions) for step in state.steps} == {200}


def test_the_migrations_build_the_schema_that_the_code_uses(log):
    decide(log, "s", "a")
    with log.database.writing() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": version_table(connection)})
        assert (context.get_current_revision(), compare_metadata(context, SCHEMA)) == (SCHEMA_VERSION, [])


def test_a_newer_database_is_left_alone(log):
    decide(log, "s", "a")
    with log.database.writing() as connection:
        connection.exec_driver_sql(f"update {version_table(connection)} set version_num = '999'")
    with pytest.raises(LinkLensError, match="newer LinkLens"):
        reopened(log).state()


def test_reading_creates_nothing(log, tmp_path):
    assert gists(log) == []
    assert list(tmp_path.iterdir()) == []


def test_a_damaged_database_is_reported(tmp_path):
    (tmp_path / "log.sqlite").write_text("not a database " * 100)
    with pytest.raises(LinkLensError, match="Cannot use the database"):
        DecisionLog(Database(tmp_path / "log.sqlite"), "d").state()
