"""KBGAT's settings and presets."""

from dataclasses import dataclass
from typing import Literal

from ..errors import LinkLensError
from ..training.settings import Settings, bounded


@dataclass(frozen=True)
class LinkSettings(Settings):
    steps: int = bounded(2000, 1)
    learning_rate: float = bounded(0.005, 0)
    # joint: encoder and decoder together, with a softmax over rivals. two-stage: the paper's two losses.
    recipe: Literal["joint", "two-stage"] = "joint"
    input_dim: int = bounded(64, 2)
    dim: int = bounded(64, 2)
    num_heads: int = bounded(2, 1)
    num_filters: int = bounded(16, 2)
    two_hop: int = bounded(8, 0)  # at most this many two-hop edges an entity
    dropout: float = bounded(0.2, 0, 0.9)
    decoder_dropout: float = bounded(0.15, 0, 0.9)  # joint only
    pretraining_steps: int = bounded(300, 1)
    epochs: int = bounded(150, 1)  # ends a small graph's training before `steps` does
    batch_size: int = bounded(384, 1)
    negatives: int = bounded(192, 1)
    encoder_epochs: int = bounded(3000, 1)  # two-stage only
    margin: float = bounded(1.0, 0)  # two-stage only

    def __post_init__(self) -> None:
        if self.dim % self.num_heads:
            raise LinkLensError(
                f"dim is {self.dim}. Make it a multiple of num_heads, which is {self.num_heads}."
            )


PRESETS = {
    "quick": LinkSettings(steps=800, pretraining_steps=150, num_filters=8, validations=8),
    "default": LinkSettings(),
    "paper": LinkSettings(
        recipe="two-stage",
        steps=1_000_000,
        epochs=200,
        learning_rate=0.001,
        schedule="constant",
        input_dim=100,
        dim=200,
        num_filters=50,
        dropout=0.3,
        pretraining_steps=2000,
        batch_size=128,
        negatives=40,
        patience=12,
    ),
}
