"""Link prediction on a benchmark folder, such as FB15k-237's.

    python -m benchmarks.links DATA [--preset P] [--keep FOLDER] [table] [confidence] [ablations]

With no part named, it prints the table, which wants an idle machine. `confidence` uses the
checkpoint that `table` has left in FOLDER.
"""

from pathlib import Path

import click
import numpy as np

from linklens import engine
from linklens.engine.completion.hold_out import fact_batches
from linklens.engine.graph.edges import directed
from linklens.engine.graph.graph import Part
from linklens.engine.graph.view import GraphView
from linklens.engine.model import linker

from .confidence import show_bands
from .running import checkpoint_folder, keep_option, show, show_row, train

ABLATIONS = ("two_hop=0", "edge_relations=false", "attention=false")
QUESTIONS_JUDGED = 1000


def table(data: Path, out: Path, preset: str) -> None:
    show(train("kbgat", data, out, f"--preset={preset}"))


def confidence(_: Path, out: Path, __: str) -> None:
    """The calibration's own protocol, on the test part: how often suggestions in each band are test facts."""
    predictor = linker(engine.load(out), "This benchmark")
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


PARTS = {part.__name__: part for part in (table, confidence, ablations)}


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
