"""What every scorer is. A new one subclasses `Scorer` in a folder of its own, and is listed in `models.py`.

It is then trained, stored, weighed into `combined`, calibrated, evaluated and explained like the others, and
is a ranker of its own.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from ..graph.graph import EVERYONE, Graph, Numbers, Which
from ..graph.view import GraphView, Removals
from ..predictor import Trace
from ..threads import in_threads
from ..training.trainer import Trainer
from .hold_out import ValidationSplit
from .query import Query


@dataclass(frozen=True)
class Weights:
    """What a scorer has learned, as its checkpoint holds it."""

    tensors: Mapping[str, Tensor] = field(default_factory=dict)
    features: Sequence[str] = ()  # the names of the tensors' columns, if the scorer weighs named features


class Training(NamedTuple):
    """All that a scorer may learn from. The test part is not in it."""

    view: GraphView  # the training facts; its graph also has the validation facts
    validation: ValidationSplit
    settings: Any
    trainer: Trainer


class Setup(NamedTuple):
    graph: Graph  # it may have entities and relations that training never met, numbered last
    settings: Any
    device: torch.device
    scorers: Mapping[str, "Scorer"]  # those that are listed before this one


class Scorer(ABC):
    """It never changes once made. Whatever differs between two calls is in their arguments."""

    name: ClassVar[str]
    start_weight: ClassVar[float] = 0.5  # in `combined`, until validation says otherwise
    is_papers_model: ClassVar[bool] = False  # its contribution counts as the model's part of a score
    entity_table: ClassVar[str] = ""  # its tensor that has a vector for each entity, if it has one
    is_distributed: ClassVar[bool] = False  # all processes share its training, which comes before the others'
    is_costly: ClassVar[bool] = False  # for each candidate, so that `combined` gives it only a shortlist
    leads_explanations: ClassVar[bool] = False  # `combined` shows its attention, and gives its reasons first

    def __init__(self, device: torch.device) -> None:
        self.device = device

    @property
    def notes(self) -> list[str]:
        """What a user should know about this scorer."""
        return []

    @classmethod
    def train(cls, training: Training) -> Weights | None:
        """None leaves the scorer out of this model."""
        return Weights()

    @classmethod
    def restore(cls, weights: Weights, setup: Setup) -> Self:
        return cls(setup.device)

    @abstractmethod
    def score(self, graph: GraphView, query: Query, candidates: Which = EVERYONE) -> Tensor:
        """[given, candidates], where higher is better."""

    def score_without(
        self, graph: GraphView, query: Query, candidates: Numbers, removals: Removals
    ) -> Tensor:
        """[removals, candidates]: for one given entity, with each set of facts hidden in turn."""
        views = map(graph.without, removals)
        scored = in_threads(lambda view: self.score(view, query, candidates), views, self.device)
        return torch.cat([scores for _, scores in scored])

    def as_logits(self, scores: Tensor) -> Tensor:
        """Its scores in the same order, on a scale on which they can be added to other scorers'."""
        return scores

    def trace(self, graph: GraphView, query: Query, answer: int) -> Trace:
        """One answer's score for one given entity, and what was read for it."""
        score = float(self.score(graph, query, np.array([answer])))
        return Trace(score, graph.edges_around([*query.given, answer]))

    def reasons(self, graph: GraphView, query: Query, answers: Sequence[int]) -> list[str]:
        """For each answer to one given entity, what speaks most for it; or nothing."""
        return [""] * len(answers)


def load_network(network: nn.Module, weights: Weights, spread: float, device: torch.device) -> None:
    """An entity or a relation that training never met gets a vector of noise, the same at every loading."""
    noise, tensors = torch.Generator().manual_seed(0), {}
    for name, start in network.state_dict().items():
        tensors[name] = weights.tensors[name]
        if len(start) > len(tensors[name]):
            unmet = spread * torch.randn(start[len(tensors[name]) :].shape, generator=noise)
            tensors[name] = torch.cat([tensors[name].cpu(), unmet])
    network.load_state_dict(tensors, assign=True)
    network.to(device).eval().requires_grad_(False)
