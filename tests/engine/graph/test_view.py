"""A view that hides facts changes only a few rows of its tables. They must be what counting afresh gives."""

import numpy as np
import pytest

from linklens.engine.model import predictor_of


@pytest.fixture(params=[1, 40])
def views(request, models):
    whole = predictor_of(models["kbgat"]).view
    facts = np.random.default_rng(0).permutation(np.flatnonzero(whole.index.read))[: request.param]
    return whole, whole.without(facts), whole.dropping(facts)


@pytest.mark.parametrize("table", ["relation_counts", "has_relation", "neighbour_counts", "adjacency"])
def test_the_tables_are_those_of_a_graph_without_the_facts(views, table):
    whole, hiding, lacking = views
    before = getattr(whole, table).toarray()
    np.testing.assert_array_equal(getattr(hiding, table).toarray(), getattr(lacking, table).toarray())
    np.testing.assert_array_equal(getattr(whole, table).toarray(), before)
    np.testing.assert_array_equal(hiding.degree, lacking.degree)


@pytest.mark.parametrize("table", ["relation_profiles", "neighbour_profiles"])
def test_the_cosines_follow_the_changed_rows(views, table):
    intact, profiles = (getattr(view, table) for view in views[:2])
    rows = profiles.rows.toarray()
    found = profiles.cosines(np.arange(len(rows)))
    np.testing.assert_allclose(found, rows @ rows.T, atol=1e-5)
    assert not np.allclose(found, intact.cosines(np.arange(len(rows))), atol=1e-5)
