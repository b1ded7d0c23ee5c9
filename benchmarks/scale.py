"""Each model on generated graphs of the usual size and of ten times it: a training, and then some answers.

    python -m benchmarks.scale [kbgat fsrl nmn] [--times N] [--one-pass] [--device cuda]

The presets are `quick`. Run it on an idle machine with 16 GB.
"""

import math
import os
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import product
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


CASES = {
    "kbgat": Case(300_000, "facts", generated.write_table),
    "fsrl": Case(200_000, "facts", generated.write_tasks),
    "nmn": Case(10_000, "entities a side", generated.write_pair),
}


class Stopwatch(Reporter):
    @contextmanager
    def task(self, name: str, steps: int, ends_at: float) -> Iterator[Show]:
        began = time.perf_counter()
        yield lambda done, loss, best: None
        click.echo(f"  {name}: {steps:,} steps, {time.perf_counter() - began:.1f} s", err=True)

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
        own = {"steps": UNLIMITED, "epochs": 1}
        own |= {"background_tasks": False} if model == "fsrl" else {"encodings": 0}

    return {
        **own,
        "pretraining_steps": math.ceil(examples / settings.pretraining_batch_size),
        "validations": 1,
    }


def train(plan: Plan, data: Path, out: Path) -> tuple[float, float, dict[str, float]]:
    """The seconds of training; those with reading, testing and saving; and each ranker's MRR."""
    began = time.perf_counter()
    summary = train_model(plan, Sources.of([data]), out, False, Stopwatch()).summary
    assert summary.evaluation is not None
    mrr = {ranker: found["mrr"] for ranker, found in summary.evaluation.results.items()}
    return summary.training_seconds, time.perf_counter() - began, mrr


def answer(checkpoint: Path, device: str) -> tuple[float, float, float]:
    """Seconds to load and give a first answer; then the medians of an answer and of an explanation."""
    began = time.perf_counter()
    model = engine.load(checkpoint, device=device)
    first, *asked = questions(model, 1 + QUESTIONS)
    ask(model, first)
    return time.perf_counter() - began, *median_seconds(model, asked)


def measure(model: str, size: int, one_pass: bool, device: str, folder: Path) -> None:
    case, out = CASES[model], folder / "model.lens"
    data = apart(case.write, folder / "data", size)[0]
    plan = Plan(model, "quick", apart(one_epoch, model, data)[0] if one_pass else {}, device=device)
    (training, whole, mrr), to_train = apart(train, plan, data, out)
    (first, usual, explained), to_answer = apart(answer, out, device)
    click.echo(
        f"| {model} | {size:,} {case.unit} | {training:,.0f} s | {whole:,.0f} s | {to_train:.1f} GB "
        f"| {first:.1f} s | {usual:.2f} s | {explained:.1f} s | {to_answer:.1f} GB "
        f"| {mrr['combined']:.3f}, {mrr[model]:.3f}, {mrr['baseline']:.3f} |"
    )


@click.command()
@click.argument("models", nargs=-1, type=click.Choice(list(CASES)))
@click.option("--times", multiple=True, default=(1, 10), help="The graph's size, as a multiple of the usual.")
@click.option(
    "--one-pass", is_flag=True, help="Set each of a network's stages to one pass over its examples."
)
@click.option("--device", default="cpu")
def main(models: tuple[str, ...], times: tuple[int, ...], one_pass: bool, device: str) -> None:
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")  # as the command line does
    click.echo("Training, all told, its memory; first answer, an answer, an explanation, their memory; MRR")
    for model, multiple in product(models or CASES, times):
        with tempfile.TemporaryDirectory() as folder:
            measure(model, multiple * CASES[model].usual, one_pass, device, Path(folder))


if __name__ == "__main__":
    main()
