"""Teaching the weigher, from a graph's validation facts or from episodes of its training relations."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from ...device import CPU, upload
from ...graph.graph import Vectors
from ...graph.view import GraphView
from ...nn.weigher import Weigher
from ...threads import in_threads
from ...training.sampling import batches, step_budget
from ...training.stage import Stage
from ..hold_out import Batch
from ..negatives import Contest, batch_contests, contest_losses
from ..scorer import Training
from .episodes import EvidenceEpisodes
from .facts import FactEvidence

STAGE = "Evidence weights"
GATHERING_ENDS_AT, ENDS_AT = 0.87, 0.93  # of a time limit
# From validation facts
STEPS, EPOCHS, BATCH_SIZE, LEARNING_RATE, WEIGHT_DECAY = 1500, 40, 128, 0.015, 0.05
# From episodes
EPISODE_BATCH_SIZE, EPISODE_LEARNING_RATE, EPISODE_WEIGHT_DECAY = 48, 0.01, 0.7
MIN_RELATIONS = 8
EPISODES_PER_RELATION = 10  # ends a small graph's training early
STEPS_PER_EPISODE, SETTLING_STEPS = 2, 300


class _Contests(NamedTuple):
    features: Tensor  # [contests, candidates, features]
    context: Tensor  # [contests, features + 1]
    stands_for: Tensor  # [contests, candidates]

    @classmethod
    def of(cls, found: Sequence[tuple[Contest, Vectors]], device: torch.device) -> Self:
        columns = zip(*((each.features, context, each.stands_for) for each, context in found), strict=True)
        return cls(*(upload(np.stack(column), device) for column in columns))

    def loss(self, weigher: Weigher, which: Tensor | slice = slice(None)) -> Tensor:
        return contest_losses(
            weigher(self.features[which], self.context[which]), self.stands_for[which]
        ).mean()

    def mean_reciprocal_rank(self, weigher: Weigher) -> float:
        scores = weigher(self.features, self.context)
        return float(((scores >= scores[:, :1]) * self.stands_for).sum(1).reciprocal().mean())


def train_on_facts(
    weigher: Weigher, evidence_for: Callable[[GraphView, int], FactEvidence], training: Training
) -> None:
    """The rules were mined on the training facts, so only facts that those lack can tell their worth."""
    trainer, random = training.trainer, np.random.default_rng(training.trainer.seed)
    defaults = weigher.defaults.cpu().numpy()

    def read(batch: Batch) -> tuple[list[Vectors], Vectors]:
        evidence = evidence_for(batch.reads or training.view, batch.query.directed_relation)
        return list(evidence.features(batch.query.entities)), evidence.context

    def gathered(task: str, asked: Sequence[Batch]) -> _Contests:
        found, in_time = [], trainer.track(task, asked, GATHERING_ENDS_AT)
        for batch, (features, context) in in_threads(read, in_time, CPU):
            found += [(contest, context) for contest in batch_contests(batch, features, defaults, random)]
        return _Contests.of(found, trainer.device)

    learning = gathered("Evidence", training.validation.learning)
    judging = gathered("Evidence to check", training.validation.weighing)
    batch = batches(len(learning.context), BATCH_SIZE, trainer.device)
    stage = Stage(
        STAGE,
        step_budget(STEPS, len(learning.context), BATCH_SIZE, EPOCHS),
        lambda _: learning.loss(weigher, next(batch)),
        ENDS_AT,
        lambda: judging.mean_reciprocal_rank(weigher),
        learning_rate=LEARNING_RATE,
        schedule="cosine",
        weight_decay=WEIGHT_DECAY,
    )
    trainer.run(weigher, stage)


def train_on_episodes(weigher: Weigher, names: Sequence[str], training: Training) -> None:
    """With too few relations to learn from, the weigher keeps its default weights."""
    trainer, episodes = training.trainer, EvidenceEpisodes(training.view, names, training.trainer.seed)
    if (relations := len(episodes.own) + len(episodes.background)) < MIN_RELATIONS:
        return
    count = min(training.settings.evidence_episodes, EPISODES_PER_RELATION * relations)
    seen: list[tuple[Contest, Vectors]] = []

    def loss(step: int) -> Tensor:
        # Gathering evidence is the slow part. Done between steps, it keeps to a time limit with them.
        if step % STEPS_PER_EPISODE == 0 and step < STEPS_PER_EPISODE * count:
            seen.extend(episodes.draw())
        picked = episodes.random.integers(len(seen), size=EPISODE_BATCH_SIZE)
        return _Contests.of([seen[at] for at in picked], trainer.device).loss(weigher)

    stage = Stage(
        STAGE,
        STEPS_PER_EPISODE * count + min(SETTLING_STEPS, 2 * count),
        loss,
        ENDS_AT,
        learning_rate=EPISODE_LEARNING_RATE,
        weight_decay=EPISODE_WEIGHT_DECAY,
        schedule="cosine",
        resumable=False,
    )
    trainer.run(weigher, stage)
