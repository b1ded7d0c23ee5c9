"""Kills, Ctrl-C, a full disk and too little memory."""

import errno
import os
import signal
import subprocess
import time
from contextlib import contextmanager

import pytest
import torch
from graphs import BRIEF, TINY
from serving import COMMAND

from linklens import engine
from linklens.engine.api.training import Plan, snapshot_path, train_model
from linklens.engine.completion import ensemble_training
from linklens.engine.io.sources import Sources
from linklens.engine.training import resume, trainer
from linklens.engine.training.progress import Reporter
from linklens.engine.training.settings import Settings
from linklens.engine.training.stage import Stage
from linklens.engine.training.trainer import Trainer

MAIN_STAGE = {"kbgat": "KBGAT", "fsrl": "FSRL", "nmn": "NMN matching"}


class Killed(BaseException):
    pass


class Witness(Reporter):
    """Notes each stage's steps, and does something at one of them."""

    def __init__(self, stage=None, step=None, act=None):
        self.moment, self.act, self.steps = (stage, step), act, {}

    @contextmanager
    def task(self, name, steps, ends_at):
        def show(done, loss, best):
            self.steps.setdefault(name, []).append(done)
            if (name, done) == self.moment:
                self.act()

        yield show


def kill():
    raise Killed


def press_ctrl_c():
    signal.raise_signal(signal.SIGINT)


def train(kind, data, out, reporter, resume=False, **changes):
    plan = Plan(kind, settings=TINY[kind] | changes, device="cpu")
    return train_model(plan, Sources.of([data[kind]]), out, resume, reporter)


@pytest.fixture
def always_saving(monkeypatch):
    monkeypatch.setattr(resume.Snapshots, "is_due", property(lambda self: self.path is not None))


def test_a_resumed_stage_takes_the_very_steps_that_were_left(tmp_path, always_saving):
    def run(reporter, resuming):
        network, kept = torch.nn.Linear(3, 1), resume.Snapshots(tmp_path / "state")
        torch.nn.init.ones_(network.weight), torch.nn.init.ones_(network.bias)
        if resuming:
            kept.read(reporter)
        own = Trainer(Settings(learning_rate=0.1), torch.device("cpu"), 0, None, reporter, kept)
        # The best weights are early ones, so they too must come through.
        score = lambda: -abs(network.bias.item() - 0.5)  # noqa: E731
        own.run(network, Stage("only", 36, lambda _: network(torch.ones(3)).square().sum(), 1, score))
        return network.weight.tolist(), [(point.step, point.score) for point in own.curve]

    whole = run(Reporter(), False)
    for step in (8, 9):  # between two validations, and at one
        with pytest.raises(Killed):
            run(Witness("only", step, kill), False)
        assert run(Reporter(), True) == whole


def test_after_a_kill_the_earlier_checkpoint_is_whole_and_resume_goes_on(
    kind, data, models, tmp_path, monkeypatch
):
    out, stage = tmp_path / "model.lens", MAIN_STAGE[kind]
    out.write_bytes(earlier := models[kind].path.read_bytes())
    first, second = Witness(stage, 5, kill), Witness()
    monkeypatch.setattr(resume.Snapshots, "is_due", property(lambda _: first.steps.get(stage) == [1, 2]))
    with pytest.raises(Killed):
        train(kind, data, out, first)
    assert out.read_bytes() == earlier
    with pytest.raises(engine.LinkLensError, match="other settings"):
        train(kind, data, out, second, resume=True, learning_rate=0.123)
    resumed = train(kind, data, out, second, resume=True)
    assert next(iter(second.steps.items())) == (stage, list(range(4, TINY[kind]["steps"] + 1)))
    mrr = [model.summary.evaluation.results["combined"]["mrr"] for model in (resumed, models[kind])]
    assert mrr[0] > mrr[1] - 0.1
    assert not snapshot_path(out).exists()


def test_the_path_network_resumes_too_and_keeps_to_a_time_limit(data, tmp_path, always_saving):
    out, stage, second = tmp_path / "model.lens", "Path network", Witness()
    with pytest.raises(Killed):
        train("kbgat", data, out, Witness(stage, 3, kill), **BRIEF)
    train("kbgat", data, out, second, resume=True, **BRIEF)
    assert next(iter(second.steps.items())) == (stage, [4, 5, 6])
    hurried = engine.train("kbgat", data["kbgat"], settings=TINY["kbgat"] | {"path_steps": 300}, minutes=1e-6)
    assert [point.step for point in hurried.summary.curve if point.stage == stage] == [1]


def test_ctrl_c_keeps_the_best_so_far_beside_an_earlier_checkpoint(kind, data, models, tmp_path):
    out, stage = tmp_path / "model.lens", MAIN_STAGE[kind]
    out.write_bytes(earlier := models[kind].path.read_bytes())
    half = TINY[kind]["steps"] // 2
    reporter = Witness(stage, half, press_ctrl_c)
    stopped = train(kind, data, out, reporter)
    assert (reporter.steps[stage][-1], stopped.path.name, out.read_bytes()) == (
        half + 1,
        "model.stopped.lens",
        earlier,
    )
    summary = engine.load(stopped.path).summary
    assert summary.stopped_early
    assert summary.evaluation.results["combined"]["mrr"] > summary.evaluation.results["baseline"]["mrr"]
    reporter = Witness()
    assert not train(kind, data, out, reporter, resume=True).summary.stopped_early
    assert reporter.steps[stage][0] == half + 2


@pytest.mark.parametrize("has_time", [True, False])
def test_a_stopped_models_confidence_is_fitted_on_every_relation(has_time, data, monkeypatch):
    monkeypatch.setattr(trainer, "SECONDS_TO_WIND_UP", 10**6 if has_time else 0)
    monkeypatch.setattr(ensemble_training, "MIN_ANSWERS", 1)  # as if one relation had hundreds of them
    whole, stopped = Witness(), Witness("KBGAT", 2, press_ctrl_c)
    train("kbgat", data, None, whole, **BRIEF)
    model = train("kbgat", data, None, stopped, **BRIEF)
    for task in ("Evidence", "Weighing", "Checking", "Confidence"):
        assert stopped.steps[task] == whole.steps[task], task
    assert stopped.steps["Evidence weights"] == (whole.steps["Evidence weights"] if has_time else [1])
    assert list(model.summary.evaluation.results) == ["combined", "kbgat", "complex", "evidence", "baseline"]


def test_a_second_ctrl_c_quits_at_once(data, tmp_path):
    before = signal.getsignal(signal.SIGINT)
    with pytest.raises(KeyboardInterrupt):
        train(
            "kbgat", data, tmp_path / "m.lens", Witness("KBGAT", 2, lambda: (press_ctrl_c(), press_ctrl_c()))
        )
    assert signal.getsignal(signal.SIGINT) is before


def test_the_command_ends_with_the_status_of_an_interrupt_and_a_checkpoint(data, tmp_path):
    out, changes = tmp_path / "m.lens", TINY["kbgat"] | {"steps": 10**6, "epochs": 10**6}
    command = [
        COMMAND,
        "train",
        "kbgat",
        data["kbgat"],
        "--out",
        out,
        *(f"--set={k}={v}" for k, v in changes.items()),
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        while not snapshot_path(out).exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert "--resume goes on" in process.communicate()[0]
    assert (process.returncode, engine.load(out).summary.stopped_early) == (130, True)


def test_a_full_disk_is_named_and_leaves_the_earlier_file(data, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    (out := tmp_path / "m.lens").write_text("earlier")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(engine.LinkLensError, match=r"m\.lens: the disk is full"):
        train("kbgat", data, out, Reporter(), **BRIEF)
    assert ([path.name for path in tmp_path.iterdir()], out.read_text()) == (["m.lens"], "earlier")


def test_too_little_memory_is_named(data):
    with pytest.raises(engine.LinkLensError, match=r"too little memory.*smaller dim"):
        train("kbgat", data, None, Reporter(), input_dim=10**13)
