"""What the benchmarks share: a timed training, and tables as the docs hold them."""

import json
import multiprocessing
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import click
import torch
from pydantic import TypeAdapter

from linklens.engine import Evaluation

Result = TypeVar("Result")
GIGABYTE = 2**30 if sys.platform == "darwin" else 2**20  # in the units of `ru_maxrss`
COMMAND = Path(sys.executable).with_name("linklens")
# A process's peak starts from its parent's, so a small one stands in between.
_LAUNCHER = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""
keep_option = click.option(
    "--keep", type=click.Path(path_type=Path), help="A folder to keep the checkpoints in."
)


@contextmanager
def checkpoint_folder(keep: Path | None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        yield keep or Path(scratch)


def measured(*arguments: str) -> tuple[dict[str, Any], float, float]:
    """A command's JSON, its seconds from start to exit, and its peak gigabytes."""
    command, began = [sys.executable, "-c", _LAUNCHER, str(COMMAND), *arguments, "--json"], time.monotonic()
    if (done := subprocess.run(command, stdout=subprocess.PIPE, check=False)).returncode:
        raise click.ClickException(f"linklens {arguments[0]} failed.")
    seconds, (output, peak) = time.monotonic() - began, done.stdout.splitlines()
    return json.loads(output), seconds, int(peak) / GIGABYTE


def apart(work: Callable[..., Result], *arguments: object) -> tuple[Result, float]:
    """Its result, from a new process, and that process's peak gigabytes."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        result = process.submit(work, *arguments).result()
        return result, process.submit(resource.getrusage, resource.RUSAGE_SELF).result().ru_maxrss / GIGABYTE


def seconds_of(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    if torch.accelerator.is_available():
        torch.accelerator.synchronize()
    return time.perf_counter() - began


def train(model: str, data: Path, out: Path, *options: str) -> Evaluation:
    """Through the command line, so that the time covers start-up, reading, training, testing and saving."""
    summary, seconds, gigabytes = measured("train", model, str(data), "--out", str(out), *options)
    click.echo(f"\n{model} on {data.name} {' '.join(options)}")
    click.echo(f"{seconds:.0f} s in all, {summary['training_seconds']:.0f} s of training, {gigabytes:.1f} GB")
    return TypeAdapter(Evaluation).validate_python(summary["evaluation"])


def show(evaluation: Evaluation) -> None:
    click.echo(evaluation.protocol)
    for ranker, results in evaluation.results.items():
        show_row(ranker, (results[name] for name in ("mrr", "hits@1", "hits@10")))
    for ranker, figures in evaluation.matches.items():
        show_row(f"{ranker}: {', '.join(figures)}", figures.values())
    if evaluation.open_setting:
        show(evaluation.open_setting)


def show_row(name: object, figures: Iterable[float]) -> None:
    click.echo(f"| {name} | {' | '.join(f'{figure:.3f}' for figure in figures)} |")
