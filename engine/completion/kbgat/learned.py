"""All that a link model learns beside its network, and how its checkpoint holds that."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from ...checkpoint.file import Checkpoint, stored_arrays, stored_weights
from ...graph.graph import Vectors
from ...nn.weigher import Weigher
from .. import calibration as confidence
from ..evidence.facts import DEFAULT_WEIGHTS
from ..evidence.rulebook import Rulebook
from .rankers import Weights


@dataclass(frozen=True)
class Learned:
    weights: Weights
    calibrations: Mapping[str, Vectors]  # by ranker; empty if validation was too small

    def odds_weights(self, ranker: str) -> Vectors:
        """Uncalibrated ones still put answers to different questions in a sensible order."""
        return self.calibrations.get(ranker, np.array(list(confidence.DEFAULT_WEIGHTS.values()), np.float32))

    def tensors(self) -> dict[str, Tensor]:
        arrays = {f"rules.{name}": array for name, array in vars(self.weights.rulebook).items()}
        arrays |= {f"confidence.{name}": array for name, array in self.calibrations.items()}
        arrays["second_weight"] = np.array([self.weights.second_weight])
        tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
        return tensors | self.weights.weigher.state_dict(prefix="weigher.")

    @classmethod
    def restore(cls, checkpoint: Checkpoint, device: torch.device) -> Self:
        weigher = Weigher(DEFAULT_WEIGHTS)
        weigher.load_state_dict(stored_weights(checkpoint, "weigher"))
        weights = Weights(
            Rulebook(**stored_arrays(checkpoint, "rules")),
            weigher.to(device).requires_grad_(False),
            float(checkpoint.tensors["second_weight"]),
        )
        return cls(weights, stored_arrays(checkpoint, "confidence"))
