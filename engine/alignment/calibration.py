"""Turning an entity's candidate scores into the chance that each is its partner, or that none is."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, logit, logsumexp

from ..graph.graph import Flags

# Every known link has a partner, and real entities often don't. So each link is also used with its partner
# hidden, as if this share of entities had none.
UNPARTNERED_SHARE = 0.25
LIKELY_SHARES = (0.05, 0.95)
FIRMNESS = 2.0  # how hard weights are held to where they start: it decides where known links are few


class Calibration(NamedTuple):
    """A softmax over the candidates and one more option, "none of these", which scores 0.

    For an entity that may have several partners, each candidate stands against that option alone.
    """

    sharpness: float = 1.0
    shift: float = 0.0
    several: bool = False

    @classmethod
    def guessed(cls, scores: np.ndarray) -> "Calibration":
        """A start for scores of any scale: the usual best candidate leads the usual second by four."""
        best = np.sort(scores, axis=1)[:, ::-1]
        sharpness = 4 / max(float((best[:, 0] - best[:, :2].min(axis=1)).mean()), 1e-3)
        return cls(sharpness, 3 - sharpness * float(best[:, 0].mean()))

    def fitted(self, scores: np.ndarray, is_partner: Flags) -> "Calibration":
        """The calibration that best fits known links. scores, is_partner: [links, candidates]."""
        (scale,), shift = fit_odds(self.odds(scores)[..., None], is_partner, [1.0], least=0.01)
        return Calibration(scale * self.sharpness, scale * self.shift + shift)

    def shifted(self, shift: float, several: bool = False) -> "Calibration":
        return Calibration(self.sharpness, self.shift + shift, several)

    def chances(self, scores: np.ndarray) -> np.ndarray:
        """Each candidate's chance, as [entities, candidates + 1]. The last is that none is right."""
        odds = self.odds(scores)
        if self.several:
            return np.column_stack([expit(odds), expit(-odds).prod(axis=1)])
        return np.exp(_log_chances(odds))

    def shift_for(self, scores: np.ndarray, missed: float) -> float:
        """The shift for these entities, of which more or fewer may lack a partner than the fit assumed.

        Their share is found by expectation maximisation.
        missed: the share of known partners that were no candidate, and so count as none.
        """
        assumed = share = UNPARTNERED_SHARE + (1 - UNPARTNERED_SHARE) * min(missed, 0.9)
        odds = logsumexp(self.odds(scores), axis=1)
        for _ in range(30):
            # Two made-up entities of the assumed kind steady a small graph.
            none = expit(logit(share) - logit(assumed) - odds).sum() + 2 * assumed
            share = np.clip(none / (len(odds) + 2), *LIKELY_SHARES)
        return float(logit(assumed) - logit(share))

    def shift_to_own_share(self, scores: np.ndarray) -> float:
        """If these chances are right as they are: the shift for rankers that were fitted on known links."""
        return float(
            logit(UNPARTNERED_SHARE) - logit(self.chances(scores)[:, -1].mean().clip(*LIKELY_SHARES))
        )

    def odds(self, scores: np.ndarray) -> np.ndarray:
        return self.sharpness * scores.astype(np.float64) + self.shift


def fit_odds(
    features: np.ndarray, is_partner: Flags, start: Sequence[float], least: float
) -> tuple[list[float], float]:
    """The weights and the shift that make log-odds of features [known links, candidates, features]."""
    outcome, origin = np.column_stack([is_partner, ~is_partner.any(axis=1)]), np.append(start, 0)

    def loss(point: np.ndarray) -> float:
        odds = features @ point[:-1] + point[-1]
        with_partner = _log_chances(odds)[outcome].sum()
        without_partner = _log_chances(np.where(is_partner, -np.inf, odds))[:, -1].sum()
        fit = (1 - UNPARTNERED_SHARE) * with_partner + UNPARTNERED_SHARE * without_partner
        # A shift is in log-odds, where a step of one means less than it does in a weight.
        change = (point - origin) * np.append(np.ones(len(start)), 0.3)
        return float(FIRMNESS * change @ change - fit)

    *weights, shift = minimize(loss, origin, bounds=[*[(least, None)] * len(start), (None, None)]).x.tolist()
    return weights, shift


def _log_chances(odds: np.ndarray) -> np.ndarray:
    return log_softmax(np.pad(odds, ((0, 0), (0, 1))), axis=1)
