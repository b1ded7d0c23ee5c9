"""Reading vectors for entities: a user's table of them, or a benchmark's list."""

import json
from collections.abc import Sequence
from itertools import chain, compress
from pathlib import Path

import numpy as np

from ..errors import LinkLensError, Message
from ..graph.graph import Vectors
from ..graph.vocabulary import Vocabulary
from .export import unguarded
from .inputs import entered, folder_of
from .reader import Reader

VECTOR_LIST = "vectorList.json"


def read_vector_list(folder: Path, rows: list[int]) -> Vectors:
    with entered(folder) as inside:
        text = Reader().text((folder_of(inside) or folder) / VECTOR_LIST)
    path = folder / VECTOR_LIST
    try:
        return _finite(path, np.array(json.loads(text), np.float32)[rows, :])
    except (ValueError, TypeError, IndexError) as error:
        remedy = Message("Or --set names=chars.", page="Mend it.")
        raise LinkLensError(f"{path} must hold one row of numbers for each entity id.", remedy) from error


def read_vector_table(reader: Reader, path: Path, sides: Sequence[Vocabulary]) -> Vectors:
    """A line is an id or a label, then numbers. One that names no entity, as a header, is passed over."""
    wanted = {name for side in sides for name in (*side.ids, *side.labels)}
    vector_of: dict[str, Vectors] = {}
    width = 0
    grid = reader.grid(path, 2)
    for line, cells in chain(grid.opening, grid.rest):
        name, *rest = filter(None, cells)
        # One cell may hold the whole list. In a cell for each number, a comma is a decimal one.
        numbers = " ".join(rest).strip("[]").replace(",", " " if len(rest) == 1 else ".").split()
        if (name := unguarded(name)) not in wanted:
            continue
        try:
            vector = np.array(numbers, np.float32)
        except ValueError as error:
            if not vector_of:
                continue  # a header whose first word is also an entity's name
            raise LinkLensError(
                f"Line {line} of {path} has something other than numbers after {name!r}.", "Take it out."
            ) from error
        width = width or len(vector)
        if len(vector) != width or width < 2:
            raise LinkLensError(
                f"Line {line} of {path} has {len(vector)} numbers, not {max(width, 2)}.",
                "Give every vector the same length.",
            )
        if not np.array_equal(vector_of.setdefault(name, vector), vector, equal_nan=True):
            raise LinkLensError(f"Line {line} of {path} gives {name!r} a second vector.", "Keep one of them.")
    names = [
        key if key in vector_of or label not in vector_of else label
        for side in sides
        for key, label in zip(side.ids, side.labels, strict=True)
    ]
    is_needed = [number < len(side.matchable) for side in sides for number in range(len(side))]
    if missing := [name for name in compress(names, is_needed) if name not in vector_of]:
        raise LinkLensError(
            f"{path} has no vector for {len(missing):,} of the entities, such as {missing[0]!r}.",
            "Give each a line: its id or label, then its numbers.",
        )
    return _finite(path, np.array([vector_of.get(name, np.zeros(width, np.float32)) for name in names]))


def _finite(path: Path, vectors: Vectors) -> Vectors:
    if not np.isfinite(vectors).all():
        raise LinkLensError(f"Some vectors in {path} hold NaN or infinity.", "Give finite numbers.")
    return vectors
