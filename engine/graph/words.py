"""Texts as bags of words and codes, in which word order, case, punctuation and camelCase do not count."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute
from scipy import sparse

from .vocabulary import fold_all

_HAN = "\u3400-\u9fff"  # Chinese has no spaces, so each sign is a word
_PART = re.compile(rf"\d+(?:\.\d+)?|[{_HAN}]|[^\d.{_HAN}]+")
_FILLERS = {"of", "the", "and"}  # they come and go with the order, as in "apex of the heart" and "heart apex"
Terms = Literal["words", "codes", "spelling", "code spelling"]


class Bags:
    """Each table is [texts, terms], and counts how often a text has a term."""

    def __init__(self, texts: Sequence[str] | pd.Series) -> None:
        # A text is split at its spaces first, so that Python sees each distinct token only once.
        split = compute.utf8_split_whitespace(pa.chunked_array([pa.array(texts, pa.large_string())]))
        column, tokens = pd.factorize(compute.list_flatten(split).to_pandas())
        cells = compute.list_parent_indices(split).to_numpy(), column
        counts = sparse.csr_array((np.ones(len(column), np.float32), cells), (len(texts), len(tokens)))
        words, self.vocabulary = table_of(chain(*map(_parts_of, own)) for own in _words_of(tokens.tolist()))
        codes, code_vocabulary = table_of(map(_code_in, fold_all(tokens.tolist())))
        self.words, self.codes = counts @ words, counts @ codes
        trigrams = trigrams_of([*self.vocabulary, *code_vocabulary])
        self._of_words, self._of_codes = trigrams[: words.shape[1]], trigrams[words.shape[1] :]

    def counted(self, members: sparse.csr_array, terms: Terms) -> sparse.csr_array:
        """[documents, terms], given the texts that each document is made of as [documents, texts].

        A spelling is the trigrams of the words and of the codes.
        """
        if terms in ("words", "codes"):
            table = members @ (self.words if terms == "words" else self.codes)
        else:
            table = members @ self.codes @ self._of_codes
            if terms == "spelling":
                table += members @ self.words @ self._of_words
        table.sort_indices()
        return table


def in_word_order(names: Sequence[str]) -> list[str]:
    """Each name as its words in alphabetical order. A name that has none stays as it is."""
    tokens = sorted({token for name in names for token in name.split()})
    words = dict(zip(tokens, _words_of(tokens), strict=True))
    return [" ".join(sorted(chain(*map(words.__getitem__, name.split())))) or name for name in names]


def table_of(lists: Iterable[Iterable[str]]) -> tuple[sparse.csr_array, list[str]]:
    """[lists, terms]: how often each list has each term; and the terms."""
    listed = list(map(list, lists))
    column, terms = pd.factorize(np.array(list(chain(*listed)), object))
    cells = np.repeat(np.arange(len(listed)), list(map(len, listed))), column
    shape = len(listed), len(terms)
    return sparse.csr_array((np.ones(len(column), np.float32), cells), shape), terms.tolist()


def trigrams_of(terms: Iterable[str]) -> sparse.csr_array:
    """[terms, trigrams]. A term's two ends count as letters."""
    return table_of((f" {term} "[at : at + 3] for at in range(len(term))) for term in terms)[0]


def _words_of(tokens: list[str]) -> list[list[str]]:
    """ "hasPart" is two words. "McDonald" is one if the data also has "MCDONALD" or "Mcdonald"."""
    marks = {ord(mark): _spaced(mark) for mark in set("".join(tokens))}
    pieces = [token.translate(marks).split() for token in tokens]
    distinct = list(set(chain(*pieces)))
    whole, parted = fold_all(distinct), fold_all(list(map(_at_humps, distinct)))
    plain = {one for one, other in zip(whole, parted, strict=True) if one == other}
    words = {
        piece: (one if one in plain else other).split()
        for piece, one, other in zip(distinct, whole, parted, strict=True)
    }
    return [[word for piece in own for word in words[piece] if word not in _FILLERS] for own in pieces]


def _parts_of(word: str) -> list[str]:
    """Its runs of letters and its numbers, so that "30GB" and "30.0 GB" have the same."""
    return [part.removesuffix(".0") for part in _PART.findall(word)]


def _spaced(mark: str) -> str:
    if mark in "'’ʼ":
        return ""
    if mark in "+#":  # C, C++ and C# are three things
        return mark
    # Not by \w, which would also drop the vowel signs of Indic scripts.
    return " " if unicodedata.category(mark)[0] in "PSC" and mark != "." else mark


def _at_humps(piece: str) -> str:
    if piece[1:].islower() or piece.isupper():
        return piece
    # A capital begins a word if a small letter stands before it or after it, as in "parseXMLFile".
    return "".join(
        f" {mark}" if mark.isupper() and any(map(str.islower, piece[max(at - 1, 0) : at + 2])) else mark
        for at, mark in enumerate(piece)
    )


def _code_in(token: str) -> list[str]:
    """A model number or the like, without its punctuation: "KX-TS3282W" gives "kxts3282w"."""
    code = "".join(filter(str.isalnum, token))
    is_code = code.isascii() and not code.isalpha() and len(code) >= (5 if code.isdigit() else 4)
    return [code] if is_code else []
