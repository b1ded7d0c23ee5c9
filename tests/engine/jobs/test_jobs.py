import os
import signal
import subprocess
import time

import pytest
from graphs import BRIEF, TINY, club_facts, write_rows

from linklens import engine
from linklens.engine.graph.graph import Part
from linklens.engine.io.sources import Sources
from linklens.engine.jobs import job as jobs
from linklens.engine.model import predictor_of
from linklens.engine.store import checkpoints, graphs
from linklens.engine.store.database import workspace_database
from linklens.engine.store.fact_log import FactLog

ENDLESS = {"steps": 10**6, "epochs": 10**6}


def until(holds):
    for _ in range(2400):
        if found := holds():
            return found
        time.sleep(0.05)
    pytest.fail("It never came to that.")


def outcome(job):
    until(lambda: not job.is_alive())
    return job.state()


def order(name, **changes):
    return jobs.Order(name, "club", {"model": "kbgat", "device": "cpu", "settings": TINY["kbgat"] | changes})


@pytest.fixture
def workers(data, monkeypatch):
    started, popen = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(popen(*a, **k)) or started[-1])
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    graphs.keep("club", Sources.of([data["kbgat"]]), engine.inspect(data["kbgat"]))
    yield started
    for worker in started:
        worker.kill()
        worker.wait()


def test_jobs_take_turns_and_one_that_is_killed_resumes_and_can_be_stopped(workers):
    first = jobs.start(order("long", **ENDLESS))
    assert jobs.start(order("long", **ENDLESS)) == first
    second, third = jobs.start(order("cancelled")), jobs.start(order("failing", dim=33))
    until(lambda: first.progress.loss_of == "KBGAT" and first.progress.seconds_left)
    assert [job.state()[0] for job in jobs.all_jobs()] == ["waiting", "waiting", "running"]
    with pytest.raises(engine.LinkLensError, match="Let it end"):
        jobs.release_graph("club")
    second.mark("cancel")
    assert (outcome(second), third.ahead()) == (("cancelled", ""), [first])

    os.kill(workers[0].pid, signal.SIGKILL)
    assert "ended from outside" in outcome(first)[1]
    first.launch()
    assert outcome(third) == ("failed", "dim is 33. Make it a multiple of num_heads, which is 2.")
    until(lambda: first.progress.loss_of == "KBGAT")
    assert first.log.count("TransE vectors") == 1
    first.mark("stop")
    assert outcome(first) == ("done", "long")
    summary = engine.load(checkpoints.list_checkpoints()["long"]).summary
    assert (summary.dataset, summary.stopped_early) == ("club", True)
    jobs.release_graph("club")
    assert jobs.all_jobs() == [first]


def test_an_imported_graph_outlives_its_file_and_a_newer_export_replaces_it(tmp_path):
    for facts in (["1;a;x;b"], ["1;a;x;b", "2;b;x;c"]):
        (path := tmp_path / "export.csv").write_text("\n".join(facts))
        sources = Sources.of([path], columns=[2, 3, 4])
        assert graphs.keep("../My graph", sources, engine.inspect(path, columns=[2, 3, 4])) == "My graph"
        path.unlink()
    kept = graphs.find("My graph")
    assert (graphs.names(), kept.triples, kept.sources.graphs[0].reading.columns) == (
        ["My graph"],
        2,
        ["2", "3", "4"],
    )
    assert kept.sources.paths[0].read_text().endswith("x;c")
    with pytest.raises(engine.LinkLensError, match="no graph called"):
        graphs.delete("..")
    graphs.delete("My graph")
    assert list((tmp_path / "workspace" / "graphs").iterdir()) == []


def test_renaming_overwrites_nothing_and_spares_the_demos(tmp_path):
    for name in ("one", "two"):
        (tmp_path / name).write_text(name)
        checkpoints.move_in(tmp_path / name, name)
    with pytest.raises(engine.LinkLensError, match="already"):
        checkpoints.rename("one", "two")
    assert checkpoints.rename("one", "../Best (March)") == "Best (March)"
    for name in ("demo:nmn", "../two"):
        with pytest.raises(engine.LinkLensError, match="no model of its own"):
            checkpoints.delete(name)
    checkpoints.delete("two")
    assert [
        path.read_text() for path in list(checkpoints.list_checkpoints().values())[len(checkpoints.DEMOS) :]
    ] == ["one"]


@pytest.mark.parametrize("model", ["kbgat", "fsrl"])
def test_accepted_facts_are_trained_on_and_leave_the_test_as_it_was(model, tmp_path):
    path = write_rows(tmp_path / "club.tsv", club_facts())
    options = {"settings": TINY[model] | BRIEF, "device": "cpu"}
    with pytest.raises(engine.LinkLensError, match="no accepted facts"):
        engine.train(model, path, accepted=True, **options)
    accepted = [("person 1", "mentors", "person 2"), ("person 1", "knows", "person 50"), club_facts()[0]]
    FactLog(workspace_database(), "club").decide("", dict.fromkeys(accepted, "accepted"))
    before, after = (engine.train(model, path, accepted=flag, **options) for flag in (False, True))

    def named(trained, *parts):
        graph = predictor_of(trained).graph
        return {
            (graph.entities.ids[h], graph.relations.ids[r], graph.entities.ids[t])
            for h, r, t in graph.part(*parts)
        }

    assert named(after, Part.TEST) == named(before, Part.TEST)
    assert named(after, *Part) - named(before, *Part) == set(accepted[:2])
    assert accepted[0] in named(after, Part.TRAIN)
