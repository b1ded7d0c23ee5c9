"""Teaching the weigher on the training relations, and weighing a model's score in beside it."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import log_softmax
from torch import Tensor

from ...graph.graph import Graph, Numbers, Part
from ...graph.view import Layout
from ...nn.weigher import Weigher
from ...training.stage import Stage
from ...training.trainer import Trainer
from .lessons import MIN_PAIRS, Lesson, Task, composed_task, lessons

MIN_RELATIONS = 8
EPISODES_PER_RELATION = 10  # ends a small graph's training early
STEPS_PER_EPISODE = 2
SETTLING_STEPS = 300
BATCH_SIZE = 48
LEARNING_RATE = 0.01
WEIGHT_DECAY = 0.7
SHARE_COMPOSED = 0.12
SHARE_WITH_WRONG = 0.4
SHARE_REVERSED = 0.3
SHARE_OWN_TASKS = 0.4  # where the data brings task relations beside its graph
VALIDATION_EPISODES = 30
DEFAULT_MODEL_WEIGHT = 0.1

# Examples, heads and candidates → [heads, candidates], on about the scale of a logit.
ModelScores = Callable[[Numbers, Numbers, Numbers], Tensor]


class EvidenceTraining:
    def __init__(self, graph: Graph, weigher: Weigher, trainer: Trainer) -> None:
        self.graph, self.weigher, self.trainer = graph, weigher, trainer
        self.random = np.random.default_rng(trainer.seed)
        self.view = Layout(graph, graph.parts == Part.TRAIN).whole

    def train(self, episodes: int, ends_at: float) -> None:
        """With too few relations to learn from, the weigher keeps its default weights."""
        own, background = self._relations(Part.TASK), self._relations(Part.TRAIN)
        if len(own) + len(background) < MIN_RELATIONS:
            return
        episodes = min(episodes, EPISODES_PER_RELATION * (len(own) + len(background)))
        tasks = self._training_tasks(own, background)
        seen: list[Lesson] = []

        def loss(step: int) -> Tensor:
            # Gathering evidence is the slow part. Done between steps, it keeps to a time limit with them.
            if step % STEPS_PER_EPISODE == 0 and step < STEPS_PER_EPISODE * episodes:
                seen.extend(lessons(next(tasks), self.random, self.random.random() < SHARE_WITH_WRONG))
            batch = [seen[at] for at in self.random.integers(len(seen), size=BATCH_SIZE)]
            stands_for = self._tensor([lesson.stands_for for lesson in batch])
            return -(self._scores(batch) + stands_for.log()).log_softmax(1)[:, 0].mean()

        steps = STEPS_PER_EPISODE * episodes + min(SETTLING_STEPS, 2 * episodes)
        stage = Stage(
            "Evidence weights",
            steps,
            loss,
            ends_at,
            learning_rate=LEARNING_RATE,
            weight_decay=WEIGHT_DECAY,
            schedule="cosine",
            resumable=False,
        )
        self.trainer.run(self.weigher, stage)
        self.weigher.learned.fill_(True)

    @torch.no_grad()
    def weigh_in(self, model_scores: ModelScores, episodes: int) -> float:
        """The model's weight, from the validation relations: on its own training relations it is too sure."""
        relations = np.resize(self._relations(Part.VALID), min(episodes, VALIDATION_EPISODES))
        if not len(self._relations(Part.VALID)):
            return DEFAULT_MODEL_WEIGHT
        tasks = (self._task(relation, Part.VALID) for relation in relations.tolist())
        seen = [lesson for task in tasks for lesson in lessons(task, self.random, with_wrong=False)]
        by_model = [model_scores(each.examples, np.array([each.head]), each.candidates) for each in seen]
        parts = torch.stack([self._scores(seen), torch.cat(by_model)], -1).cpu().numpy().astype(float)
        with np.errstate(divide="ignore"):
            stands_for = np.log([lesson.stands_for for lesson in seen])

        def loss(weights: np.ndarray) -> float:
            return -float(log_softmax(parts @ weights + stands_for, axis=1)[:, 0].mean())

        for_evidence, for_model = minimize(loss, [1.0, DEFAULT_MODEL_WEIGHT], bounds=[(0.2, 2), (0, 2)]).x
        return float(for_model / for_evidence)

    def _training_tasks(self, own: Numbers, background: Numbers) -> Iterator[Task]:
        random = self.random
        own_turns, background_turns = _in_turns(own, random), _in_turns(background, random)
        while True:
            if random.random() < SHARE_COMPOSED:
                yield from filter(None, [composed_task(self.view, random)])
            elif len(own) and (not len(background) or random.random() < SHARE_OWN_TASKS):
                yield self._task(next(own_turns), Part.TASK)
            else:
                view, pairs = self._task(next(background_turns), Part.TRAIN)
                yield Task(view, pairs[:, ::-1] if random.random() < SHARE_REVERSED else pairs)

    def _task(self, relation: int, part: Part) -> Task:
        facts = self.graph.where(relation=relation)
        # The relation being taught must be as absent from the graph as a new one will be.
        view = self.view.without(facts[self.graph.parts[facts] == Part.TRAIN])
        return Task(view, self.graph.facts[facts[self.graph.parts[facts] == part]][:, ::2])

    def _relations(self, part: Part) -> Numbers:
        return np.flatnonzero(np.bincount(self.graph.part(part)[:, 1]) >= MIN_PAIRS)

    def _scores(self, batch: Sequence[Lesson]) -> Tensor:
        features, context = [lesson.features for lesson in batch], [lesson.context for lesson in batch]
        return self.weigher(self._tensor(features), self._tensor(context))

    def _tensor(self, arrays: Sequence[np.ndarray]) -> Tensor:
        device = self.trainer.device
        # CUDA takes its copy of the array at once. MPS may read it later, when it is gone.
        return torch.from_numpy(np.stack(arrays)).to(device, non_blocking=device.type != "mps")


def _in_turns(relations: Numbers, random: np.random.Generator) -> Iterator[int]:
    while True:
        yield from random.permutation(relations).tolist()
