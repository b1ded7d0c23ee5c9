"""Measuring rankers on held-out links: the rank of each link's target, and how far confidence holds."""

import numpy as np
import torch
from torch import Tensor

from ..graph.graph import Flags, Numbers
from ..metrics import Metrics, filtered_ranks
from .calibration import UNPARTNERED_SHARE, Calibration

PROPOSED, CONFIDENT = 0.5, 0.9
BANDS = 10


def ranks_of_partners(candidates: Tensor, scores: Tensor, partners: Tensor, among: int) -> Tensor:
    """candidates, scores: [links, candidates]. All other entities tie behind the candidates."""
    is_partner = candidates == partners[:, None]
    ranks = filtered_ranks(scores, is_partner.int().argmax(1))
    return torch.where(is_partner.any(1), ranks, (candidates.shape[1] + 1 + among) / 2)


def precision_and_recall(confidence: np.ndarray, right: Flags, true_pairs: int) -> Metrics:
    """Judge the matches whose confidence is a half or more."""
    proposed, found = int((confidence >= PROPOSED).sum()), int(right[confidence >= PROPOSED].sum())
    return {
        "precision": found / max(proposed, 1),
        "recall": found / true_pairs,
        "f1": 2 * found / (proposed + true_pairs),
    }


def reliability_without_some_targets(
    candidates: Numbers, scores: np.ndarray, links: Numbers, calibration: Calibration
) -> Metrics:
    """Strike a quarter of the links' targets from every list, so that their sources have no partner."""
    # Links are in the order of a hash.
    gone = links[:: round(1 / UNPARTNERED_SHARE), 1]
    chances = calibration.chances(np.where(np.isin(candidates, gone), -np.inf, scores))[:, :-1]
    best = np.take_along_axis(candidates, chances.argmax(axis=1)[:, None], 1)[:, 0]
    return reliability(
        chances.max(axis=1), (best == links[:, 1]) & ~np.isin(best, gone), len(links) - len(gone)
    )


def reliability(confidence: np.ndarray, right: Flags, true_pairs: int) -> Metrics:
    """Judge the best matches. Calibration error is the mean gap from a band's confidence to its accuracy."""
    confident, band = confidence >= CONFIDENT, (confidence * BANDS).astype(np.int64).clip(max=BANDS - 1)
    return {
        "confident": int(confident.sum()),
        "precision": float(right[confident].sum() / max(confident.sum(), 1)),
        "coverage": float(right[confident].sum() / max(true_pairs, 1)),
        "calibration_error": float(np.abs(np.bincount(band, confidence - right)).sum() / len(right)),
    }
