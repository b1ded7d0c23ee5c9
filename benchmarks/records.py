"""Matching record tables and ontologies from their published files, and reading a million records.

    python -m benchmarks.records DATA [abt-buy dblp-acm amazon-google anatomy million]

DATA holds a folder for each set. A table's folder has the two tables, gold.csv and seeds.csv; Anatomy's has
mouse.owl, human.owl and reference.rdf. Matches count from a confidence of a half, and the seeds' sources are
left out.
"""

import tempfile
from pathlib import Path

import click

from linklens import engine
from linklens.engine.io.mappings import read_decisions
from linklens.engine.io.reader import Reader
from linklens.engine.model import aligner

from . import generated
from .running import checkpoint_folder, keep_option, measured

# Each set's two graphs, its true pairs, and its seeds.
SETS = {
    "abt-buy": ("abt.csv", "buy.csv", "gold.csv", "seeds.csv"),
    "dblp-acm": ("dblp.csv", "acm.csv", "gold.csv", "seeds.csv"),
    "amazon-google": ("amazon.csv", "google.csv", "gold.csv", "seeds.csv"),
    "anatomy": ("mouse.owl", "human.owl", "reference.rdf", ""),
}
MILLION = 1_000_000
CONFIDENT = 0.5


def matching(folder: Path, out: Path, seed: int) -> None:
    left, right, gold, seeds = SETS[folder.name]
    links = ["--links", str(folder / seeds)] if seeds else []
    _, seconds, gigabytes = measured(
        "train",
        "nmn",
        str(folder / left),
        str(folder / right),
        *links,
        "--seed",
        str(seed),
        "--out",
        str(out),
    )
    model = engine.load(out)
    given = {source for source, _ in _pairs(model, folder / seeds)} if seeds else set()
    true = {pair for pair in _pairs(model, folder / gold) if pair[0] not in given}
    for ranker in aligner(model).ranker_names:
        matches = engine.align(model, ranker=ranker).matches
        found = {(m.source, m.target) for m in matches if m.confidence >= CONFIDENT and m.source not in given}
        hits = len(found & true)
        figures = hits / max(len(found), 1), hits / len(true), 2 * hits / (len(found) + len(true))
        cells = " | ".join(f"{figure:.3f}" for figure in figures)
        click.echo(f"| {folder.name} | {ranker} | {cells} | {seconds:.0f} s | {gigabytes:.1f} GB |")


def million() -> None:
    with tempfile.TemporaryDirectory() as folder:
        table = generated.write_records(Path(folder, "records.csv"), MILLION)
        report, seconds, gigabytes = measured("inspect", str(table))
        click.echo(", ".join(f"{column['column']}: {column['role']}" for column in report["columns"]))
        click.echo(
            f"| {table.stat().st_size / 2**20:.0f} MB, {report['entities']:,} entities, "
            f"{report['triples']:,} facts | {seconds:.0f} s | {gigabytes:.1f} GB |"
        )


def _pairs(model: engine.Model, file: Path) -> set[tuple[str, str | None]]:
    pair, reader = aligner(model).pair, Reader()
    decisions = read_decisions(reader, file, (pair.sources, pair.targets)).decisions
    if reader.skipped:
        raise click.ClickException(f"Line {reader.skipped[0].line} of {file}: {reader.skipped[0].reason}.")
    return {(decision.source, decision.target) for _, decision in decisions}


@click.command()
@click.argument("data", type=click.Path(path_type=Path))
@click.argument("parts", nargs=-1, type=click.Choice([*SETS, "million"]))
@click.option("--seed", default=0)
@keep_option
def main(data: Path, parts: tuple[str, ...], seed: int, keep: Path | None) -> None:
    with checkpoint_folder(keep) as folder:
        for part in parts or [*SETS, "million"]:
            if part == "million":
                million()
            else:
                matching(data / part, folder / f"{part}.lens", seed)


if __name__ == "__main__":
    main()
