"""Train each model on its public benchmark, and print the table of docs/benchmarks.md.

    python benchmarks/quality.py DATA_FOLDER [--preset quick] [--keep FOLDER] [kbgat] [fsrl] [nmn]

DATA_FOLDER holds umls, nell-one and dbp15k-zh-en in their published layouts. Run it on an idle machine.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

DATASETS = {"kbgat": "umls", "fsrl": "nell-one", "nmn": "dbp15k-zh-en"}


def measure(model: str, data: Path, preset: str, out: Path) -> None:
    """Through the command line, so that the time covers start-up, reading, training, testing and saving."""
    command = [str(Path(sys.executable).with_name("linklens")), "train", model, str(data), "--out", str(out)]
    began = time.monotonic()
    with subprocess.Popen([*command, "--preset", preset, "--json"], stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"Training {model} failed.")
    gigabytes = usage.ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)
    print(f"\n{model} on {data.name}: {time.monotonic() - began:.0f} s, {gigabytes:.1f} GB")
    evaluation = json.loads(output)["evaluation"]
    for setting in filter(None, (evaluation, evaluation["open_setting"])):
        print(setting["protocol"])
        for ranker, results in setting["results"].items():
            print(f"| {ranker} | {results['mrr']:.3f} | {results['hits@1']:.3f} | {results['hits@10']:.3f} |")


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.argument("models", nargs=-1, type=click.Choice(list(DATASETS)))
@click.option("--preset", default="quick")
@click.option("--keep", type=click.Path(path_type=Path), help="A folder to keep the checkpoints in.")
def main(folder: Path, models: tuple[str, ...], preset: str, keep: Path | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for model in models or DATASETS:
            measure(
                model, folder / DATASETS[model], preset, (keep or Path(scratch)) / f"{DATASETS[model]}.lens"
            )


if __name__ == "__main__":
    main()
