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


@pytest.mark.parametrize("table", ["relation_profiles", "neighbour_profiles"])
def test_cosines_amended_for_the_hidden_facts_are_those_worked_out_afresh(views, table):
    intact, profiles = (getattr(view, table) for view in views[:2])
    entities = np.arange(views[0].index.size)[::-1]
    before = intact.cosines(entities)
    np.testing.assert_allclose(profiles.amended(entities, before), profiles.cosines(entities), atol=1e-5)
    np.testing.assert_array_equal(before, intact.cosines(entities))


@pytest.mark.parametrize("ends", [slice(None), np.array([7, 2, 7])])
def test_a_walks_reach_is_that_of_stepping_to_any_neighbour_but_never_on_from_its_start(views, ends):
    view, starts = views[1], np.array([3, 0, 3, 11])
    step = view.adjacency.toarray() / view.degree.clip(1)[:, None]
    away, expected = starts[:, None] != np.arange(view.index.size), step[starts]
    for found in view.reach(starts, ends):
        np.testing.assert_allclose(found, expected[:, ends], atol=1e-6)
        assert found.dtype == np.float32
        expected = (expected * away) @ step
