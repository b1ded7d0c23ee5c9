"""Finding the rows that share a row's rarest terms. The work for each row is bounded."""

import numpy as np
from scipy import sparse

from ..graph.graph import Numbers, Vectors

POSTINGS = 2000  # that one query may read
QUERIES_PER_BLOCK = 1024


def sharing_terms(queries: sparse.csr_array, rows: sparse.csr_array, size: int) -> tuple[Numbers, Vectors]:
    """For each query, at most `size` pairs of it and a row, best first; and their dot products so far.

    A query reads its terms from the rarest on, until it has read `POSTINGS` rows.
    """
    postings = rows.T.tocsr()
    lengths = np.diff(postings.indptr)
    pairs, products = [np.empty((0, 2), np.int64)], [np.empty(0, np.float32)]
    for start in range(0, queries.shape[0], QUERIES_PER_BLOCK):
        found = _rarest_terms(queries[start : start + QUERIES_PER_BLOCK], lengths) @ postings
        for query, (begin, end) in enumerate(zip(found.indptr, found.indptr[1:], strict=False), start):
            own = -found.data[begin:end]
            best = own.argpartition(size)[:size] if len(own) > size else np.arange(len(own))
            best = best[own[best].argsort(kind="stable")]
            pairs.append(np.column_stack([np.full(len(best), query), found.indices[begin + best]]))
            products.append(-own[best])
    return np.concatenate(pairs), np.concatenate(products)


def _rarest_terms(queries: sparse.csr_array, lengths: Numbers) -> sparse.csr_array:
    cells = queries.tocoo()
    order = np.lexsort((lengths[cells.col], cells.row))
    read = np.append(0, lengths[cells.col[order]].cumsum())
    kept = order[read[1:] - read[queries.indptr[cells.row[order]]] <= POSTINGS]
    return sparse.csr_array((cells.data[kept], (cells.row[kept], cells.col[kept])), queries.shape)
