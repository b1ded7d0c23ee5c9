"""Turning a source's candidate scores into the chance that each is its partner."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from ..graph.graph import Flags, Vectors

# Every validation source has a partner, and real ones often don't. So each is also used with its partner
# hidden, as if this share of sources had none.
UNPARTNERED_SHARE = 0.2
PRIOR = 0.05  # keeps the fit finite when a few validation links are all easy


@dataclass(frozen=True)
class Calibration:
    """A softmax over the candidates and one more option, "none of these", which scores `threshold`."""

    sharpness: float
    threshold: float

    @classmethod
    def fit(cls, scores: Vectors, is_partner: Flags) -> "Calibration":
        """scores, is_partner: [validation sources, candidates]."""
        centre, spread = float(scores.max(axis=1).mean()), max(float(scores.std()), 1e-6)
        outcome = np.column_stack([is_partner, ~is_partner.any(axis=1)])
        hidden = np.where(is_partner, -np.inf, scores)

        def candidate(point: np.ndarray) -> "Calibration":
            return cls(float(np.exp(point[0])) / spread, centre + float(point[1]) * spread)

        def loss(point: np.ndarray) -> float:
            calibration = candidate(point)
            with_partner = calibration._log_chances(scores)[outcome].sum()
            without_partner = calibration._log_chances(hidden)[:, -1].sum()
            fit = (1 - UNPARTNERED_SHARE) * with_partner + UNPARTNERED_SHARE * without_partner
            return float(PRIOR * point @ point - fit)

        return candidate(minimize(loss, np.zeros(2), method="Nelder-Mead").x)

    def confidence(self, scores: Vectors) -> np.ndarray:
        return np.exp(self._log_chances(scores)[:, :-1])

    def _log_chances(self, scores: np.ndarray) -> np.ndarray:
        logits = self.sharpness * (scores.astype(np.float64) - self.threshold)
        return log_softmax(np.pad(logits, ((0, 0), (0, 1))), axis=1)
