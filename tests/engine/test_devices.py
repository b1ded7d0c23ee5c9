import pandas as pd
import pytest
import torch
from graphs import BRIEF, TINY, answers, question, trade_facts, write_rows
from pretend_device import DEVICE, PretendDevice, WrongDevice

from linklens import engine
from linklens.engine.training import pretraining

GPUS = [
    pytest.param(name, marks=[pytest.mark.gpu, pytest.mark.skipif(not present, reason=f"no {name} GPU")])
    for name, present in {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}.items()
]


@pytest.fixture
def pretend_device(monkeypatch):
    for module in ("fitting", "model"):
        monkeypatch.setattr(f"linklens.engine.{module}.choose_device", lambda _: DEVICE)
    with PretendDevice():
        yield


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_every_tensor_is_made_on_the_models_device(data, kind, preset, tmp_path, pretend_device):
    settings = TINY[kind] | BRIEF | ({"encoder_epochs": 2} if kind == "kbgat" else {})
    engine.train(kind, data[kind], preset=preset, settings=settings, out=tmp_path / "model.lens")
    model = engine.load(tmp_path / "model.lens")
    assert {weight.device for weight in model.predictor.network.parameters()} == {DEVICE}
    [edge, *_] = engine.explain(model, **question(model), top=1).edges
    for ranker in model.predictor.ranker_names:
        answers(model, ranker=ranker)
        asked = question(model) | {"without": [(edge.head, edge.relation, edge.tail)], "around": edge.head}
        engine.explain(model, **asked, top=1, ranker=ranker, decisive=True)
    engine.evaluate(model, explanations=True, queries=1)


def test_the_evidence_weights_train_on_the_models_device(tmp_path, pretend_device):
    model = engine.train(
        "fsrl", write_rows(tmp_path / "trade.tsv", trade_facts()), settings=TINY["fsrl"] | BRIEF
    )
    assert model.predictor.weigher.learned
    assert {weight.device for weight in model.predictor.weigher.parameters()} == {DEVICE}


def test_that_check_catches_a_tensor_made_on_the_cpu(data, monkeypatch, pretend_device):
    monkeypatch.setattr(pretraining, "rivals", lambda num_entities, count, device: torch.arange(num_entities))
    with pytest.raises(WrongDevice):
        engine.train("kbgat", data["kbgat"], settings=TINY["kbgat"] | BRIEF)


def test_asking_for_an_absent_gpu_says_so(data, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(engine.LinkLensError, match=r"No GPU is available.*--device cpu"):
        engine.train("kbgat", data["kbgat"], device="cuda")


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
