"""Entities and pairs as a person types or pastes them. One bad line refuses all: none is lost unseen."""

import re
from pathlib import Path

from ..errors import LinkLensError
from ..graph.vocabulary import Vocabulary
from .pair_columns import PAIR_PARTS, pair_header
from .reader import Reader


def pasted_pairs(text: str, entities: Vocabulary) -> list[tuple[str, str]]:
    """Pairs of ids, from two columns of a table or from lines such as `Japan → Japanese`."""
    reader = Reader()
    table = "\n".join(re.sub(r" *(→|->) *", "\t", line) for line in text.splitlines())
    file = Path("The pasted text")
    header = pair_header(reader, file, grid := reader.grid(file, len(PAIR_PARTS), table))
    needed = dict(zip(PAIR_PARTS, header.positions, strict=True))
    rows = list(reader.complete_rows(file, reader.body(file, grid, header), needed))
    if reader.skipped or not rows:
        cause = f"Line {reader.skipped[0].line} is no pair" if reader.skipped else "There is no pair to add"
        raise LinkLensError(f"{cause}.", "Write each pair on a line of its own, all alike, as head → tail.")
    return [(_find(head, line, entities), _find(tail, line, entities)) for line, (head, tail) in rows]


def pasted_entities(text: str, entities: Vocabulary) -> list[str]:
    """The ids of the entities that the text names, one on each line."""
    lines = enumerate(text.splitlines(), 1)
    return list(dict.fromkeys(_find(name.strip(), line, entities) for line, name in lines if name.strip()))


def _find(name: str, line: int, entities: Vocabulary) -> str:
    try:
        return entities.identify(name)
    except LinkLensError as error:
        raise LinkLensError(f"Line {line}: " + error.cause, error.remedy) from error
