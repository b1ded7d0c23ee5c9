"""Weighing the evidence and KBGAT's two decoders against each other, on validation facts."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ...graph.graph import Numbers, Vectors
from ...nn.weigher import Weigher
from ...training.sampling import batches, step_budget
from ...training.stage import Stage
from ...training.trainer import Trainer
from ..evidence.facts import DEFAULT_WEIGHTS, FactEvidence
from ..evidence.lessons import banded_rivals
from ..evidence.rulebook import Rulebook
from .known import KnownFacts
from .rankers import KbgatRanker, Weights

DEFAULT_DECODER_WEIGHT = 0.5
JUDGING_SHARE = 0.15  # of the lessons, which choose when the weights have learned enough
STEPS, EPOCHS, BATCH_SIZE = 1500, 40, 128
LEARNING_RATE, WEIGHT_DECAY = 0.015, 0.05


class Lessons(NamedTuple):
    """Each is a validation fact, asked one way, and its rivals."""

    features: Tensor  # [lessons, candidates, features]; the right answer comes first
    context: Tensor  # [lessons, features + 1]
    decoders: Tensor  # [lessons, candidates, 2]
    stands_for: Tensor  # [lessons, candidates]: how many entities each one was drawn from

    def take(self, which: Tensor) -> "Lessons":
        return Lessons(*(part[which] for part in self))


class Blend(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.weigher = Weigher(DEFAULT_WEIGHTS)
        self.log_weights = nn.Parameter(torch.full((2,), DEFAULT_DECODER_WEIGHT).log())

    def forward(self, lessons: Lessons) -> Tensor:
        return self.weigher(lessons.features, lessons.context) + lessons.decoders @ self.log_weights.exp()

    def loss(self, lessons: Lessons) -> Tensor:
        return -(self(lessons) + lessons.stands_for.log()).log_softmax(1)[:, 0].mean()

    def mean_reciprocal_rank(self, lessons: Lessons) -> float:
        scores = self(lessons)
        return float(((scores >= scores[:, :1]) * lessons.stands_for).sum(1).reciprocal().mean())

    @torch.no_grad()
    def settled(self, rulebook: Rulebook) -> Weights:
        first, second = self.log_weights.exp().tolist()
        self.weigher.model_weight.fill_(first)
        return Weights(rulebook, self.weigher.requires_grad_(False), second / first)


def lessons_of(
    kbgat: KbgatRanker,
    evidence: FactEvidence,
    given: Numbers,
    queries: Numbers,
    known: KnownFacts,
    random: np.random.Generator,
) -> Iterator[tuple[Vectors, ...]]:
    """A row of `Lessons` for each of the queries that asks the evidence's relation about these entities."""
    defaults, relation = np.array(list(DEFAULT_WEIGHTS.values()), np.float32), evidence.relation
    decoders = torch.stack([kbgat.grid(relation, given), kbgat.second_grid(relation, given)], 1).cpu().numpy()
    right = known.answers(torch.as_tensor(given, device=kbgat.device), relation).cpu().numpy()
    own = queries[queries[:, 1] == relation]
    for head, features, scores, is_right in zip(
        given, evidence.features(given), decoders, right, strict=True
    ):
        ranked = np.argsort(-(defaults @ features + DEFAULT_DECODER_WEIGHT * scores.sum(0)))
        ranked = ranked[~is_right[ranked]]
        for answer in own[own[:, 0] == head, 2]:
            rivals, stands_for = banded_rivals(ranked, random)
            candidates = np.append(answer, rivals)
            weights = np.append(1, stands_for).astype(np.float32)
            yield features[:, candidates].T, evidence.context, scores[:, candidates].T, weights


def train_blend(blend: Blend, lessons: Lessons, trainer: Trainer, ends_at: float) -> None:
    order = torch.randperm(len(lessons.context), device=trainer.device)
    judged = int(JUDGING_SHARE * len(order))
    judging, teaching = lessons.take(order[:judged]), order[judged:]
    batch = batches(len(teaching), BATCH_SIZE, trainer.device)
    stage = Stage(
        "Combined",
        step_budget(STEPS, len(teaching), BATCH_SIZE, EPOCHS),
        lambda _: blend.loss(lessons.take(teaching[next(batch)])),
        ends_at,
        (lambda: blend.mean_reciprocal_rank(judging)) if judged else None,
        learning_rate=LEARNING_RATE,
        schedule="cosine",
        weight_decay=WEIGHT_DECAY,
    )
    trainer.run(blend, stage)
    blend.weigher.learned.fill_(True)
