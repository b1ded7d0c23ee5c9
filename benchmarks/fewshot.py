"""Few-shot completion on a benchmark folder such as NELL-One's.

    python -m benchmarks.fewshot DATA [--keep FOLDER] [table] [speed] [curve] [ablations] [names]

With no part named, it prints the table and the speed, which want an idle machine. `speed` and `curve` use
the checkpoint that `table` has left in FOLDER.
"""

import statistics
from pathlib import Path

import click
import numpy as np

from linklens import engine
from linklens.engine.graph.graph import Part
from linklens.engine.model import completer

from .running import checkpoint_folder, keep_option, seconds_of, show, show_row, train

SHOTS = 5
CURVE = (1, 2, 3, 5, 10, 20)
ABLATIONS = (
    "neighbour_attention=false",
    "autoencoder=false",
    "reference_attention=false",
    "decoder=false",
    "matching_steps=0",
)


def table(data: Path, out: Path) -> None:
    show(train("fsrl", data, out))
    model = engine.load(out)
    show(engine.evaluate(model, max_candidates=1000))
    show(engine.evaluate(model, shots=SHOTS))


def speed(_: Path, out: Path) -> None:
    """Every call brings references that the model has not seen, so none is answered from a cache."""
    model, random = engine.load(out), np.random.default_rng(0)
    graph = completer(model).graph
    facts, ids = graph.part(Part.TEST), graph.entities.ids

    def seconds(relation: int, top: int) -> float:
        drawn = random.permutation(facts[facts[:, 1] == relation])[: SHOTS + 1]
        (head, _), *references = [(ids[h], ids[t]) for h, _, t in drawn]
        return seconds_of(lambda: engine.complete(model, head=head, references=references, top=top))

    click.echo(f"\nThe first answer after loading: {seconds(int(facts[0, 1]), 10):.2f} s")
    for top in (10, len(ids)):
        times = [seconds(relation, top) for relation in np.unique(facts[:, 1]).repeat(3).tolist()]
        click.echo(
            f"All entities ranked and {top:,} returned: "
            f"median {statistics.median(times):.2f} s, slowest {max(times):.2f} s, of {len(times)} calls"
        )


def curve(_: Path, out: Path) -> None:
    model = engine.load(out)
    click.echo("\nMRR by K, at most 1,000 candidates: combined, fsrl, evidence, baseline")
    for shots in CURVE:
        results = engine.evaluate(model, shots=shots, max_candidates=1000).results
        show_row(shots, (metrics["mrr"] for metrics in results.values()))


def ablations(data: Path, out: Path) -> None:
    for change in ("decoder=true", *ABLATIONS):
        # Only FSRL's own figure is wanted, so the evidence is hardly trained.
        options = ["--preset=quick", "--set=evidence_episodes=1", f"--set={change}"]
        results = train("fsrl", data, out.with_stem("ablated"), *options).results["fsrl"]
        show_row(change, (results["mrr"], results["hits@10"]))


def names(data: Path, out: Path) -> None:
    for change in ("read_names=true", "read_names=false"):
        show(train("fsrl", data, out.with_stem("names"), "--preset=quick", f"--set={change}"))


PARTS = {part.__name__: part for part in (table, speed, curve, ablations, names)}


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@keep_option
def main(data: Path, parts: tuple[str, ...], keep: Path | None) -> None:
    with checkpoint_folder(keep) as folder:
        for part in parts or ("table", "speed"):
            PARTS[part](data, folder / "fewshot.lens")


if __name__ == "__main__":
    main()
