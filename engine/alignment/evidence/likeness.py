"""How alike two entities are in one respect: their names, one field, or all their text.

Each comparison gives a few features from 0 to 1, its main one first. A feature is NaN where either entity
lacks what it compares.
"""

from collections.abc import Mapping
from typing import ClassVar, Protocol

import numpy as np
from scipy import sparse
from scipy.stats import rankdata

from ...graph.attributes import AttributeKind
from ...graph.graph import Numbers, Vectors
from ...graph.ngrams import unit_rows
from ...graph.words import Terms
from ..pairs import dot_products
from .names import NameIndex
from .values import NOTHING, Hidden, Values

EQUAL = 0.9999  # in cosine
RARE_CODE = 4  # entities of both graphs that have it, at most


class Comparison(Protocol):
    @property
    def defaults(self) -> Mapping[str, float]:
        """By feature, the weight that it has until the data shows better."""

    def features(self, pairs: Numbers, hidden: Hidden) -> Vectors: ...


class Documents:
    """Some rows of the values, gathered into documents and compared by TF-IDF."""

    def __init__(self, values: Values, rows: Numbers, owners: Numbers, count: int) -> None:
        self.values, self._members = values, values.membership(rows, owners, count)
        self._frequencies: dict[Terms, Numbers] = {}

    def counts(self, terms: Terms, documents: Numbers, hidden: Hidden) -> sparse.csr_array:
        """[documents, terms]"""
        members = self._members[documents]
        if any(map(len, hidden)):
            members.data *= self.values.is_shown(hidden)[members.indices]
        return self.values.bags.counted(members, terms)

    def frequencies(self, terms: Terms) -> Numbers:
        """In how many documents each term is. A what-if leaves this as it was."""
        if terms not in self._frequencies:
            counts = self.values.bags.counted(self._members, terms)
            self._frequencies[terms] = np.bincount(counts.indices, minlength=counts.shape[1])
        return self._frequencies[terms]

    def table(self, terms: Terms, documents: Numbers, hidden: Hidden) -> sparse.csr_array:
        """[documents, terms]: TF-IDF, in rows of unit length."""
        table, filled = self.counts(terms, documents, hidden), np.count_nonzero(np.diff(self._members.indptr))
        rarity = np.log((1 + filled) / (1 + self.frequencies(terms))).astype(np.float32) + 1
        table.data = (1 + np.log(table.data)) * rarity[table.indices]
        return unit_rows(table)

    def cosines(self, terms: Terms, pairs: Numbers, hidden: Hidden) -> Vectors:
        documents, places = _renumbered(pairs)
        return _products(self.table(terms, documents, hidden), places)


class TextLikeness:
    """A text, or a list: the order of its words or items does not count."""

    defaults: ClassVar = {"spelling": 1.5, "words": 0.5, "equal": 0.3}

    def __init__(self, values: Values, rows: Numbers) -> None:
        self._documents = Documents(values, rows, values.owners[rows], values.pair.num_entities)

    def features(self, pairs: Numbers, hidden: Hidden) -> Vectors:
        spelling, words = (self._documents.cosines(terms, pairs, hidden) for terms in ("spelling", "words"))
        return np.column_stack([spelling, words, _equal(words)])


class NumberLikeness:
    """A number or a date. Two are close if few of the column's other values lie between them."""

    defaults: ClassVar = {"close": 1.0, "in proportion": 1.0, "equal": 0.5}

    def __init__(self, values: Values, rows: Numbers, kind: AttributeKind) -> None:
        numbers = values.numbers(rows, kind)
        if (numbers % 1 > 0).any():  # among prices or weights, 0 stands for "not known"
            numbers = np.where(numbers == 0, np.nan, numbers)
        self.values, self._rows, self._is_date = values, rows, kind == "date"
        ranks = rankdata(numbers, nan_policy="omit") / max(np.isfinite(numbers).sum(), 1)
        self._table = np.column_stack([numbers, ranks])

    def features(self, pairs: Numbers, hidden: Hidden) -> Vectors:
        table = np.full((2, self.values.pair.num_entities), np.nan)
        shown = self.values.is_shown(hidden)[self._rows]
        table[:, self.values.owners[self._rows[shown]]] = self._table[shown].T
        (ours, theirs), (our_rank, their_rank) = table[:, pairs.T]
        gap = np.abs(ours - theirs)
        # A date has no natural zero, so its gap counts as a share of a year.
        size = gap + 365 if self._is_date else np.maximum(np.abs(ours), np.abs(theirs)).clip(1e-300)
        columns = [1 - np.sqrt(np.abs(our_rank - their_rank)), (1 - gap / size).clip(0), 1 - np.sign(gap)]
        return np.column_stack(columns).astype(np.float32)


class AllText:
    """The names and all values together, so that it does not matter in which field a word stands."""

    defaults: ClassVar = {"spelling": 4.0, "words": 2.0, "rare code": 3.0}

    def __init__(self, values: Values, names: NameIndex | None) -> None:
        owners = np.append(values.owners, names.owners) if names else values.owners
        self.documents = Documents(values, np.arange(len(owners)), owners, values.pair.num_entities)

    def features(self, pairs: Numbers, hidden: Hidden) -> Vectors:
        documents, (entities, places) = self.documents, _renumbered(pairs)
        codes = documents.counts("codes", entities, hidden)
        codes.data = (documents.frequencies("codes") <= RARE_CODE)[codes.indices].astype(np.float32)
        cosines = [documents.cosines(terms, pairs, hidden) for terms in ("spelling", "words")]
        return np.column_stack([*cosines, np.sign(_products(codes, places))])


class NameLikeness:
    """Two entities are as alike as their two most alike names."""

    def __init__(self, values: Values, names: NameIndex, has_meanings: bool) -> None:
        """has_meanings: the names' vectors are an encoder's or the user's, and not made from the spelling."""
        self.names, self._has_meanings = names, has_meanings
        self.documents = Documents(values, values.name_rows, np.arange(len(names.owners)), len(names.owners))
        self.defaults = {"spelling": 4.0, "words": 2.0, "equal": 1.0, "codes": 1.5}
        self.defaults |= {"labels": 1.0, "equal labels": 1.0} if names.has_other_names else {}
        self.defaults = {"meaning": 4.0} | self.defaults if has_meanings else self.defaults

    def features(self, pairs: Numbers, hidden: Hidden) -> Vectors:
        names, (of_names, starts) = self.names, self.names.name_pairs(pairs)
        kinds: tuple[Terms, ...] = ("spelling", "words", "code spelling")
        cosines = [self.documents.cosines(terms, of_names, NOTHING) for terms in kinds]
        spelling, words, codes = (np.fmax.reduceat(each, starts) for each in cosines)
        columns = [spelling, words, _equal(words), codes]
        if names.has_other_names:
            columns += [cosines[0][starts], _equal(cosines[1][starts])]  # an entity's first name is its label
        if self._has_meanings:
            columns.insert(0, names.likeness(names.vectors, pairs))
        return np.column_stack(columns)


def _renumbered(pairs: Numbers) -> tuple[Numbers, Numbers]:
    """The numbers that occur, and the pairs as places among those."""
    occurs = np.bincount(pairs.ravel()) > 0
    return np.flatnonzero(occurs), (occurs.cumsum() - 1)[pairs]


def _products(table: sparse.csr_array, pairs: Numbers) -> Vectors:
    products = np.full(len(pairs), np.nan, np.float32)
    are_filled = (np.diff(table.indptr) > 0)[pairs].all(axis=1)
    if are_filled.any():
        products[are_filled] = dot_products(table, pairs[are_filled])
    return products


def _equal(cosines: Vectors) -> Vectors:
    return np.heaviside(cosines - EQUAL, 1)
