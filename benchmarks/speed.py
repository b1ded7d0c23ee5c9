"""Training and questions, in this checkout and in release 0.1.0, one after the other on an idle machine.

    python -m benchmarks.speed DATA [--keep FOLDER] [fb15k-237] [wn18rr] [nell-one] [fold]

DATA holds the benchmarks' folders. A checkpoint that FOLDER holds is not trained again.
"""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import NamedTuple

import click

from .fewshot_tasks import write_folds
from .running import checkpoint_folder, keep_option

RELEASE = "40e3ac0"
HERE = Path(__file__).parent


class Case(NamedTuple):
    model: str
    presets: tuple[str, str]  # the release's, and today's for about the same quality
    questions: tuple[str, ...] = ()


CASES = {
    "fb15k-237": Case(
        "kbgat",
        ("default", "quick"),
        ("tails", "heads", "the_relation", "discover", "explanation", "explanation_at_hubs"),
    ),
    "wn18rr": Case("kbgat", ("default", "quick")),
    "nell-one": Case("fsrl", ("quick", "quick"), ("new_examples",)),
    # FB15k-237's first. 0.1.0 holds out other relations of it, so only the times compare.
    "fold": Case("fsrl", ("quick", "quick"), ("new_examples", "many_heads")),
}


def unpack_release(folder: Path) -> Path:
    """Returns what to put on Python's path."""
    archive = folder / "release.zip"
    subprocess.run(
        ["git", "archive", "--prefix=linklens/", "-o", archive, RELEASE], cwd=HERE.parent, check=True
    )
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(folder / "release")
    return folder / "release"


def timed(case: Case, data: Path, preset: str, checkpoint: Path, **environment: str) -> dict[str, float]:
    command = [sys.executable, HERE / "timings.py", case.model, data, preset, checkpoint, *case.questions]
    environment |= {"THP_MEM_ALLOC_ENABLE": "1"}  # as the command line has it
    return json.loads(subprocess.check_output(list(map(str, command)), env=os.environ | environment))


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("parts", nargs=-1, type=click.Choice(list(CASES)))
@keep_option
def main(data: Path, parts: tuple[str, ...], keep: Path | None) -> None:
    with checkpoint_folder(keep and keep.resolve()) as folder:
        folder.mkdir(exist_ok=True)
        release = unpack_release(folder)
        for name in parts or CASES:
            case = CASES[name]
            read = write_folds(data / "fb15k-237", folder)[0] if name == "fold" else data / name
            before = timed(
                case, read, case.presets[0], folder / f"{name}-0.1.0.lens", PYTHONPATH=str(release)
            )
            now = timed(case, read, case.presets[1], folder / f"{name}-now.lens")
            click.echo(f"\n{name}: 0.1.0, now, and their ratio. Times are in seconds.")
            for what, old in before.items():
                click.echo(f"| {what} | {old:,.3f} | {now[what]:,.3f} | {old / now[what]:.2f} |")


if __name__ == "__main__":
    main()
