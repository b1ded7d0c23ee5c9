"""Growing the seeds into a whole matching: weigh the evidence, let the pairs compete, anchor the winners."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ..graph.graph import Flags, GraphPair, Numbers, Part, Vectors
from ..training.sampling import batches, step_budget
from ..training.stage import Stage
from ..training.trainer import Trainer
from .assignment import Competition
from .calibration import UNPARTNERED_SHARE
from .evidence.names import NameIndex
from .evidence.neighbours import Anchors, NeighbourEvidence
from .evidence.types import TypeEvidence
from .evidence.weighing import SHORTLIST, GraphEvidence, PairEvidence, Weighers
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


class Weighed(NamedTuple):
    evidence: PairEvidence
    pairs: Numbers  # the candidate pairs
    parts: Vectors  # [pairs, evidence.PARTS]


# Weighs the evidence anew, given the neighbours' evidence, the pairs matched so far and those that may teach.
Round = Callable[[NeighbourEvidence, Anchors, Numbers], Weighed]


def self_train(
    weigh: Round,
    pair: GraphPair,
    structure: Structure,
    start: Numbers,
    auxiliary: Numbers,
    ruled_out: RuledOut,
    rounds: int,
    trainer: Trainer,
) -> tuple[Weighed, Numbers]:
    """The last round's evidence; and the seeds or, where they are few, the pairs that were found.

    start: the first anchors, which hold the seeds. auxiliary: fixed anchors, such as authors.
    """
    seeds = teachers = pair.joint(Part.TRAIN)
    anchors = Anchors.certain(start)
    for done in range(rounds + 1):
        neighbours = NeighbourEvidence(structure, anchors.one_to_one().and_certain(auxiliary))
        _, pairs, parts = weighed = weigh(neighbours, anchors, teachers)
        scores = np.where(ruled_out.bar(pairs), -np.inf, parts.sum(axis=1))
        found = Anchors(*Competition.within(pair, pairs, scores, seeds).winners())
        trainer.tell(f"Pairs matched so far, seeds included: {len(found.pairs):,}.")
        if len(seeds) < ENOUGH_SEEDS and len(found.pairs):
            teachers = found.pairs
        changed = 2 * len(distinct(found.pairs, anchors.pairs)) - len(found.pairs) - len(anchors.pairs)
        is_settled = done > 0 and changed <= SETTLED * len(found.pairs)
        if is_settled or not len(found.pairs) or not trainer.has_time(ENDS_AT):
            break
        anchors = found
    return weighed, teachers if len(teachers) else start


class GraphRounds:
    """The rounds for entities that have only a label and facts. Each teaches two new networks."""

    def __init__(
        self, pair: GraphPair, names: NameIndex | None, ruled_out: RuledOut, trainer: Trainer
    ) -> None:
        self.pair, self.names, self.ruled_out, self.trainer = pair, names, ruled_out, trainer
        self.types, self.done = TypeEvidence(pair), 0
        self.clear_matches, self.crowding = np.empty((0, 2), np.int64), np.empty((0, 2), np.float32)
        if names:
            self.clear_matches, self.crowding = names.clear_matches(pair.sides, trainer.device)

    def __call__(self, neighbours: NeighbourEvidence, matched: Anchors, teachers: Numbers) -> Weighed:
        device, rejected = self.trainer.device, self.ruled_out.pairs
        evidence = GraphEvidence(
            self.names, self.types, neighbours, device, self.crowding, Weighers().to(device)
        )
        pairs = distinct(evidence.candidate_pairs(self.pair.sides), matched.pairs)
        features = evidence.features(pairs)
        self.done += 1
        # Pairs that names alone have chosen would teach that names are all that counts.
        if self.done > 1 or len(matched.pairs) == len(teachers):
            examples = _examples(self.pair, pairs, evidence.weighed(pairs, features).sum(axis=1), teachers)
            wrong = evidence.features(rejected) if len(rejected) else features[:0]
            _teach(evidence.weighers, features, examples, wrong, f"Evidence, round {self.done}", self.trainer)
        evidence.weighers.requires_grad_(False)
        return Weighed(evidence, pairs, evidence.weighed(pairs, features))


def _examples(pair: GraphPair, pairs: Numbers, scores: Vectors, teachers: Numbers) -> Numbers:
    """[examples, 1 + negatives], places among the pairs: a teacher, then one of its entities' best."""
    teachers, sides = teachers[:: len(teachers) // MAX_TEACHERS + 1], pair.exclusive_sides
    given, size = teachers.T[sides].ravel(), min(SHORTLIST, *map(len, pair.sides))
    leaders = Competition.within(pair, pairs, scores, teachers[:0]).leaders(given, size)
    negatives = places_of(paired(given, leaders), pairs).reshape(leaders.shape)
    return np.column_stack([np.tile(places_of(teachers, pairs), len(sides)), negatives])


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
