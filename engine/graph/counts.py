"""Counting each entity's edges by relation or by neighbour, with some of the edges hidden."""

from functools import cached_property

import numpy as np
from scipy import sparse

from .edges import distinct, ranges
from .graph import Numbers, Vectors
from .profiles import ChangedProfiles, Profiles


class CountTable:
    """A sparse table with a row for each entity, in which each edge counts towards one cell."""

    def __init__(self, rows: Numbers, columns: Numbers, shape: tuple[int, int]) -> None:
        self.shape = shape
        keys, self.cell_of, self.sizes = np.unique(
            rows * shape[1] + columns, return_inverse=True, return_counts=True
        )
        self.rows, self.columns = (part.astype(np.int32) for part in np.divmod(keys, shape[1]))
        self.starts = np.searchsorted(self.rows, np.arange(shape[0] + 1)).astype(np.int32)
        rarity = np.log(1 + shape[0] / np.bincount(self.columns, minlength=shape[1]).clip(1))
        self.rarity = rarity.astype(np.float32)[self.columns]

    def holding(self, values: Vectors | Numbers) -> sparse.csr_array:
        return sparse.csr_array((values, self.columns, self.starts), shape=self.shape)

    def without(self, edges: Numbers) -> "CountTable | ReducedTable":
        return ReducedTable(self, edges) if len(edges) else self

    @cached_property
    def counts(self) -> sparse.csr_array:
        return self.holding(self.sizes.astype(np.float32))

    @cached_property
    def profiles(self) -> Profiles:
        """TF-IDF of the counts."""
        return Profiles(self.holding(_tf_idf(self.counts.data, self.rarity, self.rows)))

    @cached_property
    def used(self) -> sparse.csr_array:
        """1 where the count is above 0."""
        return self.holding(np.ones(len(self.sizes), np.float32))

    @cached_property
    def widths(self) -> Vectors:
        """[rows]: how many of its cells are used."""
        return np.diff(self.starts).astype(np.float32)


class ReducedTable:
    """A `CountTable`'s values when some edges are not counted. Only their rows are worked out again."""

    def __init__(self, table: CountTable, edges: Numbers) -> None:
        self.table = table
        self._rows = distinct(table.rows[table.cell_of[edges]].astype(np.int64))
        first = table.starts[self._rows].astype(np.int64)
        self._row, self._cells = ranges(first, table.starts[self._rows + 1] - first)
        lost = np.bincount(np.searchsorted(self._cells, table.cell_of[edges]), minlength=len(self._cells))
        self._counts = (table.sizes[self._cells] - lost).astype(np.float32)

    @cached_property
    def counts(self) -> sparse.csr_array:
        return self._changed(self.table.counts, self._counts)

    @cached_property
    def profiles(self) -> Profiles:
        intact = self.table.profiles
        own = _tf_idf(self._counts, self.table.rarity[self._cells], self._row)
        return ChangedProfiles(self._changed(intact.rows, own), intact, self._rows)

    @cached_property
    def used(self) -> sparse.csr_array:
        intact = self.table.used
        return intact if self._counts.all() else self._changed(intact, np.sign(self._counts))

    @cached_property
    def widths(self) -> Vectors:
        widths = self.table.widths.copy()
        widths[self._rows] = np.bincount(self._row, self._counts > 0)
        return widths

    def _changed(self, intact: sparse.csr_array, own: Vectors) -> sparse.csr_array:
        values = intact.data.copy()
        values[self._cells] = own
        return self.table.holding(values)


def _tf_idf(counts: Vectors, rarity: Vectors, row: np.ndarray) -> Vectors:
    """In rows of unit length."""
    values = np.log1p(counts) * rarity
    return values / np.sqrt(np.bincount(row, values**2)).astype(np.float32).clip(1e-9)[row]
