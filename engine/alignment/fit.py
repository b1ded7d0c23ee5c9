"""Training for alignment: names, self-training on the evidence, NMN, then their weights and confidence."""

from dataclasses import replace

import numpy as np
import torch

from ..errors import LinkLensError, Message
from ..graph.graph import GraphPair, Numbers, Part, Vectors
from ..graph.splits import split_links
from ..io.dataset import Dataset
from ..training.trainer import Trainer
from .assignment import Competition
from .attribute_training import MIN_START, AttributeRounds
from .ensemble import CONTENDERS, Contenders, PartWeights
from .evidence.comparisons import Comparisons
from .evidence.names import NameIndex
from .evidence.neighbours import Anchors, NeighbourEvidence
from .evidence.values import is_described
from .evidence.weighing import GraphEvidence, PairEvidence
from .learned import LearnedMatching
from .names import NameVectors, as_stored, read_names, resolved, script_advice, shareable
from .nmn.ranker import NmnRanker
from .nmn.structure import Structure
from .nmn.training import AlignmentTraining
from .pairs import paired, places_of
from .predictor import ENOUGH_CHECKS, AlignmentPredictor
from .self_training import ENOUGH_SEEDS, MAX_TEACHERS, GraphRounds, RuledOut, Weighed, self_train
from .settings import AlignmentSettings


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
    grown, teachers = _self_trained(pair, structure, names, ruled_out, settings, trainer, advice)

    vectors = names_or_outlines(names, structure, seeds, settings.dim)
    settings = replace(shareable(settings), dim=vectors.shape[1])
    starting_vectors = torch.as_tensor(vectors, device=device)
    training = AlignmentTraining(
        structure, pair.sides, starting_vectors, teachers, checks, ruled_out.pairs, settings, trainer
    )
    training.pretrain()
    if settings.matching:
        training.train_matching()
    trainer.processes.part_ways()

    trainer.tell("Scoring the candidates with NMN, and calibrating.")
    nmn = NmnRanker(training.network.requires_grad_(False), structure, settings)
    contenders = Contenders.chosen(pair, grown.pairs, grown.parts, nmn.score_pairs, pair.sides, seeds)
    notes, stand_ins = list(advice), seeds[:0]
    if len(checks) < ENOUGH_CHECKS:
        if isinstance(grown.evidence, GraphEvidence):
            notes.append(
                f"Confidence is rough: calibrating takes {ENOUGH_CHECKS} held-out links, and there were "
                f"{len(checks)}. A few hundred known pairs are enough."
            )
        # So few links could not even tell the scale of NMN's scores, or of the names'.
        stand_ins = teachers[:ENOUGH_SEEDS]
    learned = LearnedMatching(
        grown.evidence, _fit_weights(pair, grown.evidence, contenders), contenders, notes
    )
    return AlignmentPredictor(pair, nmn, starting_vectors, learned, settings).validated(checks, stand_ins)


def names_or_outlines(names: NameVectors | None, structure: Structure, seeds: Numbers, dim: int) -> Vectors:
    """The vectors that NMN starts from."""
    if names:
        return names.vectors
    return as_stored(NeighbourEvidence(structure, Anchors.certain(seeds), dim).outlines())


def _self_trained(
    pair: GraphPair,
    structure: Structure,
    names: NameVectors | None,
    ruled_out: RuledOut,
    settings: AlignmentSettings,
    trainer: Trainer,
    advice: list[str],
) -> tuple[Weighed, Numbers]:
    index, start = names and NameIndex(pair, names), pair.joint(Part.TRAIN)
    auxiliary = index.clear_matches(pair.auxiliaries, trainer.device)[0] if index else start[:0]
    rounds: AttributeRounds | GraphRounds
    comparisons = Comparisons.of(pair, index, settings.has_meanings)
    if settings.attributes and is_described(pair) and comparisons.by_respect:
        rounds = AttributeRounds(comparisons, ruled_out, trainer)
    else:
        rounds = GraphRounds(pair, index, ruled_out, trainer)
    is_bare = isinstance(rounds, GraphRounds)
    if not is_bare or len(start) < ENOUGH_SEEDS:
        clear = rounds.clear_matches
        start = np.concatenate([start, clear[~np.isin(clear, start).any(axis=1) & ~ruled_out.bar(clear)]])
    _require_a_start(start, bool(names) or not is_bare, advice)
    grown, teachers = self_train(
        rounds, pair, structure, start, auxiliary, ruled_out, settings.rounds, trainer
    )
    return grown, teachers if is_bare else teachers[:: len(teachers) // MAX_TEACHERS + 1]


def _split(dataset: Dataset, settings: AlignmentSettings, seed: int) -> GraphPair:
    pair = split_links(replace(dataset.pair_for("nmn"), cardinality=settings.cardinality), seed)
    if settings.seeds:
        return pair
    return replace(pair, parts=np.where(pair.parts == Part.TEST, Part.TEST, Part.UNUSED))


def _require_a_start(start: Numbers, reads_text: bool, advice: list[str]) -> None:
    if len(start) < MIN_START:
        origin = "seeds and clearly matching names" if reads_text else "seeds, and names=none reads no names"
        cause = f"Matching needs {MIN_START} pairs to start from, and has {len(start)} from {origin}."
        links = Message("--links, a table of source and target.", page="a table of known pairs.")
        raise LinkLensError(" ".join([cause, *advice]), ("Or give " if advice else "Give ") + links)


def _fit_weights(pair: GraphPair, evidence: PairEvidence, contenders: Contenders) -> PartWeights:
    """It uses the validation links, because NMN has trained on the seeds and seems better on them."""
    seeds, checks, sides = pair.joint(Part.TRAIN), pair.joint(Part.VALID), pair.exclusive_sides
    competition = Competition.within(pair, contenders.pairs, contenders.raw[:, :-1].sum(axis=1), seeds)
    given, partners = checks.T[sides].ravel(), checks.T[::-1][sides].ravel()
    leaders = competition.leaders(given, min(CONTENDERS, *map(len, pair.sides)))
    examples = places_of(paired(given, leaders), contenders.pairs).reshape(leaders.shape)
    return PartWeights.fit(evidence, contenders.raw, examples, leaders == partners[:, None])
