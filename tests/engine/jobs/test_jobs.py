import os
import signal
import subprocess
import time
from dataclasses import replace

import pytest
from graphs import BRIEF, TINY, club_facts, write_rows

from linklens import engine
from linklens.engine.api import training
from linklens.engine.api.workspace import graphs as workspace_graphs
from linklens.engine.api.workspace import jobs as workspace_jobs
from linklens.engine.api.workspace import models as saved_models
from linklens.engine.graph.decision import Decision
from linklens.engine.graph.graph import Part
from linklens.engine.io.sources import Sources
from linklens.engine.jobs import job as jobs
from linklens.engine.jobs import worker
from linklens.engine.model import predictor_of
from linklens.engine.store import checkpoints, graphs
from linklens.engine.store.database import workspace_database
from linklens.engine.store.decision_log import DecisionLog
from linklens.engine.store.fact_log import FactLog
from linklens.engine.store.workspace import jobs_folder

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
    for process in started:
        process.kill()
        process.wait()


def test_jobs_take_turns_and_one_that_is_killed_resumes_and_can_be_stopped(workers):
    first = jobs.start(order("long", **ENDLESS))
    assert jobs.start(order("long", **ENDLESS)) == first
    second, third = jobs.start(order("cancelled")), jobs.start(order("failing", dim=33))
    until(lambda: first.progress.loss_of == "KBGAT" and first.progress.seconds_left)
    assert [job.state()[0] for job in jobs.all_jobs()] == ["waiting", "waiting", "running"]
    assert os.getsid(workers[0].pid) == workers[0].pid  # so that closing the terminal does not reach it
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
    first.launch()  # as from a page that still offers Resume
    assert (first.state(), first.inputs.folder.exists()) == (("done", "long"), False)
    assert [job.order.name for job in workspace_jobs.listed(0)] == ["failing", "cancelled"]
    assert len(workspace_jobs.listed(1)) == 3


@pytest.fixture
def launches(data, monkeypatch):
    """No process starts: a test does a job's work itself, when it chooses to."""
    found = []
    monkeypatch.setattr(subprocess, "Popen", lambda *_, **options: found.append(options))
    monkeypatch.setattr(worker, "_heed", lambda *_: None)
    graphs.keep("club", Sources.of([data["kbgat"]]), engine.inspect(data["kbgat"]))
    return found


def cancelled_midway(order, monkeypatch):
    def cancel(*_):
        raise KeyboardInterrupt

    job = jobs.start(order)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(training, "save_model", cancel)
        worker.work(job)
    job.mark("cancel")
    assert job.state() == ("cancelled", "")
    return job


def resumed(job):
    job.launch()
    worker.work(job)
    assert job.state() == ("done", job.order.name)
    return engine.load(checkpoints.list_checkpoints()[job.order.name])


def test_a_training_resumes_as_it_was_ordered_after_more_verdicts_and_a_newer_export(
    launches, tmp_path, monkeypatch
):
    log, wanted = FactLog(workspace_database(), "club"), order("mine", **BRIEF)
    wanted.plan["accepted"] = True
    log.decide("", {("person 1", "knows", "person 2"): "accepted"})
    job = cancelled_midway(wanted, monkeypatch)
    log.decide("", {("person 1", "knows", "person 3"): "accepted"})
    newer = write_rows(tmp_path / "club.tsv", club_facts()[:100])
    workspace_graphs.keep("club", Sources.of([newer]), engine.inspect(newer))
    workspace_graphs.delete(graphs.find("club"))
    model = resumed(job)
    assert len(model.facts) == len(club_facts()) + 1
    assert "Trained with accepted facts: 1." in model.summary.note


def test_a_retraining_resumes_after_more_decisions_and_follows_its_renamed_model(
    launches, models, monkeypatch
):
    saved = saved_models.find(saved_models.add("twins.lens", models["nmn"].path.read_bytes()))
    log, pair = DecisionLog(workspace_database(), "twins"), predictor_of(models["nmn"]).pair
    first, second = (
        Decision(pair.sources.ids[source], pair.targets.ids[target], "accepted")
        for source, target in pair.links[pair.parts == Part.TEST][:2]
    )
    log.review("", [first], {})
    job = cancelled_midway(jobs.Order("curated", checkpoint=str(saved.path)), monkeypatch)
    log.review("", [second], {})
    saved_models.rename("twins", "renamed")
    saved_models.add("twins.lens", models["nmn"].path.read_bytes())
    for name, listed in {"renamed": [job.folder.name], "twins": []}.items():
        again = jobs.Order("curated", checkpoint=str(saved_models.find(name).path))
        assert [status.id for status in workspace_jobs.latest(1, again)] == listed
        saved_models.delete(saved_models.find(name))
    assert "decisions: 1 accepted" in resumed(job).summary.note
    with pytest.raises(engine.LinkLensError, match="'twins' has been renamed or deleted"):
        jobs.start(job.order)
    assert list(job.folder.parent.glob("[0-9]*")) == [job.folder]


def test_the_same_order_is_a_new_job_once_its_graph_or_its_verdicts_have_changed(launches, data):
    wanted = order("mine")
    wanted.plan["accepted"] = True
    started = [jobs.start(wanted), jobs.start(wanted)]
    FactLog(workspace_database(), "club").decide("", {("person 1", "knows", "person 2"): "accepted"})
    started.append(jobs.start(wanted))
    graphs.keep("club", Sources.of([data["kbgat"]]), engine.inspect(data["kbgat"]))
    started.append(jobs.start(wanted))
    assert list(map(started.index, started)) == [0, 0, 2, 3]


def test_a_job_that_the_first_release_left_takes_its_copy_when_it_is_resumed(launches):
    job = jobs.Job(jobs_folder() / "1")
    job.folder.mkdir(parents=True)
    job.write("order", vars(order("old", **BRIEF)))
    for name in ("launched", "started", "cancel"):
        job.mark(name)
    assert resumed(job).summary.triples == len(club_facts())


def test_on_windows_a_worker_is_given_a_console_of_its_own_and_logs_in_utf_8(launches, monkeypatch):
    monkeypatch.setattr(subprocess, "CREATE_NO_WINDOW", 0x08000000, raising=False)
    jobs.start(order("mine"))
    [options] = launches
    assert (options["creationflags"], options["env"]["PYTHONIOENCODING"]) == (0x08000000, "utf-8")


def test_an_imported_graph_outlives_its_file_and_a_newer_export_replaces_it(tmp_path):
    seen = []
    for facts in (["1;a;x;b"], ["1;a;x;b", "2;b;x;c"]):
        (path := tmp_path / "export.csv").write_text("\n".join(facts))
        sources = Sources.of([path], columns=[2, 3, 4])
        assert graphs.keep("../My graph", sources, engine.inspect(path, columns=[2, 3, 4])) == "My graph"
        path.unlink()
        seen.append(graphs.find("My graph"))
    with pytest.raises(engine.LinkLensError, match="replaced since"):
        graphs.delete(seen[0])
    kept = graphs.find("My graph")
    assert (graphs.names(), kept.triples, kept.sources.graphs[0].reading.columns) == (
        ["My graph"],
        2,
        ["2", "3", "4"],
    )
    assert kept.sources.paths[0].read_text().endswith("x;c")
    with pytest.raises(engine.LinkLensError, match="no graph called"):
        graphs.delete(replace(kept, name=".."))
    graphs.delete(kept)
    assert list((tmp_path / "workspace" / "graphs").glob("*/")) == []


def test_renaming_overwrites_nothing_and_spares_the_demos(tmp_path):
    for name in ("one", "two"):
        (tmp_path / name).write_text(name)
        checkpoints.move_in(tmp_path / name, name)
    with pytest.raises(engine.LinkLensError, match="already"):
        checkpoints.rename("one", "two")
    assert checkpoints.rename("one", "../Best (March)") == "Best (March)"
    for name in ("demo:nmn", "../two"):
        with pytest.raises(engine.LinkLensError, match="no model of its own"):
            checkpoints.delete(name, 0)
    modified = checkpoints.list_checkpoints()["two"].stat().st_mtime_ns
    with pytest.raises(engine.LinkLensError, match="another model has the name"):
        checkpoints.delete("two", modified - 1)
    checkpoints.delete("two", modified)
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


@pytest.mark.parametrize("name", ["आपूर्तिकर्ता 2024", "ผู้ผลิต", "تأمین\u200cکنندگان", "Ọ̀yọ́"])
def test_a_name_keeps_its_combining_marks(name, data, tmp_path):
    assert graphs.keep(name, Sources.of([data["kbgat"]]), engine.inspect(data["kbgat"])) == name
    upload = workspace_graphs.upload(f"../{name}.lens", b"")
    assert checkpoints.move_in(upload.path, upload.path.name) == name
