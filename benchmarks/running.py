"""What the benchmarks share: a timed training, and tables as the docs hold them."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from linklens.engine import Evaluation

keep_option = click.option(
    "--keep", type=click.Path(path_type=Path), help="A folder to keep the checkpoints in."
)


@contextmanager
def checkpoint_folder(keep: Path | None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        yield keep or Path(scratch)


def train(model: str, data: Path, out: Path, *options: str) -> Evaluation:
    """Through the command line, so that the time covers start-up, reading, training, testing and saving."""
    command = [str(Path(sys.executable).with_name("linklens")), "train", model, str(data), "--out", str(out)]
    began = time.monotonic()
    with subprocess.Popen([*command, *options, "--json"], stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"Training {model} failed.")
    summary, seconds = json.loads(output), time.monotonic() - began
    gigabytes = usage.ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)
    click.echo(f"\n{model} on {data.name} {' '.join(options)}")
    click.echo(f"{seconds:.0f} s in all, {summary['training_seconds']:.0f} s of training, {gigabytes:.1f} GB")
    evaluation = Evaluation.from_json(summary["evaluation"])
    assert evaluation is not None
    return evaluation


def show(evaluation: Evaluation) -> None:
    click.echo(evaluation.protocol)
    for ranker, results in evaluation.results.items():
        show_row(ranker, (results[name] for name in ("mrr", "hits@1", "hits@10")))
    if evaluation.open_setting:
        show(evaluation.open_setting)


def show_row(name: object, figures: Iterable[float]) -> None:
    click.echo(f"| {name} | {' | '.join(f'{figure:.3f}' for figure in figures)} |")
