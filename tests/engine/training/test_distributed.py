"""Training under torchrun, with gloo on loopback."""

import json
import os
import subprocess
import sys

import pytest
from graphs import TINY
from serving import COMMAND, free_port

from linklens import engine

TWO_DESCEND = """
import json, pathlib, sys, torch, weakref
from linklens.engine.training import distributed, settings
from linklens.engine.training.stage import Stage
from linklens.engine.training.trainer import Trainer

with distributed.joined(torch.device("cpu")):
    trainer = Trainer(settings.Settings(learning_rate=0.1), torch.device("cpu"), 0)
    rank, group, draws = trainer.processes.rank, weakref.ref(torch.distributed.group.WORLD), []
    network = torch.nn.ParameterDict({name: torch.full((), 5.0 * rank) for name in ("pulled", "idle")})

    def loss(_):
        draws.append(float(torch.rand(())))
        return (network["pulled"] - (1, 3)[rank]).square()

    with trainer.seeded():
        trainer.run(network, Stage("only", 200, loss, 1, weight_decay=1e-4, divided=True))
    with open(f"{sys.argv[1]}/{rank}.json", "w") as file:
        json.dump([network["pulled"].item(), network["idle"].item(), draws[0]], file)
    trainer.processes.part_ways()
    pathlib.Path(f"{sys.argv[1]}/{rank}.went-on").touch()
assert group() is None, "The group lives on, so its threads may abort the process as it exits."
"""


def torchrun(*command):
    place = ["--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={free_port()}", "--no-python"]
    loopback = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo", "OMP_NUM_THREADS": "1"}
    whole = [COMMAND.with_name("torchrun"), *place, *command]
    return subprocess.run(
        whole, env=os.environ | loopback, stdout=subprocess.PIPE, check=True, timeout=300
    ).stdout


def test_both_start_from_the_leaders_weights_draw_apart_and_follow_the_mean_gradient(tmp_path):
    torchrun(sys.executable, "-c", TWO_DESCEND, tmp_path)
    first, second = (json.loads((tmp_path / f"{rank}.json").read_text()) for rank in (0, 1))
    assert first[:2] == second[:2] == [pytest.approx(2, abs=0.01), 0]
    assert first[2] != second[2]
    assert [path.name for path in tmp_path.glob("*.went-on")] == ["0.went-on"]


def test_two_processes_match_one_and_write_one_checkpoint(kind, data, models, tmp_path):
    out, changes = (
        tmp_path / "out" / "two.lens",
        (f"--set={key}={value}" for key, value in TINY[kind].items()),
    )
    printed = json.loads(
        torchrun(COMMAND, "train", kind, data[kind], "--out", out, "--device=cpu", "--json", *changes)
    )
    assert list(out.parent.iterdir()) == [out]
    two, one = engine.evaluate(engine.load(out)).results, engine.evaluate(models[kind]).results
    noise = 0.25 if kind == "fsrl" else 0.08  # FSRL is tested on one relation, where seeds differ by so much
    assert two["baseline"]["mrr"] + 0.1 < two[kind]["mrr"] == pytest.approx(one[kind]["mrr"], abs=noise)
    assert [point["loss"] for point in printed["curve"]] != [
        point.loss for point in models[kind].summary.curve
    ]
