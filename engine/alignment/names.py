"""The name vectors that entities start from, for the source's entities and then the target's."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from ..errors import LinkLensError
from ..graph.dataset import NameSources
from ..graph.graph import GraphPair, Vectors
from ..graph.table import Reader
from ..graph.vocabulary import fold
from .settings import AlignmentSettings


def name_vectors(pair: GraphPair, sources: NameSources, settings: AlignmentSettings, seed: int) -> Vectors:
    """Of unit length."""
    source, target = pair.source.entities, pair.target.entities
    if settings.names == "auto" and sources.vector_file:
        vectors = _benchmark_vectors(sources.vector_file, sources.vector_rows)
    elif settings.names in ("auto", "chars"):
        names = [
            sources.translations.get(key) or label
            for key, label in zip(source.ids, source.labels, strict=True)
        ]
        vectors = character_vectors([*names, *target.labels], settings.dim, seed)
    else:
        vectors = _table_vectors(Path(settings.names), [*source.ids, *target.ids])
    if not np.isfinite(vectors).all():
        raise LinkLensError("Some name vectors hold NaN or infinity. Give finite numbers.")
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)


def character_vectors(names: Sequence[str], dim: int, seed: int) -> Vectors:
    """TF-IDF of character 2- and 3-grams, under a random projection, which roughly keeps their cosines."""
    columns: dict[str, int] = {}
    cells: Counter[tuple[int, int]] = Counter()
    for row, name in enumerate(names):
        text = f" {fold(name).replace('_', ' ')} "
        grams = (text[at : at + size] for size in (2, 3) for at in range(len(text) - size + 1))
        cells.update((row, columns.setdefault(gram, len(columns))) for gram in grams)
    row_of, column_of = np.array(list(cells)).T
    rarity = np.log(len(names) / np.bincount(column_of)) + 1
    weights = np.log1p(list(cells.values())) * rarity[column_of]
    projection = np.random.default_rng(seed).standard_normal((len(columns), dim), dtype=np.float32)
    return sparse.csr_array((weights.astype(np.float32), (row_of, column_of))) @ projection


def _benchmark_vectors(path: Path, rows: list[int]) -> Vectors:
    try:
        return np.array(json.loads(Reader().text(path)), np.float32)[rows, :]
    except (ValueError, TypeError, IndexError) as error:
        raise LinkLensError(
            f"{path} must hold one row of numbers for each entity id. Or --set names=chars."
        ) from error


def _table_vectors(path: Path, ids: Sequence[str]) -> Vectors:
    if not path.is_file():
        raise LinkLensError(
            f"The setting names cannot be {str(path)!r}. Give chars, or the path of a vector file."
        )
    listed = Reader().mapping(path)
    if missing := [key for key in ids if key not in listed]:
        raise LinkLensError(
            f"{path} has no vector for {len(missing):,} entities, such as {missing[0]!r}. "
            "Give each a line: its id, a tab, then its numbers."
        )
    try:
        return np.array([listed[key].split() for key in ids], np.float32)
    except ValueError as error:
        raise LinkLensError(
            f"The vectors in {path} must be equally long, with spaces between the numbers."
        ) from error
