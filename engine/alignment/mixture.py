"""Fitting the weights of likenesses, from a few seeds or from none.

Seeds all have partners, and many records have none, so weights that fit the seeds alone are too trusting.
A matched entity's candidates, with its partner hidden, are a decoy: they show what an entity without a
partner sees. The real lists of candidates are a mixture of such lists, with a share π, and of lists that hold
a partner. For candidates with log-odds s, a list is real and not a decoy by the odds

    π · (1 + Σ exp s) · real lists / decoys.

Fitting that finds the weights and π together, so the scores are log-odds for this very data.
"""

from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import logit
from torch import Tensor
from torch.nn import functional as F

from ..graph.graph import Flags, Vectors

FIRMNESS = 0.5  # how hard the weights are held to their defaults
LOOSENESS = 0.05  # the same for the base and for π, which start at even odds
UNPARTNERED = (0.02, 0.98)  # the bounds of π
NEVER = -1e4  # log-odds. Minus infinity would spoil the gradients.


class Lists(NamedTuple):
    features: Vectors  # [lists, candidates, features], measured from their centres, and 0 where missing
    offsets: Vectors  # [lists, candidates]: log-odds that are not fitted, such as the competing claims


class Examples(NamedTuple):
    real: Lists
    decoys: Lists  # the same lists, as they are without the partner
    is_partner: Flags  # [lists, candidates]
    chances: Vectors  # [lists]: that its partner is the right one; 0 for a list without one
    is_seed: Flags  # [lists]
    rejected: Lists  # each of one pair


def fit_mixture(examples: Examples, defaults: Vectors) -> tuple[Vectors, float]:
    """The weights, none of them negative, and the base."""
    real, decoys, rejected = (
        [torch.as_tensor(table, dtype=torch.float64) for table in lists]
        for lists in (examples.real, examples.decoys, examples.rejected)
    )
    is_partner, chances, is_seed = map(
        torch.as_tensor, (examples.is_partner, examples.chances, examples.is_seed)
    )
    start = np.append(defaults, [0.0, 0.0])
    sizes = np.log(len(chances) / max(float(chances.sum()), 1))

    @torch.enable_grad()
    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        point = torch.tensor(values, requires_grad=True)
        weights, base, unpartnered = point[:-2], point[-2], point[-1]  # the last is π's logit
        of_real, of_decoys, of_rejected = (
            table @ weights + base + more for table, more in (real, decoys, rejected)
        )
        of_decoys = of_decoys.masked_fill(is_partner, NEVER)

        def is_real(odds: Tensor) -> Tensor:
            return F.logsigmoid(unpartnered) + F.softplus(odds.logsumexp(1)) + sizes

        total = F.softplus(-is_real(of_real)).sum() + (chances * F.softplus(is_real(of_decoys))).sum()
        # A seed counts once with its partner and once without, so its odds are those of an even mixture.
        seeds, hidden = of_real[is_seed] + unpartnered, of_decoys[is_seed] + unpartnered
        right = seeds.masked_fill(~is_partner[is_seed], NEVER).logsumexp(1)
        total += (F.softplus(seeds.logsumexp(1)) - right + F.softplus(hidden.logsumexp(1))).sum()
        total += F.softplus(of_rejected).sum()
        change = (point - torch.as_tensor(start)) ** 2
        total += FIRMNESS * change[:-2].sum() + LOOSENESS * change[-2:].sum()
        return total.item(), torch.autograd.grad(total, point)[0].numpy()

    bounds = [*[(0, None)] * len(defaults), (None, None), tuple(logit(UNPARTNERED))]
    found = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 100}).x
    return found[:-2].astype(np.float32), float(found[-2])
