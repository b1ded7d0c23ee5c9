"""Train FSRL and NMN, each on its public benchmark, and print MRR, Hits@1 and Hits@10.

    python -m benchmarks.quality DATA_FOLDER [--preset quick] [--keep FOLDER] [fsrl] [nmn]

DATA_FOLDER holds nell-one and dbp15k-zh-en in their published layouts. Run it on an idle machine.
"""

from pathlib import Path

import click

from .running import checkpoint_folder, keep_option, show, train

DATASETS = {"fsrl": "nell-one", "nmn": "dbp15k-zh-en"}


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.argument("models", nargs=-1, type=click.Choice(list(DATASETS)))
@click.option("--preset", default="quick")
@keep_option
def main(folder: Path, models: tuple[str, ...], preset: str, keep: Path | None) -> None:
    with checkpoint_folder(keep) as out:
        for model in models or DATASETS:
            show(
                train(model, folder / DATASETS[model], out / f"{DATASETS[model]}.lens", f"--preset={preset}")
            )


if __name__ == "__main__":
    main()
