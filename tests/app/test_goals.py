"""From a person's goal to their answers, and what each page opens on. No browser is needed."""

import os
import shutil
import sys
from dataclasses import replace
from importlib.resources import files

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from linklens import engine
from linklens.app.ui.figures import network
from linklens.app.ui.models import training
from linklens.app.ui.widgets import quality, uploads
from linklens.engine.api.workspace import graphs, jobs
from linklens.engine.api.workspace import models as saved_models
from linklens.engine.io.sources import Sources
from linklens.engine.jobs.job import Job, all_jobs
from linklens.engine.store.workspace import checkpoints_folder


@pytest.fixture(autouse=True)
def _own_main(monkeypatch):
    """Streamlit leaves its script as `__main__`, which a later test's spawned process would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture
def switches(monkeypatch):
    """The pages that a script has sent its visitor to. A page alone has no navigation to do that."""
    found = []
    monkeypatch.setattr(st, "switch_page", lambda page, query_params: found.append((page, query_params)))
    monkeypatch.setattr(st, "page_link", lambda *_, **__: None)
    monkeypatch.setattr(network, "show", lambda *_: None)
    return found


@pytest.fixture
def own(models, checkpoints):
    """Puts a model of that kind in the workspace, newer than those before it."""

    def add(kind, name):
        checkpoints_folder().mkdir(parents=True, exist_ok=True)
        age = len(list(checkpoints_folder().glob("*.lens"))) + 1
        os.utime(shutil.copy(checkpoints[kind], checkpoints_folder() / f"{name}.lens"), (age, age))
        return saved_models.find(name)

    return add


@pytest.fixture
def no_workers(monkeypatch):
    monkeypatch.setattr(Job, "launch", lambda job: job.mark("launched"))


def opened(name, **parameters):
    page = AppTest.from_file(str(files("linklens.app.ui") / "pages" / f"{name}.py"), default_timeout=300)
    page.query_params.update(parameters)
    assert not page.run().exception
    return page


def asked(page, name):
    value = page.query_params[name]
    return value if isinstance(value, str) else value[0]


def said(page):
    return " ".join(each.proto.body for each in page.get("html"))


def button(page, label):
    return next(each for each in page.button if each.label == label)


def finish(job, saved):
    job.write("written", saved.modified)
    job.write("outcome", ["done", saved.name])


def test_each_page_opens_on_the_latest_model_that_it_can_use(own, switches):
    for kind, name in (("kbgat", "a"), ("kbgat", "z"), ("kbgat", "latest")):
        own(kind, name)
    for name in ("complete", "explain", "entity", "models"):
        assert asked(opened(name), "model") == "latest"
    own("nmn", "matcher")
    assert [asked(opened(name), "model") for name in ("complete", "explain")] == ["latest", "matcher"]
    own("fsrl", "taught")
    assert asked(opened("explain"), "model") == "taught"


def test_a_page_keeps_its_model_when_a_newer_one_arrives(own, switches):
    own("kbgat", "mine")
    page = opened("models", view="checkpoints")
    own("kbgat", "theirs")
    assert page.run().selectbox(key="select-Model").value == "mine"


@pytest.mark.parametrize("kind", ["kbgat", "fsrl"])
def test_complete_opens_on_suggestions_and_known_facts_are_a_click_away(own, switches, kind):
    own(kind, "mine")
    assert ">known" not in said(page := opened("complete"))
    assert ">known" in said(page.toggle(key="new-only").set_value(False).run())


@pytest.mark.parametrize(
    ("goal", "label", "kind", "answers", "view"),
    [
        ("missing", "find missing facts", "kbgat", "complete", {"tab": "Discover"}),
        ("check", "check facts", "kbgat", "review", {}),
        ("teach", "teach a relation", "fsrl", "complete", {}),
    ],
)
def test_one_button_imports_trains_and_opens_the_answers(
    own, switches, no_workers, data, monkeypatch, goal, label, kind, answers, view
):
    upload = graphs.upload("club.tsv", data[kind].read_bytes())
    monkeypatch.setattr(uploads, "file", lambda _, key: upload if key == "upload-facts" else None)
    monkeypatch.setattr("linklens.engine.checkpoint.summary.TrainingVerdict.loses", False)
    page = opened("models", view="import", goal=goal)
    page.session_state["link-Entity"] = {"model": ["demo:kbgat"]}
    button(page, f"Import and {label}").click().run()
    [job] = all_jobs()
    assert (job.order.graph, job.order.plan, switches) == ("club", {"model": kind, "preset": "quick"}, [])

    finish(job, own(kind, "made"))
    page.run()
    assert switches == [(f"pages/{answers}.py", {"model": "made", **view})]
    assert "link-Entity" not in page.session_state
    button(opened("models", view="train", job=job.folder.name), f"Open in {answers.capitalize()}")
    assert len(switches) == 1  # who comes back later stays


def test_a_model_that_loses_to_the_baseline_says_so_before_its_answers(
    own, switches, no_workers, data, monkeypatch
):
    monkeypatch.setattr("linklens.engine.checkpoint.summary.TrainingVerdict.loses", True)
    graphs.keep("club", Sources.of([data["kbgat"]]), engine.inspect(data["kbgat"]))
    page = opened("models", view="train", job=training.start_for("missing", "club"))
    finish(all_jobs()[0], own("kbgat", "made"))
    assert "ll-warning" in said(page.run())
    assert switches == []


def test_data_that_cannot_serve_the_goal_starts_no_training(switches, monkeypatch):
    upload = graphs.upload("saws.csv", b"id,name,price\n1,saw,9\n2,axe,7\n3,file,3\n")
    monkeypatch.setattr(uploads, "file", lambda _, key: upload if key == "upload-facts" else None)
    page = opened("models", view="import")
    assert button(page, "Import and find missing facts").disabled
    assert "It learns from facts, and there are none." in said(page)
    button(page, "Import only").click().run()
    assert (graphs.names(), jobs.listed(1)) == (["saws"], [])


@pytest.mark.parametrize(
    ("share", "questions", "times"),
    [
        (0.727, 500, "7 times in 10"),
        (0.97, 500, "97 times in 100"),
        (0.999, 5000, "99 times in 100"),
        (0.04, 500, "4 times in 100"),
        (1.0, 22, "22 times in 22"),
    ],
)
def test_the_first_sentence_is_about_the_ranker_that_answers(models, share, questions, times):
    summary = models["kbgat"].summary
    results = {name: own | {"hits@1": 0.169} for name, own in summary.evaluation.results.items()}
    results["combined"]["hits@1"] = share
    protocol = replace(summary.evaluation.protocol, queries=questions)
    summary = replace(summary, evaluation=replace(summary.evaluation, results=results, protocol=protocol))
    assert quality.sentences(summary)[0] == f"The right answer was first {times}."
