"""Measuring matches against a list of all the true pairs, which also shows the wrong matches."""

from collections.abc import Sequence

import numpy as np

from ..checkpoint.measurements import Evaluation, Protocol
from ..errors import LinkLensError
from ..graph.graph import Flags, Numbers, Part
from ..io.reader import SkippedLine
from .evaluate import PROPOSED, precision_and_recall, reliability
from .pairs import are_among, paired
from .predictor import AlignmentPredictor


def against_gold(predictor: AlignmentPredictor, gold: Numbers, skipped: Sequence[SkippedLine]) -> Evaluation:
    """gold: [pairs, 2], in the joint numbering. The seeds' sources are left out of it and of the matches."""
    pair = predictor.pair

    def is_settled(pairs: Numbers, seeds: Numbers) -> Flags:
        return are_among(pairs, seeds) if pair.several[0] else np.isin(pairs[:, 0], seeds)

    seeds = pair.joint(*Part)
    if is_settled(gold, seeds).all():  # The file is the links themselves, so their test part is judged.
        seeds = pair.joint(Part.TRAIN, Part.VALID)
    if not len(true := gold[~is_settled(gold, seeds)]):
        raise LinkLensError("The model has learned from every pair in that file.", "Give other true pairs.")
    sources, results = pair.sides[0], {}
    for ranker in predictor.ranker_names:
        candidates, scores = predictor.best(ranker, sources, False)
        chances, pairs = predictor.calibration(ranker).chances(scores)[:, :-1], paired(sources, candidates)
        is_best = np.arange(chances.shape[1]) == 0
        judged = (is_best | (chances >= PROPOSED)).ravel() & ~is_settled(pairs, seeds)
        confidence, right = chances.ravel()[judged], are_among(pairs[judged], true)
        error = reliability(confidence, right, len(true))["calibration_error"]
        results[ranker] = precision_and_recall(confidence, right, len(true)) | {"calibration_error": error}
    description = f"Matches with a confidence of {PROPOSED} or more, against {len(true):,} true pairs."
    description += f" Seeds left out: {len(seeds):,}."
    if skipped:
        description += (
            f" Lines not used: {len(skipped):,}, such as line {skipped[0].line}: {skipped[0].reason}."
        )
    unseen = int((~np.isin(true, pair.joint_facts[:, ::2])).any(axis=1).sum())
    return Evaluation(Protocol(description, len(true), unseen), results)
