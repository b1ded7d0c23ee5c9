"""Test MRR against seconds of training: LinkLens's default ranker, beside PyKEEN's ComplEx.

    pip install pykeen==1.11.1 matplotlib    # for this benchmark only
    python -m benchmarks.curve DATA docs/curve.png

PyKEEN trains once, and is measured as it goes. LinkLens starts afresh for each time limit, since it plans
its stages for the whole time. One evaluator measures both on the same 2,000 test facts. Reading the data and
measuring are off the clock.
"""

import contextlib
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np
import torch
from matplotlib.figure import Figure
from pykeen.models import ComplEx
from pykeen.training import LCWATrainingLoop
from pykeen.training.callbacks import TrainingCallback
from pykeen.triples import CoreTriplesFactory
from torch import Tensor

from linklens.engine.completion.ensemble_training import fit
from linklens.engine.completion.evaluate import Ranked
from linklens.engine.completion.hold_out import fact_batches
from linklens.engine.completion.kbgat.settings import PRESETS
from linklens.engine.completion.query import Query
from linklens.engine.device import CPU
from linklens.engine.graph.edges import directed
from linklens.engine.graph.graph import Graph, Part
from linklens.engine.graph.view import GraphView
from linklens.engine.io.dataset import Dataset
from linklens.engine.io.layouts import read_dataset
from linklens.engine.io.sources import Sources
from linklens.engine.metrics import fixed_sample
from linklens.engine.training.trainer import Trainer

FACTS_MEASURED = 2000
OUR_MINUTES, THEIR_SECONDS = (0.5, 1, 2, 4), (15, 30, 60, 120, 240, 420, 600)
# Of PyKEEN's DistMult, ComplEx and TuckER, this did best on FB15k-237's validation facts in short runs.
DIM, BATCH_SIZE, LEARNING_RATE, DECAY_EACH_EPOCH, WEIGHT_DECAY = 32, 256, 0.04, 0.4, 0.05
Point = tuple[float, float]  # seconds, MRR


class _Finished(Exception):
    pass


def measured(graph: Graph, seconds: float, scores_of: Callable[[GraphView, Query], Tensor]) -> Point:
    facts = fixed_sample(graph.part(Part.TEST), FACTS_MEASURED)
    batches, read = fact_batches(directed(facts), GraphView.of(graph, *Part)), GraphView.of(graph, Part.TRAIN)
    with torch.no_grad():
        mrr = Ranked.of(lambda view, query, _: {"": scores_of(view, query)}, read, batches).metrics()[""][
            "mrr"
        ]
    click.echo(f"  {seconds:.0f} s: test MRR {mrr:.3f}")
    return seconds, mrr


def ours(dataset: Dataset) -> Iterator[Point]:
    settings = PRESETS["default"].suited_to(dataset)
    for minutes in OUR_MINUTES:
        trainer = Trainer(settings, CPU, 0, minutes)
        with trainer.seeded():
            trained = fit("kbgat", dataset, settings, trainer)
        yield measured(trained.graph, trainer.seconds, trained.ensemble.score)


def theirs(graph: Graph) -> list[Point]:
    """1-to-N training with cross-entropy, inverse relations and AdamW, and none of the default penalties."""
    facts, small = directed(graph.part(Part.TRAIN)), partial(torch.nn.init.normal_, std=0.1)
    triples = CoreTriplesFactory(torch.as_tensor(facts), len(graph.entities), 2 * len(graph.relations))
    model, points = (
        ComplEx(
            triples_factory=triples,
            embedding_dim=DIM,
            loss="crossentropy",
            random_seed=0,
            regularizer=None,
            entity_initializer=small,
            relation_initializer=small,
        ),
        list[Point](),
    )

    def scores_of(_: GraphView, query: Query) -> Tensor:
        return model.score_t(torch.tensor([(given, query.directed_relation) for given in query.given]))

    class Clock(TrainingCallback):  # type: ignore[misc]
        began = None

        def pre_batch(self, **_: Any) -> None:
            self.began = self.began or time.perf_counter()
            if (seconds := time.perf_counter() - self.began) >= THEIR_SECONDS[len(points)]:
                points.append(measured(graph, seconds, scores_of))
                if len(points) == len(THEIR_SECONDS):
                    raise _Finished
                self.began = time.perf_counter() - seconds

    optimiser = torch.optim.Adam(  # PyKEEN cannot rebuild an AdamW
        model.get_grad_params(), LEARNING_RATE, weight_decay=WEIGHT_DECAY, decoupled_weight_decay=True
    )
    loop = LCWATrainingLoop(
        model=model,
        triples_factory=triples,
        optimizer=optimiser,
        lr_scheduler=torch.optim.lr_scheduler.ExponentialLR(optimiser, DECAY_EACH_EPOCH),
        automatic_memory_optimization=False,
    )
    with contextlib.suppress(_Finished):
        loop.train(triples, 10**6, BATCH_SIZE, use_tqdm=False, callbacks=Clock(), pin_memory=False)
    return points


def draw(curves: dict[str, list[Point]], title: str, path: Path) -> None:
    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    for (name, points), marker in zip(curves.items(), "os", strict=True):
        axes.plot(*np.transpose(points), marker=marker, label=name)
    axes.set(title=title, xlabel="Seconds of training", ylabel="Test MRR", xlim=0)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    figure.savefig(path, dpi=130)


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("figure", type=click.Path(path_type=Path))
def main(data: Path, figure: Path) -> None:
    dataset = read_dataset(Sources.of([data]))
    click.echo("LinkLens, and then PyKEEN")
    curves = {
        "LinkLens, combined": list(ours(dataset)),
        "PyKEEN, ComplEx": theirs(dataset.graph_for("kbgat")),
    }
    draw(curves, data.name, figure)


if __name__ == "__main__":
    main()
