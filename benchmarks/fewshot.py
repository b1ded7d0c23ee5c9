"""Few-shot completion, on a benchmark folder such as NELL-One's or on folds made from a link benchmark.

    python -m benchmarks.fewshot DATA [--keep FOLDER] [--seeds N] [PART]...

With no part named, it prints the table, whose times want an idle machine. `confidence`, `teacher`
and `curve` use the checkpoints that `table` has left in FOLDER.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import click
import numpy as np

from linklens import engine
from linklens.engine.completion.hold_out import HeldOutRelations
from linklens.engine.graph.graph import Part
from linklens.engine.model import completer

from . import teacher as simulated
from .confidence import show_bands
from .fewshot_tasks import write_folds, write_with_tasks_read
from .running import checkpoint_folder, keep_option, show, show_row, train

SHOTS, CAP = 5, 1000
EPISODES_JUDGED = 36
CURVE = (1, 2, 3, 5, 10, 20)
METRICS = ("mrr", "hits@1", "hits@10")
ABLATIONS = (
    "neighbour_attention=false",
    "autoencoder=false",
    "reference_attention=false",
    "decoder=false",
    "matching_steps=0",
)


@dataclass(frozen=True)
class Runs:
    """A training for each fold and seed. A few-shot benchmark is one fold."""

    folds: Sequence[Path]
    seeds: range
    folder: Path

    def checkpoint(self, fold: Path, seed: int) -> Path:
        return self.folder / f"{fold.name}-seed-{seed}.lens"

    def models(self, seed: int) -> Iterator[engine.Model]:
        return (engine.load(self.checkpoint(fold, seed)) for fold in self.folds)


def table(runs: Runs) -> None:
    """Over several folds, each relation counts once. Over one, each query does, as in the papers."""
    protocols = [(SHOTS, None)] if len(runs.folds) > 1 else [(3, CAP), (SHOTS, None)]
    by_seed = defaultdict(list)
    for seed in runs.seeds:
        for fold in runs.folds:
            if not (out := runs.checkpoint(fold, seed)).exists():
                train("fsrl", fold, out, f"--seed={seed}")
        for shots, cap in protocols:
            found = [engine.evaluate(model, shots=shots, max_candidates=cap) for model in runs.models(seed)]
            cases = [each.results for own in found for each in (own.by_relation if found[1:] else [own])]
            for ranker in cases[0]:
                means = np.mean([[case[ranker][name] for name in METRICS] for case in cases], axis=0)
                by_seed[shots, cap, ranker].append(means)
                show_row(f"Seed {seed}, {shots}-shot, {len(cases)} in the mean, {ranker}", means)
    click.echo("\nMean MRR, Hits@1 and Hits@10, then the lowest and the highest MRR")
    for (shots, cap, ranker), rows in by_seed.items():
        figures = np.array(rows)
        name = f"{shots}-shot, {cap or 'all'} candidates, {ranker}"
        show_row(name, [*figures.mean(0), figures[:, 0].min(), figures[:, 0].max()])


def tasks_read(runs: Runs) -> None:
    table(Runs([write_with_tasks_read(runs.folds[0], runs.folder)], runs.seeds, runs.folder))


def confidence(runs: Runs) -> None:
    """The calibration's own protocol, on the test relations."""
    random = np.random.default_rng(0)
    show_bands(
        (predictor, HeldOutRelations(predictor.graph).episodes(Part.TEST, EPISODES_JUDGED, random)[0])
        for predictor in map(completer, runs.models(runs.seeds[0]))
    )


def teacher(runs: Runs) -> None:
    simulated.show([completer(model) for model in runs.models(runs.seeds[0])])


def curve(runs: Runs) -> None:
    model = next(runs.models(runs.seeds[0]))
    click.echo("\nMRR by K, at most 1,000 candidates: combined, fsrl, evidence, baseline")
    for shots in CURVE:
        results = engine.evaluate(model, shots=shots, max_candidates=CAP).results
        show_row(shots, (metrics["mrr"] for metrics in results.values()))


def ablations(runs: Runs) -> None:
    for change in ("decoder=true", *ABLATIONS):
        # Only FSRL's own figure is wanted, so the evidence is hardly trained.
        options = ["--preset=quick", "--set=evidence_episodes=1", f"--set={change}"]
        results = train("fsrl", runs.folds[0], runs.folder / "ablated.lens", *options).results["fsrl"]
        show_row(change, (results["mrr"], results["hits@10"]))


def names(runs: Runs) -> None:
    for change in ("read_names=true", "read_names=false"):
        show(train("fsrl", runs.folds[0], runs.folder / "names.lens", "--preset=quick", f"--set={change}"))


PARTS = {
    part.__name__.replace("_", "-"): part
    for part in (table, tasks_read, confidence, teacher, curve, ablations, names)
}


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--seeds", default=3, help="How many. A checkpoint that FOLDER holds is not trained again.")
@keep_option
def main(data: Path, parts: tuple[str, ...], seeds: int, keep: Path | None) -> None:
    with checkpoint_folder(keep) as folder:
        folds = [data] if (data / "path_graph").exists() else write_folds(data, folder)
        for part in parts or ("table",):
            PARTS[part](Runs(folds, range(seeds), folder))


if __name__ == "__main__":
    main()
