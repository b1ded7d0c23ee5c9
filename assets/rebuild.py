"""Rebuild the demo: `make demo`, or `python -m linklens.assets.rebuild [world] [kbgat] [fsrl] [nmn]`.

It needs Debian's unicode-cldr-core and the `rebuild-demo` extra, and downloads LaBSE once.
"""

from pathlib import Path

import click

from linklens.app.cli.output import trained
from linklens.engine.api.training import Plan, train_model
from linklens.engine.io.sources import Sources
from linklens.engine.training.progress import TerminalReporter

from .sources.world import build_world

ASSETS = Path(__file__).parent
WORLD = ASSETS / "world"
PARTS = ("world", "kbgat", "fsrl", "nmn")
NMN_SETTINGS = {"names": "multilingual", "dim": 192}  # narrow, to keep the package small
SEEDS = {"fsrl": 13}  # the first that trains on official and spoken languages, which the examples are about
SAMPLING_NOTE = (
    "The names are CLDR's real Chinese and English ones. Both graphs come from the same facts: the "
    "difference between them, and the entities without a partner, are made by sampling."
)


def train(model: str) -> None:
    out = ASSETS / "checkpoints" / f"{model}.lens"
    data, dataset, note, settings = WORLD / "facts.tsv", "world", "", {}
    if model == "nmn":
        data, dataset, note, settings = WORLD / "zh-en", "world-zh-en", SAMPLING_NOTE, NMN_SETTINGS
    plan = Plan(model, settings=settings, seed=SEEDS.get(model, 0), dataset=dataset, note=note)
    trained(train_model(plan, Sources.of([data]), out, False, TerminalReporter()).summary, str(out))


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
def main(parts: tuple[str, ...]) -> None:
    for part in parts or PARTS:
        if part == "world":
            build_world(WORLD)
        else:
            train(part)


if __name__ == "__main__":
    main()
