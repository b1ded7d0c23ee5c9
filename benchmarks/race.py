"""Seconds of training until the test MRR reaches a target: KBGAT alone, beside PyKEEN.

    pip install pykeen==1.11.1    # for this benchmark only
    python -m benchmarks.race DATA TARGET [--trial-seconds S] [--limit S] [--contender ...]

PyKEEN's contenders each train for the trial's time, and the best on validation runs the race. KBGAT keeps its
default settings, and starts afresh with more steps until it gets there, since its schedule spans a whole run.
Both are measured by one evaluator, on at most 2,000 facts. Reading, tuning and measuring are off the clock.
"""

import contextlib
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np
import torch
from pykeen import models
from pykeen.training import LCWATrainingLoop
from pykeen.training.callbacks import TrainingCallback
from pykeen.triples import CoreTriplesFactory
from torch import Tensor

from linklens.engine.completion.evaluate import Ranked
from linklens.engine.completion.hold_out import ValidationSplit, fact_batches
from linklens.engine.completion.kbgat.encoded import EncodedGraph
from linklens.engine.completion.kbgat.scorers import KbgatScorer
from linklens.engine.completion.kbgat.settings import PRESETS, LinkSettings
from linklens.engine.completion.kbgat.training import KbgatTraining
from linklens.engine.completion.query import Query
from linklens.engine.completion.scorer import Training
from linklens.engine.graph.edges import directed
from linklens.engine.graph.graph import Graph, Part
from linklens.engine.graph.view import GraphView
from linklens.engine.io.layouts import read_dataset
from linklens.engine.io.sources import Sources
from linklens.engine.training.trainer import Trainer

CPU = torch.device("cpu")
FACTS_MEASURED = 2000
CHECKS_PER_TRIAL = 4
BATCH_SIZE = 256
FIRST_STEPS, GROWTH = 25, 1.4
Grid = Callable[[Query], Tensor]  # [given, entities]


class Contender(NamedTuple):
    """All train 1-to-N with cross-entropy, inverse relations and Adam."""

    model: str
    dim: int
    learning_rate: float
    decay: float = 1.0  # of the learning rate, after each epoch
    weight_decay: float = 0.0


CONTENDERS = [
    Contender(model, dim, rate)
    for model, dim in (("DistMult", 64), ("ComplEx", 32), ("TuckER", 64))
    for rate in (0.01, 0.03, 0.1)
]
_SMALL = partial(torch.nn.init.normal_, std=0.1)
# PyKEEN's default penalties, constraints and dropout suit long runs, so a race does without.
OPTIONS: dict[str, dict[str, Any]] = {
    "DistMult": {"regularizer": None, "entity_constrainer": None, "entity_initializer": _SMALL},
    "ComplEx": {"regularizer": None, "entity_initializer": _SMALL, "relation_initializer": _SMALL},
    "TuckER": {"dropout_0": 0.1, "dropout_1": 0.1, "dropout_2": 0.1},
}


class _Finished(Exception):
    pass


def measure(graph: Graph, part: Part, grid: Grid) -> float:
    facts = np.random.default_rng(0).permutation(graph.part(part))[:FACTS_MEASURED]
    known = GraphView.of(graph, Part.TRAIN, Part.VALID, part)
    with torch.no_grad():
        ranked = Ranked.of(
            lambda _, query, __: {"": grid(query)}, known, fact_batches(directed(facts), known)
        )
    return ranked.metrics()[""]["mrr"]


def run_pykeen(graph: Graph, contender: Contender, every: float, stop: Callable[[float, Grid], bool]) -> None:
    """Asks `stop`, with the seconds trained so far, at that interval."""
    triples = CoreTriplesFactory(
        torch.as_tensor(directed(graph.part(Part.TRAIN))), len(graph.entities), 2 * len(graph.relations)
    )
    model = getattr(models, contender.model)(
        triples_factory=triples,
        embedding_dim=contender.dim,
        loss="crossentropy",
        random_seed=0,
        **OPTIONS[contender.model],
    )

    def grid(query: Query) -> Tensor:
        return model.score_t(torch.tensor([(given, query.directed_relation) for given in query.given]))

    class Clock(TrainingCallback):  # type: ignore[misc]
        trained, since = 0.0, None

        def pre_batch(self, **_: Any) -> None:
            now = time.perf_counter()
            if self.since is None:
                self.since = now
            elif now - self.since >= every:
                self.trained += now - self.since
                model.eval()
                if stop(self.trained, grid):
                    raise _Finished
                model.train()
                self.since = time.perf_counter()

    optimiser = torch.optim.Adam(
        model.get_grad_params(),
        contender.learning_rate,
        weight_decay=contender.weight_decay,
        decoupled_weight_decay=True,
    )
    schedule = torch.optim.lr_scheduler.ExponentialLR(optimiser, contender.decay)
    loop = LCWATrainingLoop(
        model=model,
        triples_factory=triples,
        optimizer=optimiser,
        lr_scheduler=schedule,
        automatic_memory_optimization=False,
    )
    with contextlib.suppress(_Finished):
        loop.train(triples, 10**6, BATCH_SIZE, use_tqdm=False, callbacks=Clock(), pin_memory=False)


def trial(graph: Graph, contender: Contender, seconds: float) -> float:
    scores = []

    def stop(_: float, grid: Grid) -> bool:
        scores.append(measure(graph, Part.VALID, grid))
        return True

    run_pykeen(graph, contender, seconds, stop)
    click.echo(f"{contender}: validation MRR {scores[0]:.3f}")
    return scores[0]


def race_kbgat(graph: Graph, preset: LinkSettings, stop: Callable[[float, Grid], bool]) -> None:
    steps = FIRST_STEPS
    while True:
        settings = preset.changed({"steps": steps, "pretraining_steps": steps, "validations": 1})
        trainer = Trainer(settings, CPU, 0)
        with trainer.seeded():
            view = GraphView.of(graph, Part.TRAIN)
            training = KbgatTraining(Training(view, ValidationSplit(), settings, trainer))
            training.run()
        encoded = EncodedGraph(training.network, training.messages)
        scorer = KbgatScorer({view.index: encoded}.__getitem__, CPU)
        if stop(trainer.seconds, partial(scorer.score, view)):
            return
        steps = round(GROWTH * steps)


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("target", type=float)
@click.option("--trial-seconds", default=2.0)
@click.option("--limit", default=600.0, help="Seconds after which a run gives up.")
@click.option(
    "--contender",
    type=(str, int, float, float, float),
    help="Model, dim, learning rate, decay and weight decay, where short trials would choose badly.",
)
def main(
    data: Path, target: float, trial_seconds: float, limit: float, contender: tuple[Any, ...] | None
) -> None:
    dataset = read_dataset(Sources.of([data]))
    graph = dataset.graph_for("kbgat")

    def stop(seconds: float, grid: Grid) -> bool:
        score = measure(graph, Part.TEST, grid)
        click.echo(f"  {seconds:.1f} s: test MRR {score:.3f}")
        return score >= target or seconds >= limit

    if contender:
        best = Contender(*contender)
    else:
        best = max(CONTENDERS, key=lambda each: trial(graph, each, trial_seconds))
    click.echo(f"PyKEEN, {best}")
    run_pykeen(graph, best, trial_seconds / CHECKS_PER_TRIAL, stop)
    click.echo("KBGAT")
    race_kbgat(graph, PRESETS["default"].suited_to(dataset), stop)


if __name__ == "__main__":
    main()
