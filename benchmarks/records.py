"""Matching record tables and ontologies from their published files, and generated records at scale.

    python -m benchmarks.records DATA [table meanings cards splink large million] [--only SET]

DATA holds a folder for each set. A table's folder has the two tables, gold.csv and seeds.csv; Anatomy's has
mouse.owl, human.owl and reference.rdf. Matches are scored by `evaluate --test`. `meanings` needs the `names`
extra, and `splink` installs Splink in a temporary environment.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
import pandas as pd

from linklens import engine
from linklens.engine.alignment.evaluate import PROPOSED, precision_and_recall
from linklens.engine.alignment.pairs import are_among
from linklens.engine.graph.decision import Decision
from linklens.engine.graph.edges import NONE
from linklens.engine.graph.graph import Numbers
from linklens.engine.io.links import read_gold
from linklens.engine.model import aligner
from linklens.engine.review import queues
from linklens.engine.review.rescoring import Workbench
from linklens.engine.store.database import workspace_database
from linklens.engine.store.decision_log import DecisionLog

from . import generated
from .running import checkpoint_folder, keep_option, measured, show_row

# Each set's two graphs, its true pairs, and its seeds.
SETS = {
    "abt-buy": ("abt.csv", "buy.csv", "gold.csv", "seeds.csv"),
    "dblp-acm": ("dblp.csv", "acm.csv", "gold.csv", "seeds.csv"),
    "amazon-google": ("amazon.csv", "google.csv", "gold.csv", "seeds.csv"),
    "anatomy": ("mouse.owl", "human.owl", "reference.rdf", ""),
}
FEW_SEEDS = CARDS = 20
LARGE, MILLION = 100_000, 1_000_000
SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SPLINK = "splink==5.0.0"


class Run(NamedTuple):
    folders: Sequence[Path]  # of the sets
    out: Path
    seed: int

    def score(self, name: str, left: Path, right: Path, gold: Path, *options: str) -> Path:
        """Train, and show each ranker's precision, recall, F1 and calibration error."""
        out = self.out / f"{name}.lens"
        arguments = str(left), str(right), *options, "--seed", str(self.seed), "--out", str(out)
        _, seconds, gigabytes = measured("train", "nmn", *arguments)
        click.echo(f"\n{name}: {seconds:.0f} s, {gigabytes:.1f} GB")
        for ranker, figures in engine.evaluate(engine.load(out), test=gold).results.items():
            show_row(ranker, figures.values())
        return out

    def score_set(self, folder: Path, variant: str, *options: str) -> Path:
        left, right, gold, _ = SETS[folder.name]
        return self.score(f"{folder.name}-{variant}", folder / left, folder / right, folder / gold, *options)


def table(run: Run) -> None:
    for folder in run.folders:
        if seeds := SETS[folder.name][3]:
            run.score_set(folder, "seeds", "--links", str(folder / seeds))
            few = run.out / f"{folder.name}-few-seeds.csv"
            pd.read_csv(folder / seeds).sample(FEW_SEEDS, random_state=run.seed).to_csv(few, index=False)
            run.score_set(folder, "few", "--links", str(few))
        run.score_set(folder, "none")


def meanings(run: Run) -> None:
    for folder in run.folders:
        run.score_set(folder, "meanings", "--set", "names=multilingual", "--set", f"encoder={SMALL_ENCODER}")


def cards(run: Run) -> None:
    """A simulated curator who knows the true pairs decides the queue's first cards, and retrains."""
    for folder in run.folders:
        if not (before := run.out / f"{folder.name}-none.lens").exists():
            run.score_set(folder, "none")
        model, gold = engine.load(before), folder / SETS[folder.name][2]
        bench = Workbench(aligner(model), "combined")
        true = read_gold(bench.pair, gold, None, "")[0]
        with tempfile.TemporaryDirectory() as workspace:
            os.environ["LINKLENS_WORKSPACE"] = workspace
            log, errors = DecisionLog(workspace_database(), model.summary.dataset), 0
            for _ in range(CARDS):
                board = bench.under(log.state())
                source = queues.likely_wrong(board)[0]
                partners = true[true[:, 0] == source, 1]
                errors += board.proposals[source] not in (partners if len(partners) else [NONE])
                log.review("", _verdicts(bench, source, board.proposals[source], partners), {})
            after = Path(workspace, "curated.lens")
            _, seconds, _ = measured("decisions", "retrain", str(before), "--out", str(after))
            retrained = Workbench(aligner(engine.load(after)), "combined")
            f1s = []
            for board in (bench.untouched, bench.under(log.state()), retrained.under(log.state())):
                found = np.column_stack([bench.sources, board.proposals])
                is_found = board.decided.undecided & (board.confidence >= PROPOSED)
                found = np.concatenate([found[is_found], board.decided.held])
                f1s.append(precision_and_recall(np.ones(len(found)), are_among(found, true), len(true))["f1"])
        partner = np.full(len(bench.sources), NONE)
        partner[true[:, 0]] = true[:, 1]
        by_chance = CARDS * (bench.untouched.proposals != partner).mean()
        click.echo(
            f"\n{folder.name}: {errors} errors met, {by_chance:.1f} by chance; retrained in {seconds:.0f} s"
        )
        show_row("F1 before, after the cards, and after retraining", f1s)


def _verdicts(bench: Workbench, source: int, proposal: int, partners: Numbers) -> list[Decision]:
    ids = bench.pair.joint_names[0]
    if not len(partners):
        return [Decision(ids[source], None, "no counterpart")]
    if proposal in partners:
        return [Decision(ids[source], ids[proposal], "accepted")]
    wrong = [] if proposal == NONE else [Decision(ids[source], ids[proposal], "rejected")]
    return [*wrong, Decision(ids[source], ids[partners[0]], "accepted")]


def splink(run: Run) -> None:
    """Without seeds, as Splink trains. Its matches are scored as they are, and made one to one."""
    folder = run.folders[0].with_name("dblp-acm")
    with tempfile.TemporaryDirectory() as scratch:
        python, out = Path(scratch, "bin", "python"), Path(scratch, "matches.csv")
        subprocess.run([sys.executable, "-m", "venv", scratch], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", SPLINK, "pandas"], check=True)
        began = time.monotonic()
        subprocess.run(
            [python, "-I", Path(__file__).with_name("splink_dblp_acm.py"), folder, out], check=True
        )
        click.echo(f"\n{SPLINK} on {folder.name}: {time.monotonic() - began:.0f} s")
        found = pd.read_csv(out).sort_values("weight", ascending=False)
    true, taken, kept = pd.read_csv(folder / "gold.csv").to_numpy(), set[tuple[int, int]](), []
    for pair in found[["source", "target"]].to_numpy():
        if taken.isdisjoint(enumerate(pair)):
            taken.update(enumerate(pair))
            kept.append(pair)
    for name, pairs in {
        "as they are": found[["source", "target"]].to_numpy(),
        "one to one": np.array(kept),
    }.items():
        show_row(name, precision_and_recall(np.ones(len(pairs)), are_among(pairs, true), len(true)).values())


def large(run: Run) -> None:
    with tempfile.TemporaryDirectory() as folder:
        run.score("large", *generated.write_two_catalogues(Path(folder), LARGE))


def million(_: Run) -> None:
    with tempfile.TemporaryDirectory() as folder:
        table = generated.write_records(Path(folder, "records.csv"), MILLION)
        report, seconds, gigabytes = measured("inspect", str(table))
        click.echo(", ".join(f"{column['column']}: {column['role']}" for column in report["columns"]))
        click.echo(
            f"| {table.stat().st_size / 2**20:.0f} MB, {report['entities']:,} entities, "
            f"{report['triples']:,} facts | {seconds:.0f} s | {gigabytes:.1f} GB |"
        )


PARTS: dict[str, Callable[[Run], None]] = {
    part.__name__: part for part in (table, meanings, cards, splink, large, million)
}


@click.command()
@click.argument("data", type=click.Path(path_type=Path))
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--only", multiple=True, type=click.Choice(list(SETS)), help="One of the sets. Repeats.")
@click.option("--seed", default=0)
@keep_option
def main(data: Path, parts: tuple[str, ...], only: tuple[str, ...], seed: int, keep: Path | None) -> None:
    with checkpoint_folder(keep) as folder:
        for part in parts or PARTS:
            PARTS[part](Run([data / name for name in only or SETS], folder, seed))


if __name__ == "__main__":
    main()
