"""Sparse tables with a row for each entity, and products that read only the cells that matter."""

from functools import cached_property

import numpy as np
from scipy import sparse

from .graph import EVERYONE, Numbers, Vectors, Which

DENSE = 3  # past one cell in so many, copying the wanted rows costs more than reading them all


class Profiles:
    """Its rows have unit length, so the product of two is their cosine."""

    def __init__(self, rows: sparse.csr_array) -> None:
        self.rows = rows

    def cosines(self, entities: Numbers, others: Which = EVERYONE) -> Vectors:
        """[entities, others]"""
        return self._products(self.rows[entities].toarray(), others)

    def amended(self, entities: Numbers, intact: Vectors) -> Vectors:
        """`cosines(entities)`, given what they are with no fact hidden."""
        return intact

    def summed_cosines(self, entities: Numbers, weights: Vectors, others: Which = EVERYONE) -> Vectors:
        """[others]: `weights @ cosines(entities, others)`, however many entities there are."""
        return self._products((weights @ self.rows[entities])[None], others)[0]

    def _products(self, vectors: Vectors, others: Which) -> Vectors:
        if isinstance(others, slice):
            return spread(vectors, self._columns)
        return collect(vectors, self.rows[others])

    @cached_property
    def _columns(self) -> sparse.csr_array:
        return self.rows.T.tocsr()


class ChangedProfiles(Profiles):
    """Profiles that differ from others in a few rows. They share those others' transposed copy."""

    def __init__(self, rows: sparse.csr_array, intact: Profiles, changed: Numbers) -> None:
        super().__init__(rows)
        self.intact, self.changed = intact, changed

    def amended(self, entities: Numbers, intact: Vectors) -> Vectors:
        cosines, is_changed = intact.copy(), np.isin(entities, self.changed)
        cosines[:, self.changed] = self.cosines(entities, self.changed)
        cosines[is_changed] = self.cosines(entities[is_changed])
        return cosines

    def _products(self, vectors: Vectors, others: Which) -> Vectors:
        if not isinstance(others, slice):
            return super()._products(vectors, others)
        products = self.intact._products(vectors, others)
        products[:, self.changed] = super()._products(vectors, self.changed)
        return products


def spread(weights: Vectors, table: sparse.csr_array) -> Vectors:
    """`weights @ table`, for [vectors, rows] that are mostly zero."""
    used = np.flatnonzero(weights.any(0))
    if DENSE * (table.indptr[used + 1] - table.indptr[used]).sum() > table.nnz:
        return np.ascontiguousarray((table.T @ weights.T).T)
    return np.ascontiguousarray((table[used].T @ weights[:, used].T).T)


def collect(vectors: Vectors, rows: sparse.csr_array) -> Vectors:
    """`vectors @ rows.T`. For a few rows, it does not copy the long vectors to transpose them."""
    if len(vectors) > 1 and DENSE * rows.nnz < rows.shape[1]:
        vectors = vectors[:, rows.indices]
        rows = sparse.csr_array((rows.data, np.arange(rows.nnz), rows.indptr), (rows.shape[0], rows.nnz))
    return np.ascontiguousarray((rows @ vectors.T).T)


def rows_of(table: sparse.csr_array, which: Which) -> sparse.csr_array:
    return table if isinstance(which, slice) else table[which]  # even a full slice would copy
