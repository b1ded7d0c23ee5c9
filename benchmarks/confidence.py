"""How often the suggestions in each band of confidence are test facts."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import click
import numpy as np
from scipy.special import expit

from linklens.engine.completion.confidence.training import judged_suggestions
from linklens.engine.completion.hold_out import Batch
from linklens.engine.completion.models import COMPLETION_MODELS
from linklens.engine.completion.predictor import CompletionPredictor
from linklens.engine.graph.graph import Part
from linklens.engine.graph.view import GraphView
from linklens.engine.predictor import COMBINED

from .running import show_row

BANDS = (0, 0.02, 0.1, 0.3, 0.6, 1)


def show_bands(asked: Iterable[tuple[CompletionPredictor, Sequence[Batch]]]) -> None:
    chances, verdicts = [], []
    for predictor, batches in asked:
        kind, random = COMPLETION_MODELS[predictor.name].confidence, np.random.default_rng(0)
        read, held_out = (GraphView.of(predictor.graph, part) for part in (Part.TRAIN, Part.TEST))
        found = judged_suggestions(kind, predictor.ensemble, read, batches, held_out, random)[COMBINED]
        chances.append(expit(kind.log_odds(found.features, predictor.learned.confidence[COMBINED])))
        verdicts.append(found.right)
    chance, right = np.concatenate(chances), np.concatenate(verdicts)
    click.echo("Band (suggestions): mean confidence, share right")
    for low, high in pairwise(BANDS):
        if (band := (chance > low) & (chance <= high)).any():
            show_row(f"{low} to {high} ({band.sum():,})", (chance[band].mean(), right[band].mean()))
