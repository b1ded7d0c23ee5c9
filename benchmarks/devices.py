"""Each GPU of this machine beside its CPU: the three models, and KBGAT's fast and plain forms.

    python -m benchmarks.devices [--preset quick]

It needs no data: the graphs are the scale benchmark's, at the usual size.
"""

import tempfile
from pathlib import Path

import click

from linklens import engine
from linklens.engine.device import available_devices, describe

from . import forms
from .questions import median_seconds, questions
from .scale import CASES

QUESTIONS = 10


def compare(model: str, data: Path, preset: str, out: Path) -> None:
    for device in available_devices():
        summary = engine.train(model, data, out=out, preset=preset, device=device).summary
        assert summary.evaluation is not None
        loaded = engine.load(out, device=device)
        first, *asked = questions(loaded, 1 + QUESTIONS)
        engine.explain(loaded, **first)  # which builds the indexes
        answer, explanation = median_seconds(loaded, asked)
        results = summary.evaluation.results
        click.echo(
            f"| {model} | {describe(device)} | {summary.training_seconds:,.0f} s "
            f"| {results[model]['mrr']:.3f} | {results['combined']['mrr']:.3f} "
            f"| {1000 * answer:,.0f} ms | {1000 * explanation:,.0f} ms |"
        )


@click.command()
@click.option("--preset", default="quick")
def main(preset: str) -> None:
    if available_devices() == ["cpu"]:
        click.echo("There is no GPU here, so only the CPU is measured.")
    with tempfile.TemporaryDirectory() as scratch:
        data = {model: case.write(Path(scratch, model), case.usual) for model, case in CASES.items()}
        click.echo("Training; the model's and the combined ranker's MRR; an answer; an explanation")
        for model in CASES:
            compare(model, data[model], preset, Path(scratch, "model.lens"))
        forms.on_every_device(data["kbgat"])


if __name__ == "__main__":
    main()
