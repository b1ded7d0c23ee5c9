"""A trained network together with its graph and its rankers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Self, TypeVar

import numpy as np
import torch
from torch import Tensor

from .checkpoint.file import Checkpoint
from .checkpoint.measurements import Evaluation
from .checkpoint.packing import pack
from .errors import LinkLensError
from .graph.edges import Edges
from .graph.graph import Graph, GraphPair, Vectors

BASELINE = "baseline"
COMBINED = "combined"
EVIDENCE = "evidence"
PATHNET = "pathnet"
Ranker = TypeVar("Ranker")


def better_part(ranks: Mapping[str, np.ndarray]) -> str | None:
    """The ranker that `combined` falls back to, if one clearly beats it on validation.

    ranks: by ranker, `combined` included, the rank of each validation answer.
    """
    leads = {name: 1 / own - 1 / ranks[COMBINED] for name, own in ranks.items()}
    best = max(leads, key=lambda name: leads[name].mean())
    standard_error = leads[best].std(ddof=1) / len(leads[best]) ** 0.5
    return best if leads[best].mean() > 2 * standard_error else None


def fallback_note(ranker: str) -> str:
    return f"On validation, {ranker} alone did better than the combination, so combined answers as {ranker}."


def share_in_words(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else "under 1%"


@dataclass(frozen=True)
class TracedPath:
    words: str
    facts: list[int]
    attention: float | None = None  # its share of the answer's, if it is the path network's


@dataclass(frozen=True)
class Trace:
    """A score, with the edges that its forward pass read around the two entities."""

    score: float
    edges: Edges
    attention: Vectors | None = None  # [edges, layers, num_heads]; None for a ranker that has none
    reference_weights: Vectors | None = None  # FSRL's β
    score_parts: dict[str, float] = field(default_factory=dict)
    contributions: dict[str, float] = field(default_factory=dict)  # to a `combined` completion, by scorer
    stated: Sequence[int] = ()  # the fact that is asked about, if being known puts it first
    paths: list[TracedPath] = field(default_factory=list)  # from the given entity to the answer
    # The attention runs along paths to this answer. It then also covers edges between the two entities,
    # and its layers add up.
    flows: bool = False


class Predictor(ABC, Generic[Ranker]):
    """It never changes once made, so users can share one. Removed facts are arguments to its rankers."""

    name: str  # of the paper's model
    settings: Any  # the task's own frozen dataclass

    def __init__(self, content: Graph | GraphPair, device: torch.device) -> None:
        self.content, self.device = content, device

    @property
    def ranker_names(self) -> tuple[str, ...]:
        """The rankers' names, with the default first."""
        return tuple(self.rankers)

    @property
    def attention_names(self) -> tuple[str, ...]:
        """The rankers that have attention of their own."""
        return tuple(name for name in (PATHNET, self.name) if name in self.rankers)

    @property
    @abstractmethod
    def rankers(self) -> Mapping[str, Ranker]: ...

    @property
    def notes(self) -> list[str]:
        """What a user should know about this model as a whole."""
        return []

    def ranker_name(self, asked: str | None) -> str:
        if asked is not None and asked not in self.ranker_names:
            raise LinkLensError(
                f"This model has no ranker {asked!r}.", f"Use {' or '.join(self.ranker_names)}."
            )
        return asked or self.ranker_names[0]

    @abstractmethod
    def evaluate(self, shots: int | None, max_candidates: int | None) -> Evaluation | None:
        """Measure every ranker on the test part. None if the data was too small to have one."""

    @abstractmethod
    def evaluate_briefly(self, hurried: bool) -> Evaluation | None:
        """Measure for the summary: on a sample, where the whole test would outlast the training."""

    def contents(self) -> tuple[dict[str, Any], dict[str, Tensor]]:
        """The text and tensors of its checkpoint."""
        text, arrays = pack(self.content)
        return text, {f"data.{name}": torch.from_numpy(array) for name, array in arrays.items()}

    @classmethod
    @abstractmethod
    def restore(cls, checkpoint: Checkpoint, device: torch.device) -> Self: ...
