import numpy as np
import pytest

from linklens.engine.graph.ngrams import gram_table, trigram_table


@pytest.mark.parametrize(
    ("table_of", "shared", "own", "idf"),
    [(gram_table, 3, 4, lambda ratio: np.log(ratio) + 1), (trigram_table, 1, 2, np.log1p)],
)
def test_the_cosine_follows_the_idf_that_released_models_learned_on(table_of, shared, own, idf):
    """shared, own: how many grams " abc " has in common with " abd ", and how many it has alone."""
    table = table_of(["abc", "ABD", ""]).toarray()
    common, rare = shared * idf(3 / 2) ** 2, own * idf(3) ** 2
    assert table @ table[0] == pytest.approx([1, common / (common + rare), 0])


@pytest.mark.parametrize("table_of", [gram_table, trigram_table])
def test_names_that_are_all_empty_give_empty_rows(table_of):
    assert table_of(["", ""]).shape == (2, 0)
