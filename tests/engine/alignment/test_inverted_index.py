import numpy as np
from scipy import sparse

from linklens.engine.alignment import inverted_index
from linklens.engine.alignment.inverted_index import sharing_terms


def test_within_its_budget_it_finds_the_largest_dot_products():
    queries, rows = (sparse.random_array((size, 30), density=0.4, rng=size).tocsr() for size in (9, 40))
    pairs, products = sharing_terms(queries, rows, 5)
    exact = (queries @ rows.T).toarray()
    assert pairs[:, 1].reshape(9, 5).tolist() == np.argsort(-exact)[:, :5].tolist()
    np.testing.assert_allclose(products, exact[tuple(pairs.T)])


def test_a_term_that_too_many_rows_have_is_not_read(monkeypatch):
    monkeypatch.setattr(inverted_index, "POSTINGS", 10)
    rows = sparse.csr_array(np.column_stack([np.ones(50), np.arange(50) == 7]))
    assert sharing_terms(sparse.csr_array([[5.0, 1.0]]), rows, 20)[0].tolist() == [[0, 7]]
