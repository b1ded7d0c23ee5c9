"""Rebuild the demo: `make demo`, or `python -m linklens.assets.rebuild [PART]...`.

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
PARTS = ("world", "kbgat", "fsrl", "nmn", "records")
NMN_SETTINGS = {"names": "multilingual", "dim": 192}  # narrow, to keep the package small
RECORD_SETTINGS = {"dim": 64}
RECORDS_NOTE = "The World Factbook's countries against those of Unicode CLDR, matched without any known pair."
SEEDS = {"fsrl": 13}  # the first that trains on official and spoken languages, which the examples are about
SAMPLING_NOTE = (
    "The names are CLDR's real Chinese and English ones. Both graphs come from the same facts: the "
    "difference between them, and the entities without a partner, are made by sampling."
)


def train(part: str) -> None:
    out = ASSETS / "checkpoints" / f"{part}.lens"
    if part == "nmn":
        plan = Plan("nmn", settings=NMN_SETTINGS, dataset="world-zh-en", note=SAMPLING_NOTE)
        sources = Sources.of([WORLD / "zh-en"])
    elif part == "records":
        plan = Plan("nmn", settings=RECORD_SETTINGS, dataset="countries", note=RECORDS_NOTE)
        tables = [WORLD / "countries" / name for name in ("factbook.csv", "cldr.csv")]
        sources = Sources.of(tables, attribute=["currency", "pays in"], link=["languages", "speaks"])
    else:
        plan = Plan(part, seed=SEEDS.get(part, 0), dataset="world")
        sources = Sources.of([WORLD / "facts.tsv"], nodes=WORLD / "entities.tsv")
    trained(train_model(plan, sources, out, False, TerminalReporter()).summary, str(out))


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
