"""What the characters of names say, with no model and no download."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from ..graph.vocabulary import fold

NAMES_JUDGED = 2000  # for the script
SHARED_SCRIPT = 0.5


def gram_table(names: Sequence[str]) -> sparse.csr_array:
    """[names, character n-grams]: TF-IDF, in rows of unit length."""
    column_of: dict[str, int] = {}
    cells = [
        (row, column_of.setdefault(gram, len(column_of)))
        for row, name in enumerate(names)
        for gram in _grams(name)
    ]
    table = sparse.csr_array((np.ones(len(cells), np.float32), tuple(np.array(cells).T)))
    rarity = np.log(len(names) / np.bincount(table.indices)) + 1
    table.data = np.log1p(table.data) * rarity[table.indices].astype(np.float32)
    table.data /= np.repeat(np.sqrt(table.power(2).sum(1)), np.diff(table.indptr))
    return table


def differing_scripts(ours: Sequence[str], theirs: Sequence[str]) -> tuple[str, str] | None:
    """Each side's main script, if most names of one side are in a script that the other's are not."""
    first, second = _script_shares(ours), _script_shares(theirs)
    if not first or not second or sum(min(first[s], second.get(s, 0)) for s in first) >= SHARED_SCRIPT:
        return None
    return max(first, key=first.__getitem__), max(second, key=second.__getitem__)


def _grams(name: str) -> Iterator[str]:
    # Not by \w, which would also drop the vowel signs of Indic scripts.
    spaced = "".join(" " if unicodedata.category(mark)[0] == "P" else mark for mark in fold(name))
    text = f" {' '.join(spaced.split()) or name} "
    yield from (text[at : at + size] for size in (2, 3) for at in range(len(text) - size + 1))
    if not text.isascii():
        yield from (mark for mark in text if _script(mark) == "Han")  # each is a word of its own


def _script_shares(names: Sequence[str]) -> dict[str, float]:
    scripts = (
        Counter(_script(mark) for mark in fold(name) if mark.isalpha()) for name in names[:NAMES_JUDGED]
    )
    main = Counter(letters.most_common(1)[0][0] for letters in scripts if letters)
    return {script: count / main.total() for script, count in main.items()}


def _script(letter: str) -> str:
    word = unicodedata.name(letter, "unnamed").split()[0]
    return "Han" if word == "CJK" else word.capitalize()
