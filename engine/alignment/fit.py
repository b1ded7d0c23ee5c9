"""Training for alignment: names, self-training on the evidence, NMN, and then their blend and confidence."""

from dataclasses import replace

import numpy as np
import torch

from ..errors import LinkLensError
from ..graph.graph import GraphPair, Numbers, Part
from ..graph.splits import split_links
from ..io.dataset import Dataset
from ..training.trainer import Trainer
from .assignment import Competition
from .ensemble import CONTENDERS, Blend, Contenders
from .evidence.names import NameEvidence, NameIndex
from .evidence.neighbours import Anchors, NeighbourEvidence
from .learned import Learned
from .names import Names, as_stored, read_names, resolved, script_advice, shareable
from .nmn.ranker import NmnRanker
from .nmn.structure import Structure
from .nmn.training import AlignmentTraining
from .pairs import paired, places_of
from .predictor import AlignmentPredictor
from .self_training import ENOUGH_SEEDS, Negatives, self_train
from .settings import AlignmentSettings

MIN_START = 3
ENOUGH_CHECKS = 30


def fit(dataset: Dataset, settings: AlignmentSettings, trainer: Trainer) -> AlignmentPredictor:
    pair, settings = _split(dataset, settings, trainer.seed), resolved(settings, dataset.names)
    names = read_names(pair, dataset.names, settings, trainer)
    return _fit(pair, names, Negatives(), settings, trainer)


def refit(
    old: AlignmentPredictor, pair: GraphPair, negatives: Negatives, trainer: Trainer
) -> AlignmentPredictor:
    """On other links between the same graphs. The checkpoint has the names, so it needs no encoder."""
    evidence = old.learned.evidence.names
    return _fit(pair, evidence.names if evidence else None, negatives, old.settings, trainer)


def _fit(
    pair: GraphPair, names: Names | None, negatives: Negatives, settings: AlignmentSettings, trainer: Trainer
) -> AlignmentPredictor:
    device = trainer.device
    advice = script_advice(pair, names, settings)
    trainer.tell(*advice)

    structure, seeds, checks = Structure(pair, device), pair.joint(Part.TRAIN), pair.joint(Part.VALID)
    name_evidence, start, auxiliary = None, seeds, seeds[:0]
    if names:
        index = NameIndex(pair, names)
        name_matches, crowding = index.clear_matches(pair.sides, device)
        name_evidence, auxiliary = (
            NameEvidence(index, crowding),
            index.clear_matches(pair.auxiliaries, device)[0],
        )
        if len(seeds) < ENOUGH_SEEDS:
            is_free = ~np.isin(name_matches, seeds).any(axis=1) & ~negatives.bar(name_matches)
            start = np.concatenate([seeds, name_matches[is_free]])
    _require_a_start(start, name_evidence, advice)
    grown = self_train(
        pair, structure, name_evidence, seeds, start, auxiliary, negatives, settings.rounds, trainer
    )

    if names:
        vectors = names.vectors
    else:
        vectors = as_stored(NeighbourEvidence(structure, Anchors.certain(seeds), settings.dim).outlines())
    settings = replace(shareable(settings), dim=vectors.shape[1])
    starting_vectors = torch.as_tensor(vectors, device=device)
    training = AlignmentTraining(
        structure, pair.sides, starting_vectors, grown.teachers, checks, negatives.pairs, settings, trainer
    )
    training.pretrain()
    if settings.matching:
        training.train_matching()
    trainer.processes.part_ways()

    trainer.tell("Scoring the candidates with NMN, and calibrating.")
    nmn = NmnRanker(training.network.requires_grad_(False), structure, settings)
    contenders = Contenders.chosen(grown.pairs, grown.parts, nmn, pair.sides, seeds)
    notes = advice + [_rough_confidence(len(checks))] * (len(checks) < ENOUGH_CHECKS)
    learned = Learned(grown.evidence, _blend(pair, contenders, seeds, checks), contenders, notes)
    # Too few held-out links could not even tell the scale of NMN's scores, or of the names'.
    stand_ins = grown.teachers[: ENOUGH_SEEDS * (len(checks) < ENOUGH_CHECKS)]
    return AlignmentPredictor(pair, nmn, starting_vectors, learned, settings).calibrated(checks, stand_ins)


def _split(dataset: Dataset, settings: AlignmentSettings, seed: int) -> GraphPair:
    pair = split_links(dataset.pair_for("nmn"), seed)
    if settings.seeds:
        return pair
    return replace(pair, parts=np.where(pair.parts == Part.TEST, Part.TEST, Part.UNUSED))


def _require_a_start(start: Numbers, names: NameEvidence | None, advice: list[str]) -> None:
    if len(start) < MIN_START:
        origin = "seeds and clearly matching names" if names else "seeds, and names=none reads no names"
        raise LinkLensError(
            " ".join(
                [
                    f"Matching needs {MIN_START} pairs to start from, and has {len(start)} from {origin}.",
                    *advice,
                    f"{'Or give' if advice else 'Give'} --links, a table of source and target.",
                ]
            )
        )


def _rough_confidence(checks: int) -> str:
    return (
        f"Confidence is rough: calibrating takes {ENOUGH_CHECKS} held-out links, and there were {checks}. "
        "A few hundred known pairs are enough."
    )


def _blend(pair: GraphPair, contenders: Contenders, seeds: Numbers, checks: Numbers) -> Blend:
    """On validation links: NMN has trained on the seeds, and would seem better on them than it is."""
    competition = Competition(contenders.pairs, contenders.raw[:, :2].sum(axis=1), seeds, pair.num_entities)
    given, partners = checks.T.ravel(), checks.T[::-1].ravel()
    leaders = competition.leaders(given, min(CONTENDERS, *map(len, pair.sides)))
    lessons = places_of(paired(given, leaders), contenders.pairs).reshape(leaders.shape)
    return Blend.fit(contenders.raw, lessons, leaders == partners[:, None])
