"""Entity alignment on DBP15K and SRPRS.

    python -m benchmarks.alignment DATA [--keep FOLDER] [PART ...]

DATA holds dbp15k-zh-en, dbp15k-fr-en and srprs-en-fr. With no part named it runs them all, which takes
about an hour of an idle machine. `parts` and `speed` use the checkpoint that `zh-en` has left in FOLDER.
"""

import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path

import click
import numpy as np
import pandas as pd

from linklens import engine
from linklens.engine.alignment.evaluate import reliability
from linklens.engine.alignment.predictor import AlignmentPredictor
from linklens.engine.graph.graph import Part
from linklens.engine.model import aligner, predictor_of

from .running import checkpoint_folder, keep_option, show, show_row, train
from .variants import with_fewer_triples, without_some_targets

ZH_EN, QUICK = "dbp15k-zh-en", "--preset=quick"
ABLATIONS = (
    "matching=true",
    "matching=false",
    "beta=0",
    "learned_sampling=false",
    "sample_size=2",
    "sample_size=10",
)
DEGREE_GAPS = (0, 3, 10, 20, 30, 10**6)
CONFIDENCE_BANDS = (0, 0.1, 0.5, 0.9, 1.01)
QUERIES = 100


def row(name: str, *options: str, data: Path, out: Path) -> None:
    show(train("nmn", data / name, out, *options))


def sparse(data: Path, out: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        copy = with_fewer_triples(data / ZH_EN, Path(scratch) / "sparse", 0.74)
        show(train("nmn", copy, out, QUICK))


def open_setting(data: Path, out: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        sources = without_some_targets(data / ZH_EN, Path(scratch) / "open", 0.25)
        true_pairs = train("nmn", Path(scratch) / "open", out).protocol.queries
    model = engine.load(out)
    click.echo(f"{len(sources):,} test sources, {true_pairs:,} with a partner")
    for ranker in predictor_of(model).ranker_names:
        best = engine.align(model, ranker=ranker).to_frame()
        best = best[best.source.isin(sources)]
        click.echo(f"{ranker}: {reliability(best.confidence.to_numpy(), best.known.to_numpy(), true_pairs)}")
        for low, high in pairwise(CONFIDENCE_BANDS):
            band = best[best.confidence.between(low, high, "left")]
            show_row(f"{low} to {high} ({len(band):,})", (band.confidence.mean(), band.known.mean()))
        pair = _load(out).pair
        lacks = ~best.source.isin([pair.source.entities.ids[source] for source in pair.links[:, 0]])
        said = best.no_counterpart > 0.5
        show_row("no counterpart: precision, recall", (lacks[said].mean(), said[lacks].mean()))


def ablations(data: Path, out: Path) -> None:
    """NMN's Hits@1, in all and by how much the two entities' numbers of neighbours differ."""
    for change in ABLATIONS:
        # Self-training does not touch NMN, so it is left out.
        show(train("nmn", data / ZH_EN, out, QUICK, "--set=rounds=0", f"--set={change}"))
        if change.startswith("matching"):
            predictor = _load(out)
            test, structure = predictor.pair.joint(Part.TEST), predictor.nmn.structure
            hit = predictor.usual_ranks("nmn", test).cpu().numpy() == 1
            gap = np.ptp(structure.degree[test], axis=1)
            for low, high in pairwise(DEGREE_GAPS):
                band = (gap >= low) & (gap < high)
                show_row(f"{low} to {high - 1} ({band.sum():,})", [hit[band].mean()])


def parts(data: Path, out: Path) -> None:
    """Hits@1 of `combined` among all targets, with one part of its score left out at a time."""
    path = out.with_stem("zh-en")
    pair, matches = _load(path).pair, engine.align(engine.load(path), top=0).to_frame()
    matches = matches[matches.source.isin([pair.source.entities.ids[s] for s in pair.part(Part.TEST)[:, 0]])]
    terms = pd.DataFrame(matches.score_parts.tolist(), matches.index)
    for name in terms:
        best = (matches.score - terms[name]).groupby(matches.source).idxmax()
        show_row(f"without {name}", [matches.known[best].mean()])


def speed(data: Path, out: Path) -> None:
    path = out.with_stem("zh-en")
    began = time.perf_counter()
    model = engine.load(path)
    best = engine.align(model).matches
    click.echo(f"Loading, and all {len(best):,} best matches: {time.perf_counter() - began:.1f} s")
    for ranker in predictor_of(model).ranker_names:
        times = []
        for match in best[:QUERIES]:
            began = time.perf_counter()
            engine.align(model, source=match.source, top=5, ranker=ranker)
            times.append(1000 * (time.perf_counter() - began))
        click.echo(f"One source by {ranker}: {statistics.median(times):.0f} ms, median")


def _load(path: Path) -> AlignmentPredictor:
    return aligner(engine.load(path))


PARTS: dict[str, Callable[..., None]] = {
    "zh-en": partial(row, ZH_EN),
    "fr-en": partial(row, "dbp15k-fr-en"),
    "multilingual": partial(row, ZH_EN, "--set=names=multilingual"),
    "no-names": partial(row, ZH_EN, "--set=names=none"),
    "open": open_setting,
    "srprs": partial(row, "srprs-en-fr", QUICK),
    "sparse": sparse,
    "no-seeds": partial(row, ZH_EN, QUICK, "--set=seeds=false"),
    "ablations": ablations,
    "parts": parts,
    "speed": speed,
}


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("names", metavar="[PART]...", nargs=-1, type=click.Choice(list(PARTS)))
@keep_option
def main(data: Path, names: tuple[str, ...], keep: Path | None) -> None:
    with checkpoint_folder(keep) as folder:
        for name in names or PARTS:
            PARTS[name](data=data, out=folder / f"{name}.lens")


if __name__ == "__main__":
    main()
