"""Names as tables of their character n-grams, whose dot products say how alike two names are spelt."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy import sparse

from .vocabulary import fold


def gram_table(names: Sequence[str]) -> sparse.csr_array:
    """[names, character n-grams]: TF-IDF, in rows of unit length. An empty name has an empty row."""
    return _tf_idf(names, _grams, lambda inverse_share: np.log(inverse_share) + 1)


def trigram_table(labels: Sequence[str]) -> sparse.csr_array:
    """The same for trigrams alone, with the punctuation kept, as completion compares labels."""
    return _tf_idf(labels, _trigrams, np.log1p)


def _tf_idf(
    names: Sequence[str], grams: Callable[[str], Iterator[str]], idf: Callable[[np.ndarray], np.ndarray]
) -> sparse.csr_array:
    """Released models learned on these two idf formulas, and scikit-learn's own differs from both."""
    from sklearn.feature_extraction.text import CountVectorizer  # it takes a second to import

    if not any(next(grams(name), None) for name in names):  # CountVectorizer refuses an empty vocabulary
        return sparse.csr_array(np.zeros((len(names), 0), np.float32))
    table = sparse.csr_array(CountVectorizer(analyzer=grams, dtype=np.float32).fit_transform(names))
    table.sort_indices()
    rarity = idf(len(names) / np.bincount(table.indices)).astype(np.float32)
    table.data = np.log1p(table.data) * rarity[table.indices]
    return unit_rows(table)


def unit_rows(table: sparse.csr_array) -> sparse.csr_array:
    """Scale each row to unit length, in place."""
    table.data /= np.repeat(np.sqrt(table.power(2).sum(1)), np.diff(table.indptr))
    return table


def script_of(letter: str) -> str:
    word = unicodedata.name(letter, "unnamed").split()[0]
    return "Han" if word == "CJK" else word.capitalize()


def _trigrams(label: str) -> Iterator[str]:
    text = f" {fold(label).replace('_', ' ')} "
    return (text[at : at + 3] for at in range(len(text) - 2))


def _grams(name: str) -> Iterator[str]:
    if not name:
        return
    # Not by \w, which would also drop the vowel signs of Indic scripts.
    spaced = "".join(" " if unicodedata.category(mark)[0] == "P" else mark for mark in fold(name))
    text = f" {' '.join(spaced.split()) or name} "
    yield from (text[at : at + size] for size in (2, 3) for at in range(len(text) - size + 1))
    if not text.isascii():
        yield from (mark for mark in text if script_of(mark) == "Han")  # each is a word of its own
