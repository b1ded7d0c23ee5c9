"""FSRL's training examples: a relation's references, some of its other pairs, and wrong tails for them."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...errors import LinkLensError
from ...graph.edges import directed_relation, undirected
from ...graph.graph import Graph, Part
from ..known import KnownFacts
from .settings import FewShotSettings


class Episode(NamedTuple):
    relation: int
    references: Tensor  # [shots, 2]
    queries: Tensor  # [queries, 2]
    negatives: Tensor  # [negatives], shared by the queries; or [queries, 1] for the hinge loss
    weights: Tensor  # [queries, negatives]: how many wrong tails a negative stands for; none if it is right


class _Relation(NamedTuple):
    relation: int  # directed
    pairs: Tensor
    candidates: Tensor | None


class Episodes:
    def __init__(self, graph: Graph, settings: FewShotSettings, seed: int, device: torch.device) -> None:
        self.settings = settings
        self.device = device
        self.num_entities = len(graph.entities)
        self.random = np.random.default_rng(seed)
        only_tasks = Part.TASK in graph.parts and not settings.background_tasks
        facts = graph.part(Part.TASK) if only_tasks else graph.part(Part.TASK, Part.TRAIN)
        self.num_pairs = len(facts)
        self.known = KnownFacts(graph, facts, device)
        self.tasks = []
        for relation in np.flatnonzero(np.bincount(facts[:, 1]) > 1).tolist():
            pairs = torch.as_tensor(facts[facts[:, 1] == relation][:, ::2].copy(), device=device)
            listed = graph.candidates_for(relation)
            candidates = torch.as_tensor(listed, device=device) if len(listed) < self.num_entities else None
            self.tasks.append(_Relation(directed_relation(relation), pairs, candidates))
            if not only_tasks:
                self.tasks.append(_Relation(directed_relation(relation, True), pairs.flip(1), None))
        if not self.tasks:
            raise LinkLensError(
                "FSRL learns from relations with several facts, and none here has two.", "Add facts."
            )
        # A relation with a handful of pairs would be learned by heart if it came up as often as the rest.
        weights = np.array([min(len(task.pairs), 50) for task in self.tasks])
        self.chances = weights / weights.sum()

    def draw(self) -> Episode:
        settings = self.settings
        task = self.tasks[self.random.choice(len(self.tasks), p=self.chances)]
        shots = int((settings.shots + 1) ** self.random.random()) if settings.vary_shots else settings.shots
        shots = min(shots, len(task.pairs) - 1)
        pairs = task.pairs[torch.randperm(len(task.pairs), device=self.device)[: shots + settings.batch_size]]
        queries = pairs[shots:]
        if settings.loss == "hinge":
            negatives = self._candidates(task, len(queries))[:, None]
            stands_for = torch.ones_like(negatives)
        else:
            negatives, stands_for = self._shared_negatives(task)
        is_right = self.known.hold(queries[:, :1], queries.new_full((1,), task.relation), negatives)
        return Episode(undirected(task.relation), pairs[:shots], queries, negatives, stands_for * ~is_right)

    def _shared_negatives(self, task: _Relation) -> tuple[Tensor, Tensor]:
        """Half from the relation's own tails, which only the head can tell apart; half from all candidates.

        Each is weighted by the inverse of its chance to be drawn. Unweighted, a frequent tail would be a
        negative as often as it is an answer, and the model would unlearn that it is likely.
        """
        half, tails = self.settings.negatives // 2, task.pairs[:, 1]
        negatives = torch.cat([self._pick(tails, half), self._candidates(task, half)])
        pool = self.num_entities if task.candidates is None else len(task.candidates)
        return negatives, 1 / (half * ((negatives[:, None] == tails).float().mean(1) + 1 / pool))

    def _candidates(self, task: _Relation, count: int) -> Tensor:
        if task.candidates is None:
            return torch.randint(self.num_entities, (count,), device=self.device)
        return self._pick(task.candidates, count)

    def _pick(self, pool: Tensor, count: int) -> Tensor:
        return pool[torch.randint(len(pool), (count,), device=self.device)]
