"""Training for alignment: names, self-training on the evidence, NMN, then their weights and confidence."""

from dataclasses import replace

import numpy as np
import torch

from ..errors import LinkLensError, Message
from ..graph.graph import GraphPair, Numbers, Part
from ..graph.splits import split_links
from ..io.dataset import Dataset
from ..training.trainer import Trainer
from .assignment import Competition
from .ensemble import CONTENDERS, Contenders, PartWeights
from .evidence.names import NameEvidence, NameIndex
from .evidence.neighbours import Anchors, NeighbourEvidence
from .learned import LearnedMatching
from .names import NameVectors, as_stored, read_names, resolved, script_advice, shareable
from .nmn.ranker import NmnRanker
from .nmn.structure import Structure
from .nmn.training import AlignmentTraining
from .pairs import paired, places_of
from .predictor import ENOUGH_CHECKS, AlignmentPredictor
from .self_training import ENOUGH_SEEDS, RuledOut, self_train
from .settings import AlignmentSettings

MIN_START = 3


def fit(dataset: Dataset, settings: AlignmentSettings, trainer: Trainer) -> AlignmentPredictor:
    pair, settings = _split(dataset, settings, trainer.seed), resolved(settings, dataset.names)
    names = read_names(pair, dataset.names, settings, trainer)
    return _fit(pair, names, RuledOut(), settings, trainer)


def refit(
    old: AlignmentPredictor, pair: GraphPair, ruled_out: RuledOut, trainer: Trainer
) -> AlignmentPredictor:
    """Train on other links between the same graphs. The checkpoint has the names, so no encoder runs."""
    evidence = old.learned.evidence.names
    return _fit(pair, evidence.names if evidence else None, ruled_out, old.settings, trainer)


def _fit(
    pair: GraphPair,
    names: NameVectors | None,
    ruled_out: RuledOut,
    settings: AlignmentSettings,
    trainer: Trainer,
) -> AlignmentPredictor:
    device = trainer.device
    advice = script_advice(pair, names, settings)
    trainer.tell(*advice)

    structure, seeds, checks = Structure(pair, device), pair.joint(Part.TRAIN), pair.joint(Part.VALID)
    name_evidence, start, auxiliary = None, seeds, seeds[:0]
    if names:
        index = NameIndex(pair, names)
        name_matches, crowding = index.clear_matches(pair.sides, device)
        name_evidence = NameEvidence(index, crowding)
        auxiliary = index.clear_matches(pair.auxiliaries, device)[0]
        if len(seeds) < ENOUGH_SEEDS:
            is_free = ~np.isin(name_matches, seeds).any(axis=1) & ~ruled_out.bar(name_matches)
            start = np.concatenate([seeds, name_matches[is_free]])
    _require_a_start(start, name_evidence, advice)
    grown = self_train(
        pair, structure, name_evidence, seeds, start, auxiliary, ruled_out, settings.rounds, trainer
    )

    if names:
        vectors = names.vectors
    else:
        vectors = as_stored(NeighbourEvidence(structure, Anchors.certain(seeds), settings.dim).outlines())
    settings = replace(shareable(settings), dim=vectors.shape[1])
    starting_vectors = torch.as_tensor(vectors, device=device)
    training = AlignmentTraining(
        structure, pair.sides, starting_vectors, grown.teachers, checks, ruled_out.pairs, settings, trainer
    )
    training.pretrain()
    if settings.matching:
        training.train_matching()
    trainer.processes.part_ways()

    trainer.tell("Scoring the candidates with NMN, and calibrating.")
    nmn = NmnRanker(training.network.requires_grad_(False), structure, settings)
    contenders = Contenders.chosen(
        grown.pairs, grown.parts, nmn.score_pairs, pair.sides, seeds, pair.num_entities
    )
    notes, stand_ins = list(advice), seeds[:0]
    if len(checks) < ENOUGH_CHECKS:
        notes.append(
            f"Confidence is rough: calibrating takes {ENOUGH_CHECKS} held-out links, and there were "
            f"{len(checks)}. A few hundred known pairs are enough."
        )
        # So few links could not even tell the scale of NMN's scores, or of the names'.
        stand_ins = grown.teachers[:ENOUGH_SEEDS]
    learned = LearnedMatching(
        grown.evidence, _fit_weights(pair, contenders, seeds, checks), contenders, notes
    )
    return AlignmentPredictor(pair, nmn, starting_vectors, learned, settings).validated(checks, stand_ins)


def _split(dataset: Dataset, settings: AlignmentSettings, seed: int) -> GraphPair:
    pair = split_links(dataset.pair_for("nmn"), seed)
    if settings.seeds:
        return pair
    return replace(pair, parts=np.where(pair.parts == Part.TEST, Part.TEST, Part.UNUSED))


def _require_a_start(start: Numbers, names: NameEvidence | None, advice: list[str]) -> None:
    if len(start) < MIN_START:
        origin = "seeds and clearly matching names" if names else "seeds, and names=none reads no names"
        cause = f"Matching needs {MIN_START} pairs to start from, and has {len(start)} from {origin}."
        links = Message("--links, a table of source and target.", page="a table of known pairs.")
        raise LinkLensError(" ".join([cause, *advice]), ("Or give " if advice else "Give ") + links)


def _fit_weights(pair: GraphPair, contenders: Contenders, seeds: Numbers, checks: Numbers) -> PartWeights:
    """It uses the validation links, because NMN has trained on the seeds and seems better on them."""
    competition = Competition(contenders.pairs, contenders.raw[:, :2].sum(axis=1), seeds, pair.num_entities)
    given, partners = checks.T.ravel(), checks.T[::-1].ravel()
    leaders = competition.leaders(given, min(CONTENDERS, *map(len, pair.sides)))
    examples = places_of(paired(given, leaders), contenders.pairs).reshape(leaders.shape)
    return PartWeights.fit(contenders.raw, examples, leaders == partners[:, None])
