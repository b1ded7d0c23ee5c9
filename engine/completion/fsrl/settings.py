"""FSRL's settings and presets."""

import math
from dataclasses import dataclass, replace
from typing import Literal, Self

from ...errors import LinkLensError
from ...io.dataset import Dataset
from ...training.settings import MANY_FACTS, Settings, bounded, growth


@dataclass(frozen=True)
class FewShotSettings(Settings):
    steps: int = bounded(2000, 1)  # with many more, FSRL does worse on new relations
    learning_rate: float = bounded(0.0005, 0)
    validations: int = bounded(3, 1)
    # Keep the mean weights of the later steps. A handful of relations is too noisy a judge of the best.
    average_weights: bool = True
    # softmax: each query against so many shared `negatives`. hinge: the paper's, with one corrupted tail.
    loss: Literal["softmax", "hinge"] = "softmax"
    dim: int = bounded(64, 2)
    neighbours: int = bounded(30, 1)
    # The paper's five ablations.
    neighbour_attention: bool = True
    autoencoder: bool = True
    reference_attention: bool = True
    decoder: bool = True
    matching_steps: int = bounded(2, 0)
    own_vector: bool = True
    agreement_start: bool = True
    degree_in_vectors: bool = True
    dropout: float = bounded(0.1, 0, 0.9)
    pretraining_steps: int = bounded(2000, 1)
    epochs: int = bounded(100, 1)  # ends a small graph's training before `steps` does
    shots: int = bounded(20, 1)  # references in a training episode
    vary_shots: bool = True  # draw from 1 to `shots` instead, small numbers most often
    background_tasks: bool = True  # the graph's own relations are episodes too, where the data brings tasks
    batch_size: int = bounded(24, 1)
    negatives: int = bounded(32, 2)
    evidence_episodes: int = bounded(400, 1)  # that the evidence's weights learn from
    read_names: bool = True  # how alike two labels are counts as evidence

    def __post_init__(self) -> None:
        if self.dim % 2:
            raise LinkLensError(f"dim is {self.dim}.", "Make it even: ComplEx vectors have two halves.")

    def suited_to(self, dataset: Dataset) -> Self:
        by_facts = growth(int(dataset.graph_for("fsrl").readable.sum()), MANY_FACTS)
        return replace(
            self,
            pretraining_batch_size=round(self.pretraining_batch_size * by_facts),
            pretraining_steps=math.ceil(self.pretraining_steps / by_facts**0.5),
            evidence_episodes=math.ceil(self.evidence_episodes / by_facts**0.5),  # each reads every entity
        )


PRESETS = {
    "quick": FewShotSettings(steps=1000, pretraining_steps=1000, validations=2, evidence_episodes=100),
    "default": FewShotSettings(),
    "paper": FewShotSettings(
        steps=50_000,
        validations=12,
        average_weights=False,
        schedule="quartered",
        loss="hinge",
        learning_rate=0.001,
        dim=100,
        own_vector=False,
        degree_in_vectors=False,
        agreement_start=False,
        dropout=0.5,
        epochs=10_000,
        shots=3,
        vary_shots=False,
        background_tasks=False,
        batch_size=128,
    ),
}
