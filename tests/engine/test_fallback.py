import numpy as np

from linklens.engine.predictor import better_part


def test_combined_gives_way_to_the_part_that_clearly_validates_best():
    ranks = {"combined": np.tile([2.0, 5.0], 20), "kbgat": np.tile([2.0, 4.0], 20), "baseline": np.ones(40)}
    assert better_part(ranks) == "baseline"


def test_combined_stays_when_it_ties_or_loses_by_luck():
    combined = np.tile([1.0, 2.0], 20)
    assert better_part({"combined": combined, "kbgat": combined}) is None
    lucky = np.append(combined[:-1], 1.0)  # by one answer
    assert (1 / lucky).mean() > (1 / combined).mean()
    assert better_part({"combined": combined, "kbgat": lucky}) is None
