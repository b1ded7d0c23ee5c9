"""Link prediction on a benchmark folder, such as FB15k-237's.

    python -m benchmarks.links DATA [--preset P] [--keep FOLDER] [table] [speed] [confidence] [ablations]

With no part named, it prints the table, which wants an idle machine. `speed` and `confidence` use the
checkpoint that `table` has left in FOLDER.
"""

import statistics
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
import numpy as np

from linklens import engine
from linklens.engine.completion.hold_out import fact_batches
from linklens.engine.completion.predictor import CompletionPredictor
from linklens.engine.graph.edges import directed
from linklens.engine.graph.graph import Part
from linklens.engine.graph.view import GraphView
from linklens.engine.model import linker

from .confidence import show_bands
from .running import checkpoint_folder, keep_option, seconds_of, show, show_row, train

ABLATIONS = ("two_hop=0", "edge_relations=false", "attention=false")
QUERIES, RELATIONS = 100, 5
QUESTIONS_JUDGED = 1000


def table(data: Path, out: Path, preset: str) -> None:
    show(train("kbgat", data, out, f"--preset={preset}"))


def speed(_: Path, out: Path, __: str) -> None:
    """The questions are random test facts', so most bring a relation that no cache holds."""
    model, predictor = _load(out)
    entities, relations = predictor.graph.entities.ids, predictor.graph.relations.ids
    facts = np.random.default_rng(0).permutation(predictor.graph.part(Part.TEST))
    named = [(entities[head], relations[relation], entities[tail]) for head, relation, tail in facts]

    def measure(what: str, count: int, ask: Callable[[str, str, str], object]) -> None:
        times = [1000 * seconds_of(partial(ask, *named.pop())) for _ in range(count)]
        click.echo(f"| {what} | {statistics.median(times):,.0f} ms | {max(times):,.0f} ms | {count} |")

    click.echo("\nMedian, slowest, calls")
    for what, count in (("The first answer", 1), ("Tails", QUERIES)):
        measure(what, count, lambda head, relation, _: engine.complete(model, head=head, relation=relation))
    measure("Heads", QUERIES, lambda _, relation, tail: engine.complete(model, tail=tail, relation=relation))
    measure("The relation", RELATIONS, lambda head, _, tail: engine.complete(model, head=head, tail=tail))
    measure("Discover", RELATIONS, lambda _, relation, __: engine.discover(model, relation=relation))


def confidence(_: Path, out: Path, __: str) -> None:
    """The calibration's own protocol, on the test part: how often suggestions in each band are test facts."""
    predictor = _load(out)[1]
    graph = predictor.graph
    test = directed(graph.part(Part.TEST))
    questions, question_of = np.unique(test[:, :2], axis=0, return_inverse=True)
    asked = test[np.random.default_rng(0).permutation(len(questions))[question_of] < QUESTIONS_JUDGED]
    for validation_facts, known in (("are misses", [Part.TRAIN, Part.TEST]), ("are not judged", list(Part))):
        click.echo(f"\nValidation facts {validation_facts}.")
        show_bands([(predictor, fact_batches(asked, GraphView.of(graph, *known)))])


def ablations(data: Path, out: Path, preset: str) -> None:
    for change in ("attention=true", *ABLATIONS):
        # Only KBGAT's own figure is wanted, so the other scorers are left out or hardly trained.
        options = [
            f"--preset={preset}",
            "--set=pathnet=false",
            "--set=rule_walks=1",
            "--set=evidence_questions=1",
            f"--set={change}",
        ]
        results = train("kbgat", data, out.with_stem("ablated"), *options).results["kbgat"]
        show_row(change, (results["mrr"], results["hits@1"]))


def _load(path: Path) -> tuple[engine.Model, CompletionPredictor]:
    model = engine.load(path)
    return model, linker(model, "This benchmark")


PARTS = {part.__name__: part for part in (table, speed, confidence, ablations)}


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--preset", default="default")
@keep_option
def main(data: Path, parts: tuple[str, ...], preset: str, keep: Path | None) -> None:
    with checkpoint_folder(keep) as folder:
        for part in parts or ("table",):
            PARTS[part](data, folder / f"{data.name}-{preset}.lens", preset)


if __name__ == "__main__":
    main()
