import numpy as np
import pytest

from linklens.engine.alignment.calibration import Calibration
from linklens.engine.alignment.evaluate import reliability


def lists(draw, count, unpartnered):
    """Long ones: the fit hides a partner, and that leaves a short list with noticeably fewer rivals."""
    is_partner = np.eye(40, dtype=bool)[draw.integers(40, size=count)]
    is_partner[: round(unpartnered * count)] = False
    return 7 * (draw.normal(size=(count, 40)) + 3.5 * is_partner) - 40, is_partner


@pytest.mark.parametrize("unpartnered", [0.1, 0.25, 0.8])
def test_confidence_holds_however_many_lack_a_partner(unpartnered):
    draw = np.random.default_rng(0)
    known = lists(draw, 3000, 0)
    fitted = Calibration.guessed(known[0]).fitted(*known)
    scores, is_partner = lists(draw, 8000, unpartnered)
    chances = fitted.shifted(fitted.shift_for(scores, 0)).chances(scores)
    assert chances[:, -1].mean() == pytest.approx(unpartnered, abs=0.03)
    for low, high in ((0.2, 0.5), (0.5, 0.8), (0.8, 1)):
        band = (chances[:, :-1] > low) & (chances[:, :-1] <= high)
        assert is_partner[band].mean() == pytest.approx(chances[:, :-1][band].mean(), abs=0.06)


def test_with_no_known_links_a_fit_stays_where_it_starts():
    assert Calibration(2, -1).fitted(np.empty((0, 5)), np.empty((0, 5), bool)) == pytest.approx(
        (2, -1, False)
    )


def test_reliability_of_a_worked_example():
    confidence, right = np.array([1, 0.95, 0.9, 0.25, 0.2]), np.array([True, True, False, True, False])
    assert reliability(confidence, right, true_pairs=4) == pytest.approx(
        {"confident": 3, "precision": 2 / 3, "coverage": 2 / 4, "calibration_error": (0.85 + 0.55) / 5}
    )
