"""New entities, wrong facts and claims.

python -m benchmarks.changes unseen DATA/fb237-v2 DATA/fb237-v2-unseen
python -m benchmarks.changes planted DATA/flights/relationships.csv --nodes DATA/flights/nodes.csv
python -m benchmarks.changes claims DATA/codex-m
python -m benchmarks.changes retraining DATA/fb237-v2
python -m benchmarks.changes speed runs/fb15k-237-default.lens
"""

import statistics
import tempfile
from functools import partial
from itertools import pairwise
from pathlib import Path

import click
import numpy as np
import pandas as pd

from linklens import engine
from linklens.engine.io.layouts import read_dataset
from linklens.engine.io.sources import Sources

from .running import measured, seconds_of, show, show_row

COLUMNS = ["head", "relation", "tail"]
BANDS = (0, 0.5, 0.9, 0.99, 1)
ADDED_FACTS, ENTITIES_SHOWN = 1000, 30
path_type = click.Path(exists=True, path_type=Path)
preset_option = click.option("--preset", default="default")


@click.group()
def main() -> None:
    pass


@main.command()
@click.argument("data", type=path_type)
@click.argument("twin", type=path_type)
@preset_option
def unseen(data: Path, twin: Path, preset: str) -> None:
    """Train on DATA, read TWIN's training facts without learning, and ask for its other facts."""
    model = engine.train("kbgat", data, preset=preset)
    click.echo(f"{model.summary.training_seconds:.0f} s of training")
    asked = pd.concat([_facts(twin / "valid.txt"), _facts(twin / "test.txt")])
    show(engine.evaluate(engine.update(model, twin / "train.txt"), test=asked))


@main.command()
@click.argument("data", type=path_type)
@click.option("--nodes", type=path_type, multiple=True)
@click.option("--seed", default=0)
@preset_option
def planted(data: Path, nodes: tuple[Path, ...], seed: int, preset: str) -> None:
    """Give one fact in a hundred the tail of another fact of its relation, then train and check."""
    graph, random = (
        read_dataset(Sources.of([data], nodes=nodes)).graph_for("kbgat"),
        np.random.default_rng(seed),
    )
    facts = [graph.ids_of(*fact) for fact in graph.facts.tolist()]
    true, errors = set(facts), set()
    for at in random.permutation(len(facts))[: len(facts) // 100]:
        head, relation, _ = graph.facts[at]
        tails = random.permutation(graph.facts[graph.where(relation=relation), 2])
        others = (graph.ids_of(head, relation, tail) for tail in tails if tail != head)
        facts[at] = next(fact for fact in others if fact not in true)
        errors.add(facts[at])
    model = engine.train("kbgat", pd.DataFrame(facts, columns=COLUMNS), nodes=nodes, preset=preset)
    rows = engine.check(model, top=0).facts
    is_planted = np.array([(row.head, row.relation, row.tail) in errors for row in rows])
    click.echo(f"{len(errors)} errors among {len(rows):,} facts")
    show_row("Share of them in the most doubted 5%", [is_planted[: len(rows) // 20].sum() / len(errors)])
    show_row("Share of the most doubted 1% that are planted", [is_planted[: len(rows) // 100].mean()])
    confidence = np.array([row.confidence for row in rows])
    click.echo("Band (facts): mean confidence, share not planted")
    for low, high in pairwise(BANDS):
        if (band := (confidence > low) & (confidence <= high)).any():
            show_row(
                f"{low} to {high} ({band.sum():,})", (confidence[band].mean(), 1 - is_planted[band].mean())
            )


@main.command()
@click.argument("data", type=path_type)
@preset_option
def claims(data: Path, preset: str) -> None:
    """Tell test facts from verified false ones, by each relation's best threshold on the validation ones."""
    model = engine.train("kbgat", data, preset=preset)
    valid, test = (_judged(model, data, part) for part in ("valid", "test"))
    overall = _threshold(valid)
    by_relation = {relation: _threshold(own) for relation, own in valid.groupby("relation")}
    ways = {
        "0.5": 0.5,
        "One threshold": overall,
        "One for each relation": test.relation.map(by_relation).fillna(overall),
    }
    click.echo(f"{len(test):,} test claims")
    for name, threshold in ways.items():
        show_row(name, [((test.confidence > threshold) == test.is_true).mean()])


@main.command()
@click.argument("data", type=path_type)
@preset_option
def retraining(data: Path, preset: str) -> None:
    """Train on a share of the training facts, and update with the rest. The test is the same for all."""
    facts, test = _facts(data / "train.txt").sample(frac=1, random_state=0), _facts(data / "test.txt")
    click.echo("Share trained on: MRR as trained, and after the update")
    for share in (1, 0.9, 0.5):
        model = engine.train("kbgat", facts[: round(share * len(facts))], preset=preset)
        both = model, engine.update(model, facts)
        show_row(share, [engine.evaluate(each, test=test).results["combined"]["mrr"] for each in both])


@main.command()
@click.argument("checkpoint", type=path_type)
def speed(checkpoint: Path) -> None:
    """The two commands are timed from start to exit, and an entity with the model loaded."""
    model = engine.load(checkpoint)
    facts = model.facts.query("part == 'train'")[COLUMNS]
    more = facts.sample(ADDED_FACTS, random_state=0)
    more["head"] = [f"new {at // 5}" for at in range(len(more))]
    with tempfile.TemporaryDirectory() as folder:
        more.to_csv(file := Path(folder, "more.csv"), index=False)
        seconds = measured("update", str(checkpoint), str(file), "--add", "--out", f"{folder}/new.lens")[1]
    click.echo(f"update, with {ADDED_FACTS:,} facts: {seconds:.1f} s")
    hub, usual = facts["tail"].mode()[0], facts["head"].sample(ENTITIES_SHOWN, random_state=0)
    first, *times, of_hub = (seconds_of(partial(engine.show, model, entity)) for entity in [*usual, hub])
    click.echo(
        f"show: the first {first:.2f} s, median {statistics.median(times):.2f} s, slowest {max(times):.2f} s"
    )
    click.echo(f"show, for the largest hub: {of_hub:.2f} s")
    result, seconds, gigabytes = measured("check", str(checkpoint))
    click.echo(f"check, of {result['checked']:,} facts: {seconds:.0f} s, {gigabytes:.1f} GB")


def _facts(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", names=COLUMNS, dtype=str, keep_default_na=False)


def _judged(model: engine.Model, data: Path, part: str) -> pd.DataFrame:
    files = {True: data / f"{part}.txt", False: data / f"{part}_negatives.txt"}
    return pd.concat(
        engine.check(model, _facts(file)).to_frame().assign(is_true=truth) for truth, file in files.items()
    )


def _threshold(judged: pd.DataFrame) -> float:
    """The confidence above which calling a claim true is right most often."""
    ordered = judged.sort_values("confidence")
    gained = np.append(0, np.where(ordered.is_true, -1, 1).cumsum())
    bounds = np.concatenate([[0], ordered.confidence, [1]])
    return float(bounds[gained.argmax() : gained.argmax() + 2].mean())


if __name__ == "__main__":
    main()
