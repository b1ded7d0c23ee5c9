"""Rebuild the demo: `make demo`, or `python -m linklens.assets.rebuild [world] [kbgat] [fsrl] [nmn]`.

It needs Debian's unicode-cldr-core and the `rebuild-demo` extra, and downloads LaBSE once.
"""

import tempfile
from pathlib import Path

import click
import numpy as np

from linklens import engine
from linklens.app.terminal import trained
from linklens.engine.graph.table import Reader

from .sources.world import build_world

ASSETS = Path(__file__).parent
WORLD = ASSETS / "world"
PARTS = ("world", "kbgat", "fsrl", "nmn")
NAME_ENCODER = "sentence-transformers/LaBSE"
NAME_DIM = 192
SAMPLING_NOTE = (
    "The names are CLDR's real Chinese and English ones. Both graphs come from the same facts: the "
    "difference between them, and the entities without a partner, are made by sampling."
)


def write_name_vectors(path: Path) -> None:
    """LaBSE's vectors for both sides' labels, reduced to their principal components."""
    from sentence_transformers import SentenceTransformer

    labels = Reader().mapping(WORLD / "zh-en" / "entity2text.txt")
    vectors = np.array(
        SentenceTransformer(NAME_ENCODER).encode(list(labels.values()), normalize_embeddings=True)
    )
    # What all of a language's names share says nothing about which is which.
    chinese = np.array([key.startswith("zh:") for key in labels])
    for side in (chinese, ~chinese):
        vectors[side] -= vectors[side].mean(axis=0)
    reduced = vectors @ np.linalg.svd(vectors, full_matrices=False)[2][:NAME_DIM].T
    lines = (
        f"{key}\t{' '.join(f'{x:.5f}' for x in row)}\n" for key, row in zip(labels, reduced, strict=True)
    )
    path.write_text("".join(lines), encoding="utf-8")


def train(model: str) -> None:
    out = ASSETS / "checkpoints" / f"{model}.lens"
    data, dataset, note, settings = WORLD / "facts.tsv", "world", "", {}
    with tempfile.TemporaryDirectory() as folder:
        if model == "nmn":
            names = Path(folder) / "labse-names.tsv"
            write_name_vectors(names)
            data, dataset, note = WORLD / "zh-en", "world-zh-en", SAMPLING_NOTE
            settings = {"names": names}
        result = engine.train(
            model, data, out=out, settings=settings, dataset=dataset, note=note, progress=True
        )
    trained(result.summary, str(out))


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
