"""Growing the seeds into a whole matching: weigh the evidence, let the pairs compete, anchor the winners."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ..graph.graph import Flags, GraphPair, Numbers, Vectors
from ..training.sampling import batches, step_budget
from ..training.stage import Stage
from ..training.trainer import Trainer
from .assignment import Competition
from .calibration import UNPARTNERED_SHARE
from .evidence.names import NameEvidence
from .evidence.neighbours import Anchors, NeighbourEvidence
from .evidence.types import TypeEvidence
from .evidence.weighing import SHORTLIST, PairEvidence, Weighers
from .nmn.structure import Structure
from .pairs import are_among, distinct, paired, places_of

ENOUGH_SEEDS = 100  # with fewer, the pairs found teach beside them
MAX_TEACHERS = 5000
SETTLED = 0.02  # the rounds end when one changes no more than this share of the anchors
ENDS_AT = 0.4
STEPS, EPOCHS, BATCH_SIZE = 600, 60, 256
LEARNING_RATE, WEIGHT_DECAY = 0.03, 0.05


class RuledOut(NamedTuple):
    """The pairs that a curator has rejected, and the sources that have no counterpart."""

    pairs: Numbers = np.empty((0, 2), np.int64)
    sources: Numbers = np.empty(0, np.int64)

    def bar(self, pairs: Numbers) -> Flags:
        return are_among(pairs, self.pairs) | np.isin(pairs[:, 0], self.sources)


class SelfTrained(NamedTuple):
    evidence: PairEvidence
    pairs: Numbers  # the candidate pairs
    parts: Vectors  # [pairs, 2]
    teachers: Numbers  # the seeds; where they are few, also pairs that were found


def self_train(
    pair: GraphPair,
    structure: Structure,
    names: NameEvidence | None,
    seeds: Numbers,
    start: Numbers,
    auxiliary: Numbers,
    ruled_out: RuledOut,
    rounds: int,
    trainer: Trainer,
) -> SelfTrained:
    """start: the first anchors, which hold the seeds. auxiliary: fixed anchors, such as authors."""
    anchors, teachers, types = Anchors.certain(start), seeds, TypeEvidence(pair)
    for done in range(rounds + 1):
        neighbours = NeighbourEvidence(structure, anchors.and_certain(auxiliary))
        evidence = PairEvidence(names, types, neighbours, Weighers().to(trainer.device), trainer.device)
        pairs = evidence.candidate_pairs(pair.sides)
        features = evidence.features(pairs)
        # Pairs that names alone have chosen would teach that names are all that counts.
        if done or len(start) == len(seeds):
            examples = _examples(pair, pairs, evidence.weighed(features).sum(axis=1), teachers)
            wrong = evidence.features(ruled_out.pairs) if len(ruled_out.pairs) else features[:0]
            _teach(evidence.weighers, features, examples, wrong, f"Evidence, round {done + 1}", trainer)
        parts = evidence.weighed(features)
        scores = np.where(ruled_out.bar(pairs), -np.inf, parts.sum(axis=1))
        found = Anchors(*Competition(pairs, scores, seeds, pair.num_entities).winners())
        trainer.tell(f"Pairs matched so far, seeds included: {len(found.pairs):,}.")
        if len(seeds) < ENOUGH_SEEDS and len(found.pairs):
            teachers = found.pairs
        changed = 2 * len(distinct(found.pairs, anchors.pairs)) - len(found.pairs) - len(anchors.pairs)
        if changed <= SETTLED * len(found.pairs) or not len(found.pairs) or not trainer.has_time(ENDS_AT):
            break
        anchors = found
    evidence.weighers.requires_grad_(False)
    return SelfTrained(evidence, pairs, parts, teachers if len(teachers) else start)


def _examples(pair: GraphPair, pairs: Numbers, scores: Vectors, teachers: Numbers) -> Numbers:
    """[2 × teachers, 1 + negatives], places among the pairs: a teacher, then one of its entities' best."""
    teachers = teachers[:: len(teachers) // MAX_TEACHERS + 1]
    given, size = teachers.T.ravel(), min(SHORTLIST, *map(len, pair.sides))
    leaders = Competition(pairs, scores, teachers[:0], pair.num_entities).leaders(given, size)
    negatives = places_of(paired(given, leaders), pairs).reshape(leaders.shape)
    return np.column_stack([np.tile(places_of(teachers, pairs), 2), negatives])


def _teach(
    weighers: Weighers, features: Vectors, examples: Numbers, wrong: Vectors, name: str, trainer: Trainer
) -> None:
    """wrong: the features of rejected pairs, each of which counts as one more example."""
    table, is_repeat, rejected = (
        torch.as_tensor(part, device=trainer.device)
        for part in (features[examples], examples[:, 1:] == examples[:, :1], wrong)
    )
    batch = batches(len(table), BATCH_SIZE, trainer.device)

    def loss(_: int) -> Tensor:
        """Each example also counts with its partner hidden, when "none of these", at 0, is right."""
        chosen = next(batch)
        scores = weighers(table[chosen]).sum(-1)
        others = F.pad(scores[:, 1:].masked_fill(is_repeat[chosen], -torch.inf), (0, 1)).logsumexp(1)
        losses = (1 - UNPARTNERED_SHARE) * F.softplus(others - scores[:, 0]) + UNPARTNERED_SHARE * others
        if not len(rejected):
            return losses.mean()
        return losses.mean() + F.softplus(weighers(rejected).sum(-1)).sum() / len(table)

    steps = step_budget(STEPS, len(table), BATCH_SIZE, EPOCHS)
    # It is brief, and half-taught weights would spoil the round, so a time limit leaves it alone.
    stage = Stage(
        name, steps, loss, np.inf, learning_rate=LEARNING_RATE, schedule="cosine", weight_decay=WEIGHT_DECAY
    )
    trainer.run(weighers, stage)
