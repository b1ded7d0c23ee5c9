from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import torch
from graphs import BRIEF, TINY, answers, question, trade_facts, write_rows
from pretend_device import DEVICE, PretendDevice, WrongDevice

from linklens import engine
from linklens.engine.api.training import devices
from linklens.engine.api.workspace import models as saved_models
from linklens.engine.device import block_size, choose_device
from linklens.engine.model import predictor_of
from linklens.engine.nn.ops import rows_needed
from linklens.engine.nn.sparse import Pattern
from linklens.engine.training import pretraining
from linklens.engine.training.sampling import negatives
from linklens.engine.training.stage import Optimisation

GPUS = [
    pytest.param(name, marks=[pytest.mark.gpu, pytest.mark.skipif(not present, reason=f"no {name} GPU")])
    for name, present in {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}.items()
]


@pytest.fixture
def pretend_device(monkeypatch):
    for module in ("api.training", "model"):
        monkeypatch.setattr(f"linklens.engine.{module}.choose_device", lambda _: DEVICE)
    with PretendDevice() as device:
        yield device


def each_step(monkeypatch, around):
    """Have `around(stage, step)` make every training step."""
    step = Optimisation.step
    monkeypatch.setattr(
        Optimisation, "step", lambda self, processes: around(self.stage, lambda: step(self, processes))
    )


def waits_by_stage(monkeypatch, device):
    found = {}

    def around(stage, step):
        device.waits.clear()
        loss = step()
        found.setdefault(stage.name, set()).update(device.waits)
        return loss

    each_step(monkeypatch, around)
    return found


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_training_stays_on_the_device_and_no_step_waits_for_it(
    data, kind, preset, tmp_path, pretend_device, monkeypatch
):
    settings = TINY[kind] | BRIEF | ({"encoder_epochs": 2, "negatives": 40} if kind == "kbgat" else {})
    waits = waits_by_stage(monkeypatch, pretend_device)
    engine.train(kind, data[kind], preset=preset, settings=settings, out=tmp_path / "model.lens")
    assert len(waits) >= 2
    assert waits == {stage: set() for stage in waits}


def test_a_cpus_checkpoint_answers_and_explains_on_the_device(models, checkpoints, kind, pretend_device):
    model = engine.load(checkpoints[kind])
    assert predictor_of(model).device == DEVICE
    [edge, *_] = engine.explain(model, **question(model), top=1).edges
    for ranker in predictor_of(model).ranker_names:
        answers(model, ranker=ranker)
        asked = question(model) | {"without": [(edge.head, edge.relation, edge.tail)], "around": edge.head}
        engine.explain(model, **asked, top=1, ranker=ranker, decisive=True)
    engine.evaluate(model, explanations=True, queries=1)


def test_the_evidence_weights_train_on_the_models_device(tmp_path, pretend_device, monkeypatch):
    waits = waits_by_stage(monkeypatch, pretend_device)
    model = engine.train(
        "fsrl", write_rows(tmp_path / "trade.tsv", trade_facts()), settings=TINY["fsrl"] | BRIEF
    )
    assert "default weights" not in model.summary.note
    assert waits["Evidence weights"] == set()
    assert {weight.device for weight in predictor_of(model).evidence.weigher.parameters()} == {DEVICE}


def test_that_check_catches_a_tensor_made_on_the_cpu(data, monkeypatch, pretend_device):
    monkeypatch.setattr(pretraining, "negatives", lambda num_entities, *_: torch.arange(num_entities))
    with pytest.raises(WrongDevice):
        engine.train("kbgat", data["kbgat"], settings=TINY["kbgat"] | BRIEF)


def test_that_check_catches_numpys_doubles(pretend_device):
    with pytest.raises(WrongDevice, match="float64"):
        torch.as_tensor(np.zeros(3), device=DEVICE)


def test_that_check_catches_a_wait(data, monkeypatch, pretend_device):
    waits = waits_by_stage(monkeypatch, pretend_device)
    monkeypatch.setattr(pretraining, "negatives", lambda *asked: negatives(*asked).unique())
    engine.train("kbgat", data["kbgat"], settings=TINY["kbgat"] | BRIEF)
    assert waits["TransE vectors"] == {"unique"}


def test_the_gpus_way_of_training_in_bfloat16_is_as_good(models, data, kind, monkeypatch):
    """With the fixed shapes that stand in for the CPU's narrowed ones."""
    for module in ("training.trainer", "nn.ops", "alignment.nmn.structure"):
        monkeypatch.setattr(f"linklens.engine.{module}.CPU", None)
    monkeypatch.setattr("linklens.engine.training.trainer.has_bfloat16", lambda _: True)
    trained, plain = (
        engine.train(kind, data[kind], settings=TINY[kind], device="cpu").summary,
        models[kind].summary,
    )
    assert trained.curve[0].loss != plain.curve[0].loss
    assert trained.evaluation.results[kind]["mrr"] > plain.evaluation.results[kind]["mrr"] - 0.1


@pytest.mark.parametrize("count", [5, 50])
def test_the_rows_needed_give_the_same_values_on_any_device(count, pretend_device):
    table, index = torch.rand(count), torch.randint(count, (20,))
    for device in (torch.device("cpu"), DEVICE):
        needed, places = (part.cpu() for part in rows_needed(index.to(device), count))
        assert len(needed) <= min(count, len(index))
        assert table[needed][places].equal(table[index])


def test_blocks_follow_a_gpus_memory(monkeypatch):
    def size(gigabytes):
        monkeypatch.setattr(
            torch.cuda, "get_device_properties", lambda _: SimpleNamespace(total_memory=gigabytes * 2**30)
        )
        return block_size(torch.device("cuda"), 256, floats_each=2**10)

    assert size(80) == 10 * size(8) == 80 * 2**30 // 16 // 2**12
    assert block_size(torch.device("cpu"), 256, floats_each=2**10) == 256


def test_asking_for_an_absent_gpu_says_so(data, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(engine.LinkLensError, match=r"No GPU is available.*--device cpu"):
        engine.train("kbgat", data["kbgat"], device="cuda")


def test_the_environment_decides_what_auto_means(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert choose_device().type == "cuda"
    monkeypatch.setenv("LINKLENS_DEVICE", " CPU")
    assert [choose_device(name).type for name in ("auto", "cuda")] == ["cpu", "cuda"]


@pytest.fixture
def mac(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)


def test_apples_gpu_is_offered_but_never_the_default(mac):
    assert [choose_device(name).type for name in ("auto", "mps")] == ["cpu", "mps"]
    assert list(devices().items()) == [("cpu", "CPU"), ("mps", "Apple GPU (MPS, untried)")]


def test_the_apps_threads_never_share_apples_gpu(mac, monkeypatch):
    monkeypatch.setenv("LINKLENS_DEVICE", "mps")
    unloaded = replace(saved_models.find("demo:fsrl"), modified=-1)
    assert (next(iter(devices())), unloaded.device, saved_models.device()) == ("mps", "CPU", "CPU")


def test_kbgats_edges_keep_their_ends_in_a_large_graph(pretend_device):
    row, column = torch.tensor([[4999, 4999, 4999, 0], [4998, 4997, 4998, 1]], device=DEVICE)
    pattern = Pattern(row, column, (5000, 5000))
    assert (pattern.row.tolist(), pattern.column.tolist()) == ([0, 4999, 4999], [1, 4997, 4998])
    assert (pattern.cell_of.tolist(), pattern.cell_of.device) == ([2, 1, 2, 0], DEVICE)


@pytest.mark.parametrize("gpu", GPUS)
def test_a_gpu_answers_as_the_cpu_does(models, checkpoints, kind, gpu):
    cpu, moved = models[kind], engine.load(checkpoints[kind], device=gpu)
    assert answers(moved).score.tolist() == pytest.approx(answers(cpu).score.tolist(), abs=1e-3)
    explained = (engine.explain(model, **question(model), top=0).to_frame() for model in (cpu, moved))
    by_fact = (
        frame.set_index(["side", "head", "relation", "tail"])[["attention", "effect"]].sort_index()
        for frame in explained
    )
    pd.testing.assert_frame_equal(*by_fact, atol=1e-3)
    assert engine.evaluate(moved).results[kind] == pytest.approx(engine.evaluate(cpu).results[kind], abs=0.02)


@pytest.mark.parametrize("gpu", GPUS)
def test_a_gpu_trains_as_well_as_the_cpu_and_its_checkpoint_opens_there(models, data, kind, gpu, tmp_path):
    trained = engine.train(kind, data[kind], settings=TINY[kind], device=gpu, out=tmp_path / "gpu.lens")
    mrr = engine.evaluate(engine.load(tmp_path / "gpu.lens", device="cpu")).results[kind]["mrr"]
    assert mrr == pytest.approx(trained.summary.evaluation.results[kind]["mrr"], abs=0.02)
    assert mrr > models[kind].summary.evaluation.results[kind]["mrr"] - 0.15


@pytest.mark.parametrize("gpu", GPUS[:1])
def test_no_step_waits_for_a_real_gpu(data, kind, gpu, monkeypatch):
    stages = []

    def around(stage, step):
        # A stage's first step sets the optimiser and the libraries up.
        torch.cuda.set_sync_debug_mode("error" if stage.name in stages else "default")
        stages.append(stage.name)
        try:
            return step()
        finally:
            torch.cuda.set_sync_debug_mode("default")

    each_step(monkeypatch, around)
    engine.train(kind, data[kind], settings=TINY[kind] | BRIEF, device=gpu)
    assert len(stages) > len(set(stages))
