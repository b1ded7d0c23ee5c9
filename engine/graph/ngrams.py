"""Names as tables of their character n-grams, whose dot products say how alike two names are spelt."""

import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from .vocabulary import fold


def gram_table(names: Sequence[str]) -> sparse.csr_array:
    """[names, character n-grams]: TF-IDF, in rows of unit length. An empty name has an empty row."""
    column_of: dict[str, int] = {}
    cells = [
        (row, column_of.setdefault(gram, len(column_of)))
        for row, name in enumerate(names)
        if name
        for gram in _grams(name)
    ]
    rows, columns = np.array(cells, np.int64).reshape(-1, 2).T
    table = sparse.csr_array((np.ones(len(cells), np.float32), (rows, columns)), (len(names), len(column_of)))
    rarity = np.log(len(names) / np.bincount(table.indices)) + 1
    table.data = np.log1p(table.data) * rarity[table.indices].astype(np.float32)
    table.data /= np.repeat(np.sqrt(table.power(2).sum(1)), np.diff(table.indptr))
    return table


def script_of(letter: str) -> str:
    word = unicodedata.name(letter, "unnamed").split()[0]
    return "Han" if word == "CJK" else word.capitalize()


def _grams(name: str) -> Iterator[str]:
    # Not by \w, which would also drop the vowel signs of Indic scripts.
    spaced = "".join(" " if unicodedata.category(mark)[0] == "P" else mark for mark in fold(name))
    text = f" {' '.join(spaced.split()) or name} "
    yield from (text[at : at + size] for size in (2, 3) for at in range(len(text) - size + 1))
    if not text.isascii():
        yield from (mark for mark in text if script_of(mark) == "Han")  # each is a word of its own
