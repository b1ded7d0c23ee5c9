"""Each model on generated graphs of the usual size and of ten times it: an epoch, and then some answers.

    python -m benchmarks.scale [kbgat fsrl nmn] [--device cuda]

The presets are `quick`, with each of a network's stages set to one pass over its examples. Run it on an idle
machine with 16 GB.
"""

import math
import os
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import click

from linklens import engine
from linklens.engine.api.training import Plan, train_model
from linklens.engine.checkpoint.measurements import Validation
from linklens.engine.graph.graph import Part
from linklens.engine.graph.splits import split_links
from linklens.engine.io.layouts import read_dataset
from linklens.engine.io.sources import Sources
from linklens.engine.model import TASKS
from linklens.engine.training.progress import Reporter, Show

from . import generated
from .questions import ask, median_seconds, questions
from .running import apart

QUESTIONS = 5
UNLIMITED = 10**6


class Case(NamedTuple):
    usual: int
    unit: str
    write: Callable[[Path, int], Path]
    epoch: tuple[str, ...]  # the stages that make one


CASES = {
    "kbgat": Case(300_000, "facts", generated.write_table, ("TransE vectors", "KBGAT")),
    "fsrl": Case(200_000, "facts", generated.write_tasks, ("ComplEx vectors", "FSRL")),
    "nmn": Case(10_000, "entities a side", generated.write_pair, ("NMN structure", "NMN matching")),
}


class Stopwatch(Reporter):
    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}

    @contextmanager
    def task(self, name: str, steps: int, ends_at: float) -> Iterator[Show]:
        began = time.perf_counter()
        yield lambda done, loss, best: None
        self.seconds[name] = time.perf_counter() - began
        click.echo(f"  {name}: {steps:,} steps, {self.seconds[name]:.1f} s", err=True)

    def plot(self, curve: Sequence[Validation]) -> None:
        click.echo(f"  {curve[-1].stage}: validation MRR {curve[-1].score:.3f}", err=True)


def one_epoch(model: str, data: Path) -> dict[str, object]:
    dataset = read_dataset(Sources.of([data]))
    settings: Any = TASKS[model].presets["quick"].suited_to(dataset)
    if model == "nmn":
        examples = len(split_links(dataset.pair_for(model), 0).part(Part.TRAIN))
        own = {"steps": math.ceil(examples / settings.batch_size), "rounds": 0}
    else:
        examples = 2 * len(dataset.graph_for(model).part(Part.TRAIN))
        own = {"steps": UNLIMITED, "epochs": 1} | ({"background_tasks": False} if model == "fsrl" else {})
    return {
        **own,
        "pretraining_steps": math.ceil(examples / settings.pretraining_batch_size),
        "validations": 1,
    }


def train(plan: Plan, data: Path, out: Path) -> tuple[float, float, dict[str, float]]:
    """An epoch's seconds, the whole training's, and each ranker's MRR."""
    watch, began = Stopwatch(), time.perf_counter()
    evaluation = train_model(plan, Sources.of([data]), out, False, watch).summary.evaluation
    assert evaluation is not None
    mrr = {ranker: found["mrr"] for ranker, found in evaluation.results.items()}
    return sum(watch.seconds[stage] for stage in CASES[plan.model].epoch), time.perf_counter() - began, mrr


def answer(checkpoint: Path, device: str) -> tuple[float, float, float]:
    """Seconds to load and give a first answer; then the medians of an answer and of an explanation."""
    began = time.perf_counter()
    model = engine.load(checkpoint, device=device)
    first, *asked = questions(model, 1 + QUESTIONS)
    ask(model, first)
    return time.perf_counter() - began, *median_seconds(model, asked)


def measure(model: str, size: int, device: str, folder: Path) -> tuple[float, float]:
    case, out = CASES[model], folder / "model.lens"
    data = apart(case.write, folder / "data", size)[0]
    plan = Plan(model, "quick", apart(one_epoch, model, data)[0], device=device)
    (epoch, whole, mrr), to_train = apart(train, plan, data, out)
    (first, usual, explained), to_answer = apart(answer, out, device)
    click.echo(
        f"| {model} | {size:,} {case.unit} | {epoch:,.0f} s | {whole:,.0f} s | {to_train:.1f} GB "
        f"| {first:.1f} s | {usual:.2f} s | {explained:.1f} s | {to_answer:.1f} GB "
        f"| {mrr['combined']:.3f}, {mrr[model]:.3f}, {mrr['baseline']:.3f} |"
    )
    return epoch, to_train


@click.command()
@click.argument("models", nargs=-1, type=click.Choice(list(CASES)))
@click.option("--device", default="cpu")
def main(models: tuple[str, ...], device: str) -> None:
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")  # as the command line does
    click.echo(
        "Epoch, whole training, its memory; first answer, an answer, an explanation, their memory; MRR"
    )
    for model in models or CASES:
        figures = []
        for size in (CASES[model].usual, 10 * CASES[model].usual):
            with tempfile.TemporaryDirectory() as folder:
                figures.append(measure(model, size, device, Path(folder)))
        slower, larger = (large / usual for usual, large in zip(*figures, strict=True))
        click.echo(f"{model}: {slower:.1f}× the time for an epoch, and {larger:.1f}× the memory")


if __name__ == "__main__":
    main()
