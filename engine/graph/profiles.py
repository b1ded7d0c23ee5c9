"""Sparse tables with a row for each entity, and products that read only the cells that matter."""

from functools import cached_property

import numpy as np
from scipy import sparse

from .graph import EVERYONE, Numbers, Vectors, Which


class Profiles:
    """Its rows have unit length, so the product of two is their cosine."""

    def __init__(self, rows: sparse.csr_array, is_passing: bool = False) -> None:
        """is_passing: it serves too few products to repay a transposed copy."""
        self.rows, self.is_passing = rows, is_passing

    def cosines(self, entities: Numbers, others: Which = EVERYONE) -> Vectors:
        """[entities, others]"""
        return self._products(self.rows[entities].toarray(), others)

    def summed_cosines(self, entities: Numbers, weights: Vectors, others: Which = EVERYONE) -> Vectors:
        """[others]: `weights @ cosines(entities, others)`, however many entities there are."""
        return self._products((weights @ self.rows[entities])[None], others)[0]

    def _products(self, vectors: Vectors, others: Which) -> Vectors:
        if isinstance(others, slice) and not self.is_passing:
            return spread(vectors, self._columns)
        return np.ascontiguousarray((rows_of(self.rows, others) @ vectors.T).T)

    @cached_property
    def _columns(self) -> sparse.csr_array:
        return self.rows.T.tocsr()


def spread(weights: Vectors, table: sparse.csr_array) -> Vectors:
    """`weights @ table`, for [vectors, rows] that are mostly zero."""
    used = np.flatnonzero(weights.any(0))
    return np.ascontiguousarray((table[used].T @ weights[:, used].T).T)


def rows_of(table: sparse.csr_array, which: Which) -> sparse.csr_array:
    return table if isinstance(which, slice) else table[which]  # even a full slice would copy
